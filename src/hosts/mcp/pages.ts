// Hosts cut a result at about 40,000 characters, and warn well before that.

const PAGE_CHARACTERS = 16_000;

/** The first items that fit into so many characters of JSON, and at least one. */
export function fitItems<T>(items: readonly T[], characters: number): T[] {
  let used = 0;
  const over = items.findIndex((item) => {
    used += JSON.stringify(item).length;
    return used > characters;
  });
  return items.slice(0, over < 0 ? undefined : Math.max(over, 1));
}

export function page(name: string, items: readonly unknown[], offset = 0): object {
  const shown = fitItems(items.slice(offset), PAGE_CHARACTERS);
  const next = offset + shown.length;
  return { [name]: shown, total: items.length, next_offset: next < items.length ? next : undefined };
}
