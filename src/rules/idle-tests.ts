import type { CheckedCriterion, Facts, FunctionFacts } from "../verify/facts/facts.ts";
import type { RuleFinding } from "../verify/findings.ts";
import { testLocation } from "./criteria-hold.ts";

/** A claim's test must be about the work: not about a stand-in, and not indifferent to the change. */
export function idleTests({ criteria, code }: Facts): RuleFinding[] {
  const someTestNeedsChange = criteria.some(({ reach, decision }) => reach && decision.proof?.edit?.kind === "base");
  return criteria.flatMap((criterion) => {
    const { decision, reach, wasBound } = criterion;
    if (!reach) return [];
    const test = `Its test (${testLocation(decision)})`;
    const { standIn, functions } = reach;
    if (standIn)
      return review(criterion, standIn, `${test} calls ${standIn.name}(), and a stand-in runs in its place.`);

    // A test of a new function cannot have passed on the base.
    const passedOnBase =
      !someTestNeedsChange && decision.proof?.grade === "proven" && !functions.some(({ isNew }) => isNew);
    const missed = functions.find(({ file, line, endLine }) =>
      code.unnoticedEdits.some((edit) => edit.file === file && line <= edit.line && edit.line <= endLine),
    );
    if (wasBound || !passedOnBase || !missed || !criterion.hasNewTests) return [];
    return review(
      criterion,
      missed,
      `${test} also passes without the change to ${missed.name}(), and misses edits of it.`,
    );
  });
}

function review({ decision }: CheckedCriterion, { file, line, digest }: FunctionFacts, why: string): RuleFinding[] {
  return [
    { review: { what: "test_notices_nothing", criterion: decision.id, at: `${file}:${line}`, after: digest, why } },
  ];
}
