import { digestOf } from "../../base/digest.ts";
import type { DoneDetails } from "../../generated/done.ts";
import type { Finding, Receipt } from "../../generated/receipt.ts";
import { canBeAccepted, toRecordedReview } from "../../ledger/acceptances.ts";
import { type DoneReceipt, doneHistory, doneSubject, isDoneAnswer } from "../../ledger/done.ts";
import { DONE_GATE } from "../../ledger/paths.ts";
import type { Pin } from "../../repo/git/pin.ts";
import type { Project } from "../../repo/project.ts";
import { DONE_HOOKS } from "../../verify/announce.ts";
import { draftReceipt } from "../../verify/draft.ts";
import type { Result } from "../../verify/gate.ts";
import { type Draft, record } from "../../verify/protocol.ts";
import type { Session } from "../../verify/session.ts";
import type { Done } from "./answer.ts";

export interface AnswerContext {
  /** The work that the answer is about. */
  head: Pin;
  startedAt: string;
  /** An agent stops after every turn, so at a stop an edit that leaves the answer as it was earns no receipt. */
  atStop?: boolean;
}

/** Keeps the answer of `done` in the ledger. A repeat is kept once, and gives the receipt that is already there. */
export async function recordAnswer(
  session: Session,
  answer: Omit<Done, "receipts">,
  { head, startedAt, atStop }: AnswerContext,
): Promise<Receipt> {
  const { project, redactor } = session;
  const branch = await project.repository.branch();
  const facts = { pin: head, inputs: await doneInputs(project, head), started_at: startedAt };
  const draft: Draft = {
    ...(await draftReceipt({ name: DONE_GATE, subject: doneSubject(branch) }, toResult(answer), facts, redactor)),
    review: answer.review.map(toRecordedReview),
    approved: answer.approved.map(toRecordedReview),
  };

  const history = doneHistory(project.ledger, branch);
  const [last, rival] = history.latest();
  if (last && !rival && history.damagedSince(last).length === 0) {
    const isSameWork =
      digestOf(last.inputs) === digestOf(draft.inputs) || (atStop && last.details.base === answer.base);
    if (isSameWork && answerDigest(last) === answerDigest(draft)) return last as unknown as Receipt;
  }
  return record(session, DONE_HOOKS, draft);
}

/** The criteria are in the source, so they need no digest of their own. */
export async function doneInputs({ settings }: Project, head: Pin): Promise<Receipt["inputs"]> {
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
  const now = await doneInputs(project, await project.pins.workingTree());
  return {
    receipt,
    isCurrent: digestOf(now) === digestOf(receipt.inputs) && history.damagedSince(receipt).length === 0,
  };
}

function toResult(answer: Omit<Done, "receipts">): Result<DoneDetails> {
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
  const { claims, totals } = details as DoneDetails;
  return digestOf({
    outcome,
    totals,
    claims: claims.map(({ criterion, text, holds, proof }) => [criterion, text, holds, proof?.grade ?? ""]),
    findings: findings.map(({ kind, criterion, detail, location }) => ({
      kind,
      criterion,
      detail,
      file: location?.replace(/:\d+$/, ""),
    })),
    review,
    approved,
  });
}
