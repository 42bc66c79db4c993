import type { DoneDetails } from "../generated/done.ts";
import type { Receipt } from "../generated/receipt.ts";
import { acceptedSince } from "./acceptances.ts";
import type { History } from "./history.ts";
import type { Ledger } from "./ledger.ts";
import { DONE_GATE } from "./paths.ts";
import { isVerdict, type ReceiptOf } from "./receipt.ts";

// Each answer of `verdict done` is a receipt of the gate `done`. Its subject is the branch.

export type DoneReceipt = ReceiptOf<DoneDetails>;

export function isDoneAnswer(receipt: ReceiptOf<unknown>): receipt is DoneReceipt {
  return receipt.gate === DONE_GATE && isVerdict(receipt);
}

/** `branch` is undefined on a detached HEAD. */
export function doneSubject(branch: string | undefined): string {
  return branch ?? "HEAD";
}

export function doneHistory(ledger: Ledger, branch: string | undefined): History<DoneDetails> {
  return ledger.history<DoneDetails>(DONE_GATE, doneSubject(branch));
}

/** Work that `done` passed, or whose every review item a person accepted. */
export interface FinishedWork {
  /** The commit that the work was measured from. Nothing before it was looked at. */
  base: string;
  /** HEAD at the time. */
  revision: string;
  /** If true, the finished work is not `revision`, but whichever later commit has this `source`. */
  wasUncommitted: boolean;
  /** The `sourceDigest()` of the work. */
  source: Receipt["inputs"]["source"];
}

/** A branch's finished work, newest first. The caller checks which of these commits still lead to HEAD. */
export function listFinishedWork(ledger: Ledger, branch: string | undefined): FinishedWork[] {
  const isFinished = (receipt: DoneReceipt): boolean =>
    receipt.outcome === "pass" ||
    (receipt.outcome === "blocked" && acceptedSince(ledger, receipt).length === receipt.review?.length);
  return doneHistory(ledger, branch)
    .verdicts()
    .filter(isFinished)
    .map(({ details, revision, snapshot, inputs }) => ({
      base: details.base,
      revision,
      wasUncommitted: snapshot !== undefined,
      source: inputs.source,
    }))
    .reverse();
}
