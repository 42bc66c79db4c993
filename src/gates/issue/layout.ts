import type { Depth } from "../../generated/issue.ts";
import { type Mark, SEVERITIES, type Severity } from "./ladder.ts";

/** A report's content. Every string is one line of Markdown. */
export interface Report {
  depth: Depth;
  verdict: string;
  /** What a LIGHT report says was run. */
  command: string;
  heading: string;
  criteria: { id: string; mark: Mark; text: string; evidence: string }[];
  additional: string[];
  coverage: string[];
  issues: Partial<Record<Severity, string[]>>;
  /** Empty unless two verifiers ran. */
  reconciliation: string[];
  rationale: string;
}

export const BOXES: Record<Mark, string> = { PASS: "[x]", FAIL: "[ ]", "OUT-OF-SCOPE": "[~]" };

export function layOut(report: Report): string {
  const { verdict, criteria, issues, reconciliation } = report;
  if (report.depth === "LIGHT") return `${verdict} — tests pass: ${report.command}; criteria met.`;
  const decided = criteria.map(({ mark, text, evidence }) => `${BOXES[mark]} ${mark} — ${text} — ${evidence}`);
  const buckets = SEVERITIES.map(
    (level) => `**${level}** (${issues[level]?.length}):\n${bullets(issues[level] ?? [])}`,
  );
  return [
    `## Verification: ${report.heading}`,
    `### Acceptance Criteria\n${bullets(decided)}`,
    `### Additional Testing\n${bullets(report.additional, "None beyond stated criteria")}`,
    `### Test Coverage\n${bullets(report.coverage)}`,
    `### Issues Found\n${buckets.join("\n\n")}`,
    ...(reconciliation.length > 0 ? [`### Reconciliation\n${bullets(reconciliation)}`] : []),
    `### Recommendation\n**${verdict}** — ${report.rationale}`,
    `Verification report emitted (${verdict}).`,
  ].join("\n\n");
}

function bullets(items: readonly string[], whenEmpty = "None"): string {
  return (items.length > 0 ? items : [whenEmpty]).map((item) => `- ${item}`).join("\n");
}
