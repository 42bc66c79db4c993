import { inlineCode } from "../../base/markdown/write.ts";
import type { IssueDetails } from "../../generated/issue.ts";
import type { Decision, Finding } from "../../generated/receipt.ts";
import type { Result } from "../../verify/gate.ts";

export const SEVERITIES = ["Critical", "High", "Medium", "Low"] as const;
export const LADDER = ["APPROVE", "ACCEPT WITH CAVEATS", "BLOCK"] as const;
export type Severity = (typeof SEVERITIES)[number];
export type Rung = (typeof LADDER)[number];
export type Mark = "PASS" | "FAIL" | "OUT-OF-SCOPE";

/** Findings about how the work was planned or the run was asked for. They are reported, and say nothing of the code. */
const PROCESS_KINDS = ["caller-contract", "planning"];

/** A caveat needs something that was verified, or at least a judge that looked. */
const NOTHING_VERIFIED: Finding = {
  summary: "No criterion was verified",
  severity: "High",
  kind: "criterion",
  detail:
    'each seems to need the running product, and no judge read it; bind a test, set a judge, or run "verdict attest"',
};

/** OUT-OF-SCOPE is stored as `unmapped`, which `verdict check` never accepts. What could not be decided is a FAIL. */
export function markOf({ verdict }: Decision): Mark {
  return verdict === "pass" ? "PASS" : verdict === "unmapped" ? "OUT-OF-SCOPE" : "FAIL";
}

export function isBlocking({ severity }: Finding): boolean {
  return severity === "Critical" || severity === "High";
}

export function isCaveat(finding: Finding): boolean {
  return !isBlocking(finding) && !PROCESS_KINDS.includes(finding.kind ?? "");
}

/** The rung for what was decided. A criterion that waits for a service counts for nothing here. */
export function rungOf(criteria: readonly Decision[], findings: readonly Finding[]): Rung {
  const marks = criteria.filter(({ cause }) => cause !== "unavailable").map(markOf);
  if (marks.includes("FAIL") || findings.some(isBlocking)) return "BLOCK";
  return marks.includes("OUT-OF-SCOPE") || findings.some(isCaveat) ? "ACCEPT WITH CAVEATS" : "APPROVE";
}

/** A run's result. Each unmet criterion becomes a High finding, in place of any that `observed` has for criteria. */
export function conclude(
  criteria: Decision[],
  observed: readonly Finding[],
  unseen: string[],
  details: IssueDetails,
): Result<IssueDetails> {
  const unmet = criteria.filter((decision) => markOf(decision) === "FAIL" && decision.cause !== "unavailable");
  const isUntouched =
    criteria.length > 0 && criteria.every(({ verdict, by }) => verdict === "unmapped" && by === "none");
  const findings = [
    ...unmet.map(unmetFinding),
    ...(isUntouched ? [NOTHING_VERIFIED] : []),
    ...observed.filter(({ kind }) => kind !== "criterion"),
  ];
  const label = rungOf(criteria, findings);
  const waits = details.waiting.length > 0 || criteria.some(({ cause }) => cause === "unavailable");
  const depth = label === "APPROVE" && findings.length === 0 ? details.depth : "FULL";
  const found = { criteria, findings, unseen, details: { ...details, depth } };
  if (label === "BLOCK") return { ...found, outcome: "fail", label };
  if (waits) return { ...found, outcome: "blocked", waiting_for: "service", label: "waiting" };
  return { ...found, outcome: "pass", label };
}

function unmetFinding({ id, verdict, justification, rerun, evidence }: Decision): Finding {
  return {
    summary: `Criterion ${id} is ${verdict === "fail" ? "not met" : "unverified"}`,
    severity: "High",
    kind: "criterion",
    criterion: id,
    location: evidence.find(({ location }) => location)?.location,
    detail: rerun ? `${justification} (rerun: ${inlineCode(rerun)})` : justification,
  };
}
