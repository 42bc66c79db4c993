import type { Finding } from "../../../generated/receipt.ts";
import type { StageStatus } from "../../../generated/ticket.ts";
import type { Result } from "../../../verify/gate.ts";

export type Status = Exclude<StageStatus, "skipped">;

export const SKIP_REASON = "spec compliance failed — craft review skipped per pipeline policy";
/** The kinds of finding that each stage raises. */
export const KINDS = { spec: ["work", "criterion", "spec", "spec-error"], craft: ["craft", "craft-error"] };

const WORST_FIRST = ["escalate", "blocked", "approved_with_notes", "approved"] as const;

/** Stage 1 fails on anything that somebody must act on. */
export function specStatus(findings: readonly Finding[]): Status {
  return findings.some(({ route }) => route !== "accept") ? "escalate" : "approved";
}

export function craftStatus(findings: readonly Finding[]): Status {
  if (findings.some(({ severity }) => severity === "Critical")) return "escalate";
  return findings.length > 0 ? "approved_with_notes" : "approved";
}

/** The worst of the statuses, which for two stages is the workflow's table. If nothing ran, nothing is approved. */
export function combine(...statuses: StageStatus[]): Status {
  return WORST_FIRST.find((status) => statuses.includes(status)) ?? "escalate";
}

export function outcomeFor(status: Status): Pick<Result, "outcome" | "waiting_for" | "label"> {
  if (status === "blocked") return { outcome: "blocked", waiting_for: "service", label: status };
  return { outcome: status === "escalate" ? "fail" : "pass", label: status };
}
