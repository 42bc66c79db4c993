import { shellQuote } from "../base/text.ts";
import type { Facts, Goal } from "../verify/facts/facts.ts";
import type { Review, RuleFinding } from "../verify/findings.ts";

/** Whoever does the work may not remove or reword a criterion, or take a test away from one. */
export function movedGoals({ goals }: Facts): RuleFinding[] {
  return goals.flatMap(reviewGoal).map((review) => ({ review }));
}

function reviewGoal({ before, after, isUnlisted, isAgreed, lostBindings }: Goal): Review[] {
  if (!after) {
    const why = isUnlisted ? "Its spec is no longer among those that are verified." : "The criterion was removed.";
    return [
      { what: "criterion_removed", at: before.location ?? before.id, criterion: before.id, before: before.words, why },
    ];
  }
  const dropped = lostBindings.map(
    ({ target, at, isTest, sharedId }): Review => ({
      what: "binding_dropped",
      at,
      criterion: after.id,
      before: target,
      why: sharedId
        ? `Another spec now has ${sharedId} too, so the test no longer binds by that id. This needs no review if you run: verdict bind ${shellQuote(after.id)} ${shellQuote(at)}`
        : `${isTest ? "A test" : "A check"} no longer decides the criterion.`,
    }),
  );
  if (before.words === after.words) return dropped;
  const at = after.location ?? before.location ?? before.id;
  const why = "The criterion was reworded.";
  return isAgreed
    ? []
    : [
        { what: "criterion_reworded", at, criterion: after.id, before: before.words, after: after.words, why },
        ...dropped,
      ];
}
