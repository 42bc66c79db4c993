import { oneLine } from "../../base/text.ts";
import type { Subject } from "../../verify/change/subjects.ts";
import type { CheckedCriterion } from "../../verify/facts/facts.ts";
import { isOpen } from "../totals.ts";
import type { Claimed, Done, Step } from "./answer.ts";

export function countTotals(subjects: readonly Subject[], criteria: readonly CheckedCriterion[]): Done["totals"] {
  const decisions = criteria
    .map(({ decision }) => decision)
    .filter((decision) => !isOpen(decision) && decision.verdict !== "deferred");
  const passing = decisions.filter(({ verdict }) => verdict === "pass");
  const proven = passing.filter(({ proof }) => proof?.grade === "proven").length;
  const all = subjects.reduce((count, { now }) => count + (now?.found.criteria.length ?? 0), 0);
  return {
    proven,
    unproven: passing.length - proven,
    failing: decisions.length - passing.length,
    open: all - decisions.length,
  };
}

export function describeClaims(criteria: readonly CheckedCriterion[], next: readonly Step[]): Claimed[] {
  return criteria.flatMap(({ claim, decision: { id, text, verdict, proof } }) => {
    const by = claim?.by;
    const holds = verdict === "pass" && !next.some(({ criterion }) => criterion === id);
    return by === undefined ? [] : { criterion: id, text: oneLine(text), by, holds, proof };
  });
}
