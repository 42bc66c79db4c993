export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

interface Store<K, V> {
  has(key: K): boolean;
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/** The map's value for a key, made on first use. */
export function remember<K, V>(map: Store<K, V>, key: K, make: () => NoInfer<V>): V {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as V;
}

/** A function that calls `make` on first use and keeps the result. */
export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

interface Memo<R> {
  result?: { value: R };
  next: WeakMap<object, Memo<R>>;
}

/** Keeps `make`'s result for each list of objects, for as long as they live. By default those are its arguments. */
export function memoize<Args extends object[], R>(
  make: (...args: Args) => R,
  keysOf: (...args: Args) => readonly object[] = (...args) => args,
): (...args: Args) => R {
  const root: Memo<R> = { next: new WeakMap() };
  return (...args) => {
    let memo = root;
    for (const key of keysOf(...args)) memo = remember(memo.next, key, () => ({ next: new WeakMap() }));
    memo.result ??= { value: make(...args) };
    return memo.result.value;
  };
}

/** Order by code unit, which is the same on every machine, as locale order is not. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The strings in a loosely typed value that may be one string or a list. */
export function stringsIn(value: unknown): string[] {
  if (!Array.isArray(value)) return typeof value === "string" ? [value] : [];
  return value.filter((item): item is string => typeof item === "string");
}

/** Maps in order, with at most `limit` calls in flight. After a failure it starts no more, and waits for the rest. */
export async function mapLimited<T, R>(items: readonly T[], limit: number, map: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const failures: unknown[] = [];
  const queue = items.entries();
  const work = async (): Promise<void> => {
    for (const [index, item] of queue) {
      if (failures.length > 0) return;
      results[index] = await map(item);
    }
  };
  await Promise.all(Array.from({ length: limit }, () => work().catch((error) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return results;
}

/** Like `map`, but waits for each item before it starts the next. */
export async function mapInTurn<T, R>(items: Iterable<T>, map: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (const item of items) results.push(await map(item));
  return results;
}

/** Like `flatMap`, one item at a time. */
export async function flatMapInTurn<T, R>(items: Iterable<T>, map: (item: T) => Promise<readonly R[]>): Promise<R[]> {
  return (await mapInTurn(items, map)).flat();
}

/** Like `filter`, one item at a time. */
export function filterInTurn<T>(items: Iterable<T>, keeps: (item: T) => Promise<boolean>): Promise<T[]> {
  return flatMapInTurn(items, async (item) => ((await keeps(item)) ? [item] : []));
}
