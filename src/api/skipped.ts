import { groupBy } from "../base/collections.ts";
import { listSome, plural } from "../base/text.ts";
import type { Skipped } from "../gates/select.ts";

/** One line for each reason, such as "12 subjects (a, b, c and 9 more), each because its Status is Draft." */
export function describeSkipped(skipped: readonly Skipped[]): string[] {
  return [...groupBy([...skipped], ({ reason }) => reason)].map(([reason, group]) => {
    const names = listSome(group.map(({ subject }) => subject));
    const hint = group[0]?.hint ? ` ${group[0].hint}` : "";
    if (group.length === 1) return `${names}: ${reason}.${hint}`;
    return `${plural(group.length, "subject")} (${names}), each because ${reason}.${hint}`;
  });
}
