import type { Finding } from "../../../generated/receipt.ts";
import type { Assessment, EarlierFinding } from "../../../generated/ticket.ts";
import type { ReceiptOf } from "../../../ledger/receipt.ts";

/** The part of a receipt's details that tickets and reviews share. */
export interface Assessed {
  assessment: Assessment;
}

export type OpenFinding = Omit<EarlierFinding, "state">;

/** What a run left to be acted on: its own findings, and the older ones that it could not look at again. */
export function openFindings(receipt: ReceiptOf<Assessed> | undefined): OpenFinding[] {
  if (!receipt || receipt.details.assessment.decided?.decision === "approve") return [];
  const own = receipt.findings.filter(
    ({ route = "accept", kind }) => route !== "accept" && kind !== "moved-goal" && !kind?.endsWith("-error"),
  );
  const unchecked = (receipt.details.assessment.follow_up ?? []).filter(({ state }) => state === "unchecked");
  return [...own, ...unchecked].map(({ kind = "", summary, location, criterion }) => ({
    kind,
    summary,
    location,
    criterion,
  }));
}

/** A finding is resolved only if whatever raised it looked again and no longer sees it. */
export function followUp(
  open: readonly OpenFinding[],
  now: { findings: readonly Finding[]; repeated: readonly OpenFinding[]; rechecked(finding: OpenFinding): boolean },
): EarlierFinding[] {
  return open.map((earlier) => {
    if (now.repeated.includes(earlier) || now.findings.some((finding) => isSameFinding(earlier, finding))) {
      return { ...earlier, state: "remains" };
    }
    return { ...earlier, state: now.rechecked(earlier) ? "resolved" : "unchecked" };
  });
}

/** Reviewers reword, and fixes move lines, so either the same line or the same words in the same file will do. */
export function isSameFinding(earlier: OpenFinding | Finding, finding: OpenFinding | Finding): boolean {
  if (earlier.kind !== finding.kind) return false;
  if (earlier.criterion !== undefined) return earlier.criterion === finding.criterion;
  if (earlier.location === finding.location && /:\d/.test(earlier.location ?? "")) return true;
  const gist = ({ summary, location = "" }: OpenFinding | Finding): string =>
    `${location.replace(/:\d.*/, "")} ${summary.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "")}`;
  return gist(earlier) === gist(finding);
}

/** Whether a finding is a reviewer's opinion, which a person may overrule, and no observation. */
export function isFromReviewer({ kind }: Finding): boolean {
  return kind === "spec" || kind === "craft";
}
