import { orRefusal, Refusal } from "../base/errors.ts";
import { findSignedDecision, type ReviewItem } from "../ledger/signing/approvals.ts";
import type { Pin } from "../repo/git/pin.ts";
import type { Project } from "../repo/project.ts";
import { readSigners, readSpentApprovals } from "../verify/approvals.ts";

/** Whose signatures count for a piece of work. */
export interface Approvals {
  /** Whether the base lists any key. */
  hasSigners: boolean;
  /** The fingerprint of a trusted key that approved this item during the work. */
  findApprover(item: ReviewItem): string | undefined;
}

export async function readApprovals(project: Project, since: string, base: Pin): Promise<Approvals> {
  const listed = await orRefusal(() => readSigners(project, since, base.commit));
  const signers = listed instanceof Refusal ? [] : listed;
  if (signers.length === 0) return { hasSigners: false, findApprover: () => undefined };
  const spent = await readSpentApprovals(base);
  return {
    hasSigners: true,
    findApprover(item) {
      const found = findSignedDecision(signers, project.ledger, item, spent);
      return found?.isApproval ? found.by : undefined;
    },
  };
}
