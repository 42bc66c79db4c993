import { oneLine } from "../../base/text.ts";
import { isAwaited } from "../../rules/criteria-hold.ts";
import type { Subject } from "../../verify/change/subjects.ts";
import type { CheckedCriterion, Facts } from "../../verify/facts/facts.ts";
import { tallyDecisions } from "../totals.ts";
import type { Claimed, Done, Step } from "./answer.ts";

export function countTotals(subjects: readonly Subject[], criteria: readonly CheckedCriterion[]): Done["totals"] {
  const { proven, unproven, failing, waived } = tallyDecisions(
    criteria.filter((each) => !isAwaited(each)).map(({ decision }) => decision),
  );
  // A subject with nothing bound is not run, so its criteria have no decisions to count.
  const all = subjects.reduce((count, { now }) => count + (now?.found.criteria.length ?? 0), 0);
  return { proven, unproven, failing, open: all - proven - unproven - failing - waived };
}

export function countUngraded({ criteria, newTests }: Facts): number | undefined {
  const proofs = [...criteria.map(({ decision }) => decision.proof), ...newTests.map(({ proof }) => proof)];
  return proofs.filter((proof) => proof?.reason === "budget").length || undefined;
}

export function describeClaims(criteria: readonly CheckedCriterion[], next: readonly Step[]): Claimed[] {
  return criteria
    .filter((each) => !isAwaited(each))
    .flatMap(({ claim, reach, wasBound, tests, decision: { id, text, verdict, proof } }) => {
      const by = claim?.by;
      const holds = verdict === "pass" && !next.some(({ criterion }) => criterion === id);
      const held_already = reach?.heldAlready && !wasBound ? tests.map((test) => test.id) : undefined;
      return by === undefined ? [] : { criterion: id, text: oneLine(text), by, holds, proof, held_already };
    });
}
