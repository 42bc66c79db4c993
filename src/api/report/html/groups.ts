import type { Receipt } from "../../../generated/receipt.ts";
import type { ReportedSubject } from "../overview.ts";

/** The page's sections, in order. */
export const GROUPS = ["Needs attention", "To verify", "Holding", "Nothing decided yet"] as const;

export function findGroup(subject: ReportedSubject): (typeof GROUPS)[number] {
  const categories = new Set(subject.criteria.map(({ category }) => category));
  if (categories.has("failing") || hasOwnProblem(subject)) return "Needs attention";
  if (categories.has("unverified")) return "To verify";
  return [...categories].some((category) => category !== "open") || subject.state === "pass"
    ? "Holding"
    : "Nothing decided yet";
}

/** Whether something is wrong that its criteria do not show: a failed review, a wait, a damaged or unreadable record. */
export function hasOwnProblem({ state, criteria, reasons, receipt }: ReportedSubject): boolean {
  if (state === "never" || state === "stale") return criteria.length === 0 && reasons.length > 0 && !receipt;
  if (receipt?.review?.length) return true;
  if (state !== "fail") return state === "damaged" || state === "blocked";
  const isUnmet = criteria.some(({ state: verdict }) => verdict === "fail" || verdict === "error");
  const isOnlyOpen = criteria.every(({ category }) => category !== "failing");
  return !isUnmet || (isOnlyOpen && receipt !== undefined && hasSeriousFinding(receipt));
}

/** A warning, such as of a failed test that belongs to another spec, is no problem of this run. */
export function hasSeriousFinding({ findings }: Receipt): boolean {
  return findings.some(({ severity }) => severity !== "warning");
}
