import { digestOf } from "../../base/digest.ts";
import { withoutLine } from "../../base/text.ts";
import type { DoneDetails } from "../../generated/done.ts";
import type { Finding, Receipt } from "../../generated/receipt.ts";
import { canBeAccepted, toRecordedReview } from "../../ledger/acceptances.ts";
import { type DoneReceipt, doneHistory, doneSubject, isDoneAnswer } from "../../ledger/done.ts";
import { DONE_GATE } from "../../ledger/paths.ts";
import { noteRepeatedAnswer } from "../../repo/base.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import { DONE_HOOKS } from "../../verify/announce.ts";
import { draftReceipt } from "../../verify/draft.ts";
import type { Result } from "../../verify/gate.ts";
import { type Draft, record } from "../../verify/protocol.ts";
import type { Session } from "../../verify/session.ts";
import type { Done } from "./answer.ts";

export interface AnswerContext {
  /** The work that the answer is about. */
  head: Snapshot;
  startedAt: string;
  durations?: Receipt["durations"];
  /** Whether the caller gave `since`. Such an answer has not looked at the work before it. */
  hasNamedBase: boolean;
  /** An agent stops after every turn, so at a stop an edit that leaves the answer as it was earns no receipt. */
  atStop?: boolean;
}

/** Keeps the answer of `done` in the ledger. A repeat is kept once, and gives the receipt that is already there. */
export async function recordAnswer(
  session: Session,
  answer: Omit<Done, "receipts">,
  { head, startedAt, durations, hasNamedBase, atStop }: AnswerContext,
): Promise<Receipt> {
  const { project, redactor } = session;
  const branch = await project.repository.branch();
  const facts = { snapshot: head, inputs: await doneInputs(project, head), started_at: startedAt };
  const draft: Draft = {
    ...(await draftReceipt(
      { name: DONE_GATE, subject: doneSubject(branch) },
      toResult(answer, hasNamedBase),
      facts,
      redactor,
    )),
    durations,
    review: answer.review.map(toRecordedReview),
    approved: answer.approved.map(toRecordedReview),
  };

  const history = doneHistory(project.ledger, branch);
  const isOnDefaultBranch = !hasNamedBase && (answer.since === "HEAD" || answer.base.startsWith(answer.since));
  const [last, rival] = history.latest();
  const isRepeat =
    last &&
    !rival &&
    answerDigest(last) === answerDigest(draft) &&
    (atStop || digestOf(last.inputs) === digestOf(draft.inputs)) &&
    !(isOnDefaultBranch && finishesNewCommit(draft, last)) &&
    history.damagedSince(last).length === 0;
  if (!isRepeat) return record(session, DONE_HOOKS, draft);
  if (isOnDefaultBranch) await noteRepeatedAnswer(project, last, head);
  return last as unknown as Receipt;
}

/** On the default branch the base is the last commit that was done, so a pass on new commits has to be kept. */
function finishesNewCommit({ outcome, revision, inputs }: Draft, last: DoneReceipt): boolean {
  const isNewWork = last.snapshot !== undefined || inputs.source !== last.inputs.source;
  return outcome === "pass" && revision !== last.revision && isNewWork;
}

/** The criteria are in the source, so they need no digest of their own. */
export async function doneInputs({ settings }: Project, head: Snapshot): Promise<Receipt["inputs"]> {
  return { source: await head.sourceDigest(), criteria: digestOf([]), settings: digestOf(settings) };
}

/** The newest answer on a branch, and whether it is about the working tree as it is now. */
export async function latestAnswer(
  project: Project,
  subject: string,
): Promise<{ receipt: Receipt & DoneReceipt; isCurrent: boolean } | undefined> {
  const history = project.ledger.history(DONE_GATE, subject);
  const receipt = history.latest().at(-1);
  if (!receipt || !isDoneAnswer(receipt)) return undefined;
  const now = await doneInputs(project, await project.snapshots.workingTree());
  return {
    receipt,
    isCurrent: digestOf(now) === digestOf(receipt.inputs) && history.damagedSince(receipt).length === 0,
  };
}

function toResult(answer: Omit<Done, "receipts">, hasNamedBase: boolean): Result<DoneDetails> {
  const { since, base, changed, totals, claims, next, review, doubts } = answer;
  const problems = next.map(
    (step): Finding => ({
      severity: "error",
      kind: step.do,
      summary: step.why || step.text,
      detail: step.text,
      criterion: step.criterion,
      location: step.at,
      fix: step.run,
    }),
  );
  const warnings = doubts.map(
    ({ what, why, criterion, at }): Finding => ({
      severity: "warning",
      kind: what,
      summary: why,
      criterion,
      location: at,
    }),
  );
  const { proven, unproven, failing, open } = totals;
  const details = {
    since,
    base,
    named_base: hasNamedBase || undefined,
    changed,
    totals: { proven, unproven, failing, open },
    claims: claims.map(({ criterion, text, by, holds, proof }) => ({ criterion, text, by, holds, proof })),
  };
  const common = { criteria: [], findings: [...problems, ...warnings], details };
  if (next.length > 0) return { ...common, outcome: "fail", label: "not done" };
  if (review.length === 0) return { ...common, outcome: "pass", label: "done" };
  return review.some(canBeAccepted)
    ? { ...common, outcome: "blocked", waiting_for: "person", label: "needs a person" }
    : { ...common, outcome: "blocked", waiting_for: "service", label: "needs a service" };
}

/** Leaves out line numbers and the messages of failed tests, which change from run to run while the answer does not. */
function answerDigest({ outcome, findings, review, approved, details }: Draft | DoneReceipt): string {
  const { claims, totals, base, named_base } = details as DoneDetails;
  return digestOf({
    outcome,
    namedBase: named_base && base,
    totals,
    claims: claims.map(({ criterion, text, holds, proof }) => [criterion, text, holds, proof?.grade ?? ""]),
    findings: findings.map(({ kind, criterion, detail, location }) => ({
      kind,
      criterion,
      detail,
      file: withoutLine(location),
    })),
    review,
    approved,
  });
}
