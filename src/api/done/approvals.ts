import { mapLimited } from "../../base/collections.ts";
import { committedReceipts } from "../../ledger/committed.ts";
import { attestationItem, offerForApproval } from "../../ledger/signing/approvals.ts";
import { formerHistories } from "../../verify/bindings.ts";
import type { Approvals } from "../trust.ts";
import type { Done, Review } from "./answer.ts";
import type { Outcome } from "./outcomes.ts";
import type { Work } from "./work.ts";

/** Anyone who can run `attest --yes` can approve, an agent included. So an approval counts only once the base holds it. */
export async function reviewAttestations(
  { project, base }: Work,
  approvals: Approvals,
  outcomes: readonly Outcome[],
): Promise<Review[]> {
  const approved = outcomes.filter(({ decision }) => decision.by === "person" && decision.verdict !== "fail");
  const reviews = await mapLimited(approved, 1, async ({ decided, decision }): Promise<Review[]> => {
    const { target } = decided.subject;
    const histories = [
      project.ledger.history(target.name, target.subject),
      ...formerHistories(project, target, decided.found.criteria),
    ];
    const receipt = histories
      .flatMap((history) =>
        decision.from ? (history.withId(decision.from) ?? []) : history.attestationsOf(decision.id),
      )
      .at(-1);
    const held = receipt ? await committedReceipts(base, receipt.gate, receipt.subject) : [];
    if (held.some(({ digest }) => digest === receipt?.digest)) return [];
    if (receipt && approvals.findApprover(attestationItem(receipt))) return [];
    const why = `A person's decision was recorded during this work. ${decision.justification}`;
    return [
      {
        what: "approved_on_branch",
        criterion: decision.id,
        at: decision.location ?? decision.id,
        before: decision.text,
        after: receipt?.digest,
        why,
      },
    ];
  });
  return reviews.flat();
}

/** An outage says nothing of the code, so an approval to go on without a check holds for this source alone. */
export async function bindOutagesToSource({ head }: Work, items: readonly Review[]): Promise<Review[]> {
  const after = `source ${await head.sourceDigest()}`;
  return items.map((item) => (item.what === "service_unavailable" ? { ...item, after } : item));
}

/** Only a key that the base lists can approve, so that the work cannot bring its own. */
export function applyApprovals(
  { project }: Work,
  approvals: Approvals,
  items: readonly Review[],
): Pick<Done, "review" | "approved"> {
  const result: Pick<Done, "review" | "approved"> = { review: [], approved: [] };
  for (const item of items) {
    const by = approvals.findApprover(item);
    if (by) result.approved.push({ ...item, by });
    else result.review.push(approvals.hasSigners ? { ...item, id: offerForApproval(project.cache, item) } : item);
  }
  return result;
}
