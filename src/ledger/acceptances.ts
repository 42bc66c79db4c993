import { digestOf } from "../base/digest.ts";
import { withoutLine } from "../base/text.ts";
import type { Receipt, RecordedReview } from "../generated/receipt.ts";
import type { Ledger } from "./ledger.ts";
import { DONE_GATE } from "./paths.ts";
import { lastApprovedAt, type ReviewItem } from "./signing/approvals.ts";

// A person's unsigned decision on review items is a receipt with an attestation and those items. All of them have one
// subject, so an acceptance counts in every gate, and still counts when its branch is renamed.

export const ACCEPTANCE_SUBJECT = "review";

/** An outage says nothing about the work, so no person can accept it in place of a check. */
export function canBeAccepted({ what }: ReviewItem): boolean {
  return what !== "service_unavailable";
}

/** An item that quotes its change is the same item after an edit above it has moved its line. */
export function acceptanceKey({ what, at, criterion, before, after }: ReviewItem): string {
  const quotesChange = before !== undefined || after !== undefined;
  // A branch and a spec have different bases, so they may see one edited test as bound to different criteria.
  const about = quotesChange && what === "test_changed" ? undefined : criterion;
  return digestOf({ what, at: quotesChange ? withoutLine(at) : at, criterion: about, before, after });
}

/** The receipt that accepts an item, unless a later one rejects it. */
export function findAcceptance(ledger: Ledger, item: ReviewItem): Receipt | undefined {
  if (!canBeAccepted(item)) return undefined;
  const key = acceptanceKey(item);
  const last = ledger
    .history(DONE_GATE, ACCEPTANCE_SUBJECT)
    .all()
    .findLast(({ attestation, review }) => attestation && review?.some((each) => acceptanceKey(each) === key));
  return last?.attestation?.decision === "approve" ? last : undefined;
}

/** The review items of a run that a person accepted after it had finished. */
export function acceptedSince(ledger: Ledger, run: Pick<Receipt, "review" | "finished_at">): RecordedReview[] {
  return (run.review ?? []).filter((item) => (findAcceptance(ledger, item)?.finished_at ?? "") > run.finished_at);
}

/** Whether a person accepted or signed any review item of a run after it had finished, so that it should be made again. */
export function isAcceptedSince(ledger: Ledger, run: Pick<Receipt, "review" | "finished_at">): boolean {
  const isSigned = (item: ReviewItem): boolean => (lastApprovedAt(ledger, item) ?? "") > run.finished_at;
  return acceptedSince(ledger, run).length > 0 || (run.review ?? []).some(isSigned);
}

/** The fields of an item that a receipt keeps. */
export function toRecordedReview({ what, at, why, criterion, before, after, id, by }: RecordedReview): RecordedReview {
  return { what, at, why, criterion, before, after, id, by };
}
