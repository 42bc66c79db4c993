import type { DoneDetails } from "../generated/done.ts";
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

/** Whether `done` passed, or a person has since accepted its every review item. */
export function isFinished(ledger: Ledger, receipt: DoneReceipt): boolean {
  if (receipt.outcome !== "blocked") return receipt.outcome === "pass";
  return acceptedSince(ledger, receipt).length === receipt.review?.length;
}
