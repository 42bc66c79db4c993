import { orRefusal, Refusal } from "../base/errors.ts";
import type { Decision, Inputs, Receipt } from "../generated/receipt.ts";
import { isAcceptedSince } from "../ledger/acceptances.ts";
import type { History } from "../ledger/history.ts";
import type { Damage } from "../ledger/receipt.ts";
import type { Project } from "../repo/project.ts";
import { attested } from "./deciding/earlier.ts";
import type { Inspected } from "./gate.ts";
import { inputsOf } from "./inputs.ts";
import { findLocalChange } from "./local-inputs.ts";
import { quietRequest, type Target } from "./targets.ts";

export type Freshness = "current" | "stale" | "never";

/** Where a subject stands now. */
export interface SubjectState {
  freshness: Freshness;
  /** Its newest current receipt (the worst, where a merge left several); else its newest. */
  receipt?: Receipt;
  /** The subject as it is now, unless it could not be read. */
  now?: Inspected & { inputs: Inputs };
  refusal?: Refusal;
  /** The gate's own reason for staleness. */
  outdated?: string;
  /** Damaged receipts that may have overruled `receipt`. */
  damaged: Damage[];
}

/** Reads the subject as its newest receipt did. */
export function inspectSubject(project: Project, { name, gate, subject }: Target): Promise<Inspected> {
  const newest = worstOf(project.ledger.history(name, subject).latest());
  return gate.inspect(quietRequest(project, newest?.options), subject);
}

/** Compares the subject with its receipts. `known` saves reading it. */
export async function subjectState(project: Project, target: Target, known?: Inspected): Promise<SubjectState> {
  const { name, gate, subject } = target;
  const history = project.ledger.history(name, subject);
  const newest = worstOf(history.latest());
  const inspected = known ?? (await orRefusal(() => inspectSubject(project, target)));
  const notCurrent = { freshness: newest ? "stale" : "never", receipt: newest } as const;
  if (inspected instanceof Refusal) return { ...notCurrent, refusal: inspected, damaged: history.damagedSince(newest) };

  const now = { ...inspected, inputs: await inputsOf(project.settings, name, inspected) };
  const receipt = await findReceipt(project, target, now);
  const outdated =
    receipt &&
    (partialRun(receipt) ??
      laterAcceptance(project, receipt) ??
      laterRejection(history, receipt, inspected) ??
      findLocalChange(project, receipt, receipt.inputs.source === now.inputs.source) ??
      (await gate.staleReason?.(project, receipt)));
  if (!receipt || outdated) return { ...notCurrent, now, outdated, damaged: history.damagedSince(newest) };
  return { freshness: "current", receipt, now, damaged: history.damagedSince(receipt) };
}

/** The receipt for these very inputs or else the newest one if nothing that it used has changed. */
export async function findReceipt(
  project: Project,
  target: Target,
  now: Inspected & { inputs: Inputs },
): Promise<Receipt | undefined> {
  const history = project.ledger.history(target.name, target.subject);
  const exact = worstOf(history.latestFor(now.inputs));
  if (exact) return exact;
  const latest = history.latest();
  // Where a merge left several, one without a footprint may be a failure that still stands.
  if (!latest.every(({ footprint }) => footprint?.content)) return undefined;
  const holding: Receipt[] = [];
  for (const receipt of latest) {
    const { criteria, settings } = receipt.inputs;
    if (criteria !== now.inputs.criteria || settings !== now.inputs.settings) continue;
    const { footprintHolds } = await import("./footprint.ts");
    if (await footprintHolds(project, target, now, receipt)) holding.push(receipt);
  }
  return worstOf(holding);
}

/** Whether running it again could give a better answer on the same inputs. */
export function needsRun({ freshness, receipt, damaged }: SubjectState): boolean {
  return freshness !== "current" || damaged.length > 0 || (receipt !== undefined && wasCutShort(receipt));
}

/** Whether tests passed a criterion without being graded, as under `--no-prove`. They may yet be hollow. */
export function lacksProof({ verdict, proof, evidence }: Decision): boolean {
  return verdict === "pass" && !proof && evidence.some(({ kind }) => kind === "test");
}

/** Whether an outage kept a run from deciding everything, whatever its outcome. */
export function wasCutShort({ waiting_for, criteria }: Receipt): boolean {
  return waiting_for === "service" || criteria.some(({ cause }) => cause === "unavailable");
}

/** Refuses a subject that cannot be read and has left no trace in the ledger: its name is probably mistyped. */
export function assertKnown({ refusal, receipt, damaged }: SubjectState): void {
  if (refusal && !receipt && damaged.length === 0) throw refusal;
}

function partialRun({ criteria }: Receipt): string | undefined {
  return criteria.some(({ cause }) => cause === "not-asked") ? "only some of its criteria were verified" : undefined;
}

function laterAcceptance({ ledger }: Project, receipt: Receipt): string | undefined {
  return isAcceptedSince(ledger, receipt) ? "a person has accepted its review items" : undefined;
}

/** A revert or a merge can bring back the inputs of a receipt that is older than a person's rejection. */
function laterRejection(history: History, receipt: Receipt, { criteria }: Inspected): string | undefined {
  const passed = new Set(
    receipt.criteria.filter(({ verdict, by }) => verdict === "pass" && by !== "check").map(({ id }) => id),
  );
  const rejected = criteria.find(
    (criterion) => passed.has(criterion.id) && attested(history, criterion)?.verdict === "fail",
  );
  return rejected && `attestation: ${rejected.id} was rejected since`;
}

/** The worst receipt; of equals, the last. */
export function worstOf(receipts: readonly Receipt[]): Receipt | undefined {
  return receipts.reduce<Receipt | undefined>(
    (worst, receipt) => (worst && badness(worst) > badness(receipt) ? worst : receipt),
    undefined,
  );
}

function badness({ outcome, criteria }: Receipt): number {
  const open = criteria.filter(({ verdict }) => verdict !== "pass" && verdict !== "deferred").length;
  return ["pass", "blocked", "fail"].indexOf(outcome) + open / (criteria.length + 1);
}
