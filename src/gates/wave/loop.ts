import path from "node:path";
import { digestOf } from "../../base/digest.ts";
import { Refusal } from "../../base/errors.ts";
import { listSome } from "../../base/text.ts";
import type { Attestation, Decision, Finding } from "../../generated/receipt.ts";
import type { WaveDetails, WaveHold } from "../../generated/wave.ts";
import type { History } from "../../ledger/history.ts";
import type { Project } from "../../repo/project.ts";
import { toDecision } from "../../verify/deciding/criterion.ts";
import { rulingOfPerson } from "../../verify/deciding/earlier.ts";
import type { Review } from "../../verify/findings.ts";
import type { Result } from "../../verify/gate.ts";
import { SETTLE, toFindings } from "../moved-goals.ts";
import { nextView, verdictsOf, type WaveReceipt } from "./files.ts";
import type { Wave } from "./read/plan.ts";
import type { Task } from "./read/task.ts";
import { type Context, isBlocking, waitsForPerson } from "./sheet.ts";

// The REVISE loop, counted from the ledger, and the person's decision that ends it.

export const MOST_CYCLES = 3;
export const SANTA_AFTER = 2;

/** The wave's history in this task since a person last decided on it. */
export interface Round {
  /** Failed attempts other than this one. Attempts on the same inputs are one attempt. */
  used: number;
  isExhausted: boolean;
  /** The receipt of that person's decision. */
  attested?: WaveReceipt;
}

type WaveResult = Result<WaveDetails>;
type Decided = NonNullable<WaveDetails["decided"]>;

const EXHAUSTED: WaveHold = {
  cause: "cycles",
  reason: `The wave still failed after ${MOST_CYCLES} REVISE cycles, so a person must decide.`,
};

/** `same` is the latest verdict on this run's inputs. */
export function roundOf(project: Project, task: Task, wave: Wave, same?: WaveReceipt): Round {
  const earlier = verdictsOf(project, task, wave.number);
  const attestedAt = earlier.findLastIndex(({ attestation }) => attestation);
  const since = earlier.slice(attestedAt + 1).filter(({ details }) => !details.decided);
  const failed = new Set(since.filter(({ outcome }) => outcome === "fail").map(({ inputs }) => digestOf(inputs)));
  if (same) failed.delete(digestOf(same.inputs));
  const isExhausted = since.some(({ details }) => details.hold?.cause === "cycles");
  return {
    used: isExhausted ? MOST_CYCLES : Math.min(failed.size, MOST_CYCLES),
    isExhausted,
    attested: earlier[attestedAt],
  };
}

/** The verdict. A failure outranks a wait, until the cycles are spent. */
export function concludeRun(
  { run, sheet }: Context,
  round: Round,
  criteria: Decision[],
  details: WaveDetails,
): WaveResult {
  const isSpent = round.isExhausted || (sheet.hasFailed && round.used >= MOST_CYCLES);
  const ownHold = isSpent ? EXHAUSTED : sheet.hasFailed ? undefined : sheet.hold;
  // No approval of this wave may carry the task past an earlier one.
  const hold = ownHold && sheet.hold?.cause === "order" ? sheet.hold : ownHold;
  const findings = sheet.findings.toSorted((a, b) => a.severity.localeCompare(b.severity));
  const found = { criteria, findings, unseen: sheet.unseen, details: { ...details, hold } };
  const result: WaveResult = hold
    ? { ...found, outcome: "blocked", label: "BLOCKED", waiting_for: hold.cause === "service" ? "service" : "person" }
    : { ...found, outcome: sheet.hasFailed ? "fail" : "pass", label: sheet.hasFailed ? "FAIL" : "PASS" };

  const { attested } = round;
  const decided = attested?.details.decided;
  if (!attested || !decided) return result;
  const stands =
    decided.decision === "approve"
      ? result.outcome !== "pass" && sheet.hold?.cause !== "order" && !round.isExhausted && isCovered(result, attested)
      : digestOf(run.same()?.inputs) === digestOf(attested.inputs);
  if (stands) {
    const { hold: heldFor, cycles_used } = attested.details;
    return withDecision(
      { ...result, details: { ...result.details, hold: heldFor, cycles_used } },
      { ...decided, from: attested.id },
    );
  }
  if (decided.decision === "reject" || result.outcome === "pass") return result;
  const lapsed = `The approval by ${decided.by} does not cover this run: the outputs, the plan or the findings have changed.`;
  return { ...result, unseen: [...sheet.unseen, lapsed] };
}

/** An approval covers the outputs that the person saw, and the faults that were before them. */
function isCovered({ details, findings = [] }: WaveResult, attested: WaveReceipt): boolean {
  const keyOf = ({ kind, location }: Finding): string => `${kind} ${location}`;
  const accepted = new Set(attested.findings.filter(isBlocking).map(keyOf));
  const isSameWait = !details.hold || details.hold.cause === attested.details.hold?.cause;
  return (
    details.basis === attested.details.basis &&
    isSameWait &&
    findings.filter(isBlocking).every((each) => accepted.has(keyOf(each)))
  );
}

export function attest(
  receipt: WaveReceipt,
  { decision, by, note }: Attestation,
  history: History<WaveDetails>,
): WaveResult {
  const { details, subject, label } = receipt;
  if (!waitsForPerson(details.hold) && (decision === "approve" || receipt.outcome !== "pass")) {
    const next = {
      pass: "There is nothing to approve.",
      fail: `Fix it and verify again; a person decides only after ${MOST_CYCLES} REVISE cycles.`,
      blocked: `${details.hold?.reason} Then verify again.`,
    }[receipt.outcome];
    throw new Refusal("NOTHING_TO_ATTEST", `Wave ${subject} is ${label}, and does not wait for a person. ${next}`);
  }
  const { outcome, unseen } = receipt;
  // A person who changes their mind starts from the run, not from their last decision.
  const findings = receipt.findings.filter(({ kind }) => kind !== "rejected");
  const criteria = receipt.criteria.filter(({ id }) => !id.endsWith("#gate"));
  const view = nextView(path.posix.dirname(details.view), details.wave, history);
  return withDecision(
    { outcome, label, criteria, findings, unseen, details: { ...details, view } },
    { decision, by, note },
  );
}

export function findApproval({ details }: WaveReceipt, history: History<WaveDetails>): WaveReceipt[] | undefined {
  const { decision, from = "" } = details.decided ?? {};
  return decision === "approve" ? history.withId(from) : undefined;
}

/** An approval lets the task go on, and decides what nothing else could. It changes no failed check. */
function withDecision({ criteria, findings = [], unseen, details }: WaveResult, decided: Decided): WaveResult {
  const ruling = { ...rulingOfPerson(decided), from: decided.from };
  const settled = criteria.map((each) =>
    each.cause === "unbound" && decided.decision === "approve" ? toDecision(each, ruling) : each,
  );
  const common = { unseen, details: { ...details, decided } };
  if (decided.decision === "reject") {
    const location = details.outputs.join(", ") || undefined;
    const fix = decided.note ?? "The wave should be as the person who rejected it asks.";
    const rejected = {
      severity: "P1",
      kind: "rejected",
      summary: `Wave ${details.wave} was rejected by ${decided.by}.`,
      fix,
      location,
    };
    return { ...common, outcome: "fail", label: "FAIL", criteria: settled, findings: [...findings, rejected] };
  }
  // `verdict check` reads criteria, so a failure that no criterion shows gets one of its own.
  const fault = findings.find(isBlocking);
  if (fault && settled.every(({ verdict }) => verdict === "pass" || verdict === "deferred")) {
    const gate = { id: `wave-${details.wave}#gate`, text: "The wave passes its own checks." };
    settled.push(toDecision(gate, { verdict: "fail", by: "check", justification: fault.summary }));
  }
  return { ...common, outcome: "pass", label: "PASS", criteria: settled, findings };
}

/** A moved goal makes a pass BLOCKED. Beside a failure or another wait, it is noted. */
export function holdForReview(result: WaveResult, items: readonly Review[]): WaveResult {
  const findings = [...(result.findings ?? []), ...toFindings(items, { severity: "P2" })];
  if (result.outcome !== "pass") return { ...result, findings };
  const hold = {
    cause: "review",
    reason: `The work moved its own goal at ${listSome(items.map(({ at }) => at))}. ${SETTLE}`,
  } as const;
  return { ...result, label: "BLOCKED", findings, details: { ...result.details, hold, decided: undefined } };
}
