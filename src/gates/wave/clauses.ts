import { oneLine } from "../../base/text.ts";
import type { Decision } from "../../generated/receipt.ts";
import { toDecision } from "../../verify/deciding/criterion.ts";
import { rulingOfCheck } from "../../verify/deciding/decide.ts";
import type { Proof } from "./commands.ts";
import { promisesOf } from "./read/card.ts";
import { needsReader } from "./read/demands.ts";
import { wavesFor } from "./read/task.ts";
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

/** The plan gives its command as the check of the wave's criteria, so it stands in where nothing closer exists. */
export function settleByCommand(
  { sheet, modes, own }: Context,
  decisions: Decision[],
  proof: Proof | undefined,
): Decision[] {
  if (!proof || (proof.status === "passed" && (proof.weak || needsReader(modes)))) return decisions;
  const open = decisions.filter(isOpen);
  if (open.length > 0 && proof.status === "passed") {
    sheet.unseen.push(
      `${open.map(shortName).join(", ")}: decided by the wave's command alone; no check or judge read each Then.`,
    );
  }
  return decisions.map((decision, index) =>
    isOpen(decision) ? toDecision(own[index] ?? decision, rulingOfCheck(proof)) : decision,
  );
}

/** Every criterion of the card: this wave's as decided, and the others as deferred. */
export function withDeferred({ criteria, task }: Context, decisions: readonly Decision[]): Decision[] {
  return task.card.clauses.flatMap((clause, index) => {
    const criterion = criteria[index];
    if (!criterion) return [];
    const waves = wavesFor(task, clause);
    const justification =
      waves.length > 0
        ? `It belongs to wave ${waves.join(" and ")}.`
        : "No wave cites it or has its file as an output.";
    const unreached = {
      verdict: "error",
      by: "none",
      cause: "unobserved",
      justification: "Not decided: an earlier check failed.",
    } as const;
    const ruling = criterion.judge ? unreached : ({ verdict: "deferred", by: "none", justification } as const);
    return decisions.find(({ id }) => id === criterion.id) ?? toDecision(criterion, ruling);
  });
}

/** The deferred criteria that still matter here: after the last wave, earlier waves' are no longer ahead. */
export function deferredNames({ task, wave }: Context): string[] {
  const isLast = wave === task.waves.at(-1);
  return task.card.clauses
    .filter((clause) => (isLast ? wavesFor(task, clause).length === 0 : !wavesFor(task, clause).includes(wave.number)))
    .map(({ number }) => `AC${number}`);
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
