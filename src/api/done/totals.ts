import { oneLine } from "../../base/text.ts";
import { isOpen } from "../totals.ts";
import type { Claimed, Done, Step } from "./answer.ts";
import type { Claims } from "./claims.ts";
import type { Outcome } from "./outcomes.ts";
import type { Subject } from "./subjects.ts";

export function countTotals(subjects: readonly Subject[], outcomes: readonly Outcome[]): Done["totals"] {
  const decisions = outcomes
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

export function describeClaims(claims: Claims, outcomes: readonly Outcome[], next: readonly Step[]): Claimed[] {
  return outcomes.flatMap(({ decision: { id, text, verdict, proof } }) => {
    const by = claims.get(id);
    const holds = verdict === "pass" && !next.some(({ criterion }) => criterion === id);
    return by === undefined ? [] : { criterion: id, text: oneLine(text), by, holds, proof };
  });
}
