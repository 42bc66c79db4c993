import { compareText } from "../base/collections.ts";

export interface Linked {
  /** The file name: its time, then its id. */
  name: string;
  digest: string;
  parents: string[];
}

/** Parents first, then by time, then by id. The order depends on the set alone, not on how it was merged. */
export function sortByLineage<T extends Linked>(entries: readonly T[]): T[] {
  const byDigest = new Map(entries.map((entry) => [entry.digest, entry]));
  const sorted: T[] = [];
  const entered = new Set<T>();
  for (const start of entries.toSorted((a, b) => compareText(a.name, b.name))) {
    if (entered.has(start)) continue;
    entered.add(start);
    const stack = [start];
    for (let entry = stack.at(-1); entry; entry = stack.at(-1)) {
      const parent = entry.parents.map((digest) => byDigest.get(digest)).find((found) => found && !entered.has(found));
      if (parent) {
        entered.add(parent);
        stack.push(parent);
      } else {
        sorted.push(entry);
        stack.pop();
      }
    }
  }
  return sorted;
}

/** `sortByLineage` of both lists. Entries that only follow the sorted ones, as a new run's does, cost no sort of those. */
export function withAdded<T extends Linked>(sorted: readonly T[], added: readonly T[]): T[] {
  const first = added.map(({ name }) => name).sort(compareText)[0] ?? "";
  const digests = new Set(added.map(({ digest }) => digest));
  const comesFirst = ({ name, parents }: T): boolean => name < first && !parents.some((parent) => digests.has(parent));
  return sorted.every(comesFirst) ? [...sorted, ...sortByLineage(added)] : sortByLineage([...sorted, ...added]);
}

/** The chosen entries from which no other chosen one descends: one, unless a merge left several. Oldest first. */
export function latestOf<T extends Linked>(sorted: readonly T[], isChosen: (entry: T) => boolean): T[] {
  const superseded = new Set<string>();
  const latest: T[] = [];
  for (const entry of sorted.toReversed()) {
    const isSuperseded = superseded.delete(entry.digest);
    if (!isSuperseded && !isChosen(entry)) continue;
    if (!isSuperseded) latest.unshift(entry);
    for (const parent of entry.parents) superseded.add(parent);
  }
  return latest;
}
