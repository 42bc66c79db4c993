import { plural } from "../../../base/text.ts";
import type { Change } from "../../../verify/change/change.ts";
import { isReworded, ownWords } from "../../../verify/change/criteria.ts";
import { type Edit, gravestFirst } from "../../../verify/change/edits.ts";
import type { Subject } from "../../../verify/change/subjects.ts";
import { asSpecSource } from "../../../verify/gate.ts";
import { keyOf } from "../../../verify/targets.ts";

/** Criteria that the branch added, edited or removed. A subject that can no longer be verified gets one row. */
export function changedCriteria({ subjects, criteria: pairs }: Change): Edit[] {
  const lost = subjects.filter(
    (subject) => isLostWhole(subject) && pairs.some((pair) => pair.subject === subject && !pair.after),
  );
  const kept = new Set(pairs.map(({ after }) => after?.criterion));
  const added = subjects
    .flatMap(({ now, isDropped }) => (isDropped ? [] : (now?.found.criteria ?? [])))
    .filter((each) => !kept.has(each));
  return gravestFirst([
    ...lost.map(describeLoss),
    ...pairs.flatMap((pair): Edit[] => {
      const { subject, before, after } = pair;
      if (!after) return lost.includes(subject) ? [] : [{ id: before.id, change: "removed", before: ownWords(before) }];
      return isReworded(pair)
        ? [{ id: after.criterion.id, change: "edited", before: ownWords(before), now: ownWords(after.criterion) }]
        : [];
    }),
    ...added.map((criterion): Edit => ({ id: criterion.id, change: "added", now: ownWords(criterion) })),
  ]);
}

/** The criteria of a deleted document are listed one by one, since others may have moved out of it. */
function isLostWhole({ target, now, isDropped, refusal }: Subject): boolean {
  if (!isDropped) return refusal !== undefined;
  return now !== undefined || !asSpecSource(target.gate)?.documents;
}

function describeLoss({ target, before, now, isDropped, refusal }: Subject): Edit {
  const change = !isDropped ? "unreadable" : now ? "no longer eligible" : "removed";
  const count = plural(before.criteria.length, "criterion", "criteria");
  return { id: keyOf(target), change, before: count, now: isDropped ? undefined : refusal?.message };
}
