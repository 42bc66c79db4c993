import { listSome } from "../base/text.ts";
import type { CheckedCriterion, Facts } from "../verify/facts/facts.ts";
import type { RuleFinding } from "../verify/findings.ts";

/**
 * Work that claims a criterion for the first time must make a difference to its tests. A new binding alone claims no
 * work, so there it is enough that the test has something to do with the criterion.
 */
export function alreadyTrue({ criteria }: Facts): RuleFinding[] {
  const first = criteria.filter(({ wasBound, reach }) => reach && !wasBound);
  // Beside a claim that needs the change, a test that passes without it guards what the change must leave alone.
  const isRealWork = first.some(({ claim, reach }) => claim?.kind === "stated" && !reach?.heldAlready);
  const idle = first.filter(
    ({ claim, reach }) => claim?.kind === "stated" && reach?.heldAlready && !(reach.usesChange && isRealWork),
  );
  const unrelated = first.filter(
    ({ claim, reach }) => claim?.kind === "binding" && reach?.heldAlready && !reach.sharesWords && !reach.standIn,
  );
  return [
    ...reviewAll(
      idle,
      (ids) =>
        `The work claims ${ids}, but the tests pass on the earlier code too. Either it was already true, or the tests do not check it.`,
    ),
    ...reviewAll(
      unrelated,
      (ids) =>
        `The work binds ${ids} to tests that pass on the earlier code too, and that have no word in common with the criterion.`,
    ),
  ];
}

/** One item lists them all. */
function reviewAll(criteria: readonly CheckedCriterion[], explain: (ids: string) => string): RuleFinding[] {
  const decisions = criteria.map(({ decision }) => decision);
  const [first] = decisions;
  if (!first) return [];
  const ids = decisions.map(({ id }) => id);
  const after = decisions
    .flatMap(({ bindings = [] }) => bindings.map(({ target, digest = "" }) => `${target} ${digest}`.trim()))
    .join(", ");
  const { id: criterion, location: at = criterion } = first;
  return [
    { review: { what: "already_true", at, criterion, before: ids.join(", "), after, why: explain(listSome(ids)) } },
  ];
}
