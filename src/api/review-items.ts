import { Refusal } from "../base/errors.ts";
import { GATES } from "../gates/list.ts";
import type { Receipt, RecordedReview } from "../generated/receipt.ts";
import { acceptanceKey, acceptedSince, canBeAccepted, toRecordedReview } from "../ledger/acceptances.ts";
import { doneSubject } from "../ledger/done.ts";
import { DONE_GATE } from "../ledger/paths.ts";
import { reviewId } from "../ledger/signing/approvals.ts";
import type { Project } from "../repo/project.ts";

// Finds, in receipts, the items that `verdict attest review` puts before a person.

/** The latest answer of `done` on this branch, and the latest run of each gate's subjects, where they have review items. */
export async function runsWithReviewItems({ ledger, repository }: Project): Promise<Receipt[]> {
  const subjects = [
    { gate: DONE_GATE, subject: doneSubject(await repository.branch()) },
    ...GATES.flatMap(({ name }) => ledger.subjects(name).map((subject) => ({ gate: name, subject }))),
  ];
  return subjects
    .flatMap(({ gate, subject }) => ledger.history(gate, subject).latest())
    .filter(({ review = [], approved = [] }) => review.length + approved.length > 0);
}

/** The items of these runs that no person has accepted, each once. An outage is not among them. */
export function openItems({ ledger }: Project, runs: readonly Receipt[]): RecordedReview[] {
  const open = runs.flatMap((run) => {
    const accepted = acceptedSince(ledger, run);
    return (run.review ?? []).filter((item) => canBeAccepted(item) && !accepted.includes(item));
  });
  return [...new Map(open.map((item) => [acceptanceKey(item), toRecordedReview(item)])).values()];
}

/** The items of these runs that have no trusted signature, each once. One that was accepted unsigned still needs it in CI. */
export function unsignedItems(runs: readonly Receipt[]): RecordedReview[] {
  const items = runs.flatMap(({ review = [], approved = [] }) => [
    ...review.filter(canBeAccepted),
    ...approved.filter(({ by }) => !by?.startsWith("SHA256:")),
  ]);
  return [...new Map(items.map((item) => [reviewId(item), toRecordedReview({ ...item, by: undefined })])).values()];
}

/** The item that any receipt holds under this name. The name is worked out again, so it stands for the text that is shown. */
export function findItem({ ledger }: Project, id: string): RecordedReview {
  for (const gate of [DONE_GATE, ...GATES.map(({ name }) => name)]) {
    for (const subject of ledger.subjects(gate)) {
      const item = ledger
        .history(gate, subject)
        .all()
        .flatMap(({ review = [], approved = [] }) => [...review, ...approved])
        .findLast((each) => reviewId(each) === id && canBeAccepted(each));
      if (item) return toRecordedReview({ ...item, by: undefined });
    }
  }
  const hint = 'Run "verdict done" in this worktree, and copy the name that it prints.';
  throw new Refusal("UNKNOWN_REVIEW", `No receipt here has a review item called ${id}. ${hint}`);
}
