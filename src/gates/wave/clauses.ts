import { oneLine } from "../../base/text.ts";
import type { Decision } from "../../generated/receipt.ts";
import { type Ruling, toDecision } from "../../verify/deciding/criterion.ts";
import { rulingOfCheck } from "../../verify/deciding/decide.ts";
import type { Proof } from "./commands.ts";
import { promisesOf } from "./read/card.ts";
import { needsReader } from "./read/demands.ts";
import { placeOf } from "./review.ts";
import { type Context, type Fault, shortName } from "./sheet.ts";

/** Nothing has decided it yet: it has no check of its own, and there is no judge. */
export function isOpen({ cause }: Decision): boolean {
  return cause === "unbound";
}

/** Decides this wave's Then clauses by the shared rules. Open ones are left for the wave's command. */
export async function decideClauses(context: Context): Promise<Decision[]> {
  const decisions = await context.run.decide(context.own);
  for (const decision of decisions.filter((each) => !isOpen(each))) record(context, decision);
  return decisions;
}

/** The plan gives its command as the check of the wave's criteria, so it decides those that have no check of their own. */
export function settleByCommand({ sheet, modes }: Context, decisions: Decision[], proof?: Proof): Decision[] {
  if (!proof || (proof.status === "passed" && (proof.weak || needsReader(modes)))) return decisions;
  const names = decisions.filter(isOpen).map(shortName).join(", ");
  if (names && proof.status === "passed") {
    sheet.unseen.push(`${names}: decided by the wave's command alone; no check or judge read each Then.`);
  }
  return decisions.map((decision) => (isOpen(decision) ? toDecision(decision, rulingOfCheck(proof)) : decision));
}

/** Every criterion of the card: this wave's as decided, and the others as deferred. */
export function withDeferred({ criteria, wave }: Context, decisions: readonly Decision[]): Decision[] {
  return criteria.map(
    (criterion) =>
      decisions.find(({ id }) => id === criterion.id) ?? toDecision(criterion, undecided(criterion.waves, wave.number)),
  );
}

function undecided(waves: readonly number[], current: number): Ruling {
  if (waves.includes(current)) {
    return {
      verdict: "error",
      by: "none",
      cause: "unobserved",
      justification: "Not decided: an earlier check failed.",
    };
  }
  const justification =
    waves.length > 0 ? `It belongs to wave ${waves.join(" and ")}.` : "No wave cites it or has its file as an output.";
  return { verdict: "deferred", by: "none", justification };
}

/** The deferred criteria that still matter here: after the last wave, earlier waves' are no longer ahead. */
export function deferredNames({ criteria, task, wave }: Context): string[] {
  const isLast = wave === task.waves.at(-1);
  return criteria.filter(({ waves }) => (isLast ? waves.length === 0 : !waves.includes(wave.number))).map(shortName);
}

function record(context: Context, decision: Decision): void {
  const { sheet } = context;
  const { verdict, by, cause, justification, evidence, text } = decision;
  const name = shortName(decision);
  const subject = {
    id: name,
    description: `${name} holds`,
    tier: by === "check" ? 1 : by === "person" ? 2 : 3,
  } as const;
  if (cause === "unavailable" || cause === "malformed") {
    sheet.skip(subject, justification, evidence);
    sheet.wait("service", `${name} could not be decided: ${justification}`);
  } else {
    const fault: Fault = {
      severity: "P0",
      criterion: decision.id,
      summary: `${name} ${verdict === "fail" ? "is not met" : "could not be shown to hold"}: ${justification}`,
      fix: `This should hold: ${oneLine(promisesOf(text).join(" "))}`,
      location: evidence.find(({ location }) => location)?.location ?? placeOf(context),
    };
    sheet.record(subject, justification, verdict === "pass" ? [] : [fault], evidence);
  }
}
