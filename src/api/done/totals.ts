import { oneLine } from "../../base/text.ts";
import type { Subject } from "../../verify/change/subjects.ts";
import type { CheckedCriterion } from "../../verify/facts/facts.ts";
import { tallyDecisions } from "../totals.ts";
import type { Claimed, Done, Step } from "./answer.ts";

export function countTotals(subjects: readonly Subject[], criteria: readonly CheckedCriterion[]): Done["totals"] {
  const { proven, unproven, failing, waived } = tallyDecisions(criteria.map(({ decision }) => decision));
  // A subject with nothing bound is not run, so its criteria have no decisions to count.
  const all = subjects.reduce((count, { now }) => count + (now?.found.criteria.length ?? 0), 0);
  return { proven, unproven, failing, open: all - proven - unproven - failing - waived };
}

export function describeClaims(criteria: readonly CheckedCriterion[], next: readonly Step[]): Claimed[] {
  return criteria.flatMap(({ claim, decision: { id, text, verdict, proof } }) => {
    const by = claim?.by;
    const holds = verdict === "pass" && !next.some(({ criterion }) => criterion === id);
    return by === undefined ? [] : { criterion: id, text: oneLine(text), by, holds, proof };
  });
}
