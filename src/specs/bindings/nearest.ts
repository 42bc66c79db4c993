import { distance } from "fastest-levenshtein";
import { unique } from "../../base/collections.ts";

export const NEAREST = 3;

/** The ids most like a mistyped one. Those that hold its `name` come first. */
export function nearestIds(typed: string, name: string, ids: readonly string[]): string[] {
  const rank = (id: string): number => distance(typed, id) + (name !== "" && id.includes(name) ? 0 : 10_000);
  const ranked = unique(ids).map((id) => ({ id, rank: rank(id) }));
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, NEAREST)
    .map(({ id }) => id);
}

/** For a message, between two sentences. */
export function listNearest(ids: readonly string[]): string {
  return ids.length > 0 ? ` The nearest are:${ids.map((id) => `\n  ${id}`).join("")}\n` : " ";
}
