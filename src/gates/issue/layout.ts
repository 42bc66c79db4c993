import type { Depth } from "../../generated/issue.ts";
import { invalidReport } from "./aborts.ts";
import { LADDER, type Mark, SEVERITIES, type Severity } from "./ladder.ts";
import { CONFIDENCE, outsideCode, PLACEHOLDER } from "./wording.ts";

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

const BOXES: Record<Mark, string> = { PASS: "[x]", FAIL: "[ ]", "OUT-OF-SCOPE": "[~]" };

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

/** Throws if a report breaks one of the workflow's nine rules. `ids` are the criteria that it must cover. */
export function validateReport(report: Report, ids: readonly string[]): void {
  const { verdict, criteria, issues, depth } = report;
  const text = layOut(report);
  const count = (...levels: Severity[]): number => levels.flatMap((level) => issues[level] ?? []).length;
  const hasMark = (mark: string): boolean => criteria.some((criterion) => criterion.mark === mark);
  const refuseIf = (isBroken: unknown, section: string, detail: string): void => {
    if (isBroken) throw invalidReport(section, detail);
  };

  const hasSections = text.match(/^#/gm)?.length === (report.reconciliation.length > 0 ? 7 : 6);
  refuseIf(depth === "FULL" && !hasSections, "Mode", "a FULL report has exactly the template's sections");
  const isLight = /^APPROVE — tests pass: \S[^\n]*; criteria met\.$/.test(text) && count(...SEVERITIES) === 0;
  refuseIf(
    depth !== "FULL" && !isLight,
    "Mode",
    "a LIGHT report is one APPROVE line that names a command, and hides no issue",
  );

  const unmarked = ids.find((id) => !criteria.some((each) => each.id === id && each.mark in BOXES));
  refuseIf(unmarked, "Acceptance Criteria", `${unmarked} has no PASS, FAIL or OUT-OF-SCOPE`);
  for (const { id, mark, evidence } of criteria) {
    const lacksRoute = mark === "OUT-OF-SCOPE" && !/runtime route: \S/.test(evidence);
    refuseIf(lacksRoute, "Acceptance Criteria", `${id} is OUT-OF-SCOPE and names no runtime route`);
    refuseIf(evidence.trim() === "", "Acceptance Criteria", `${id} is ${mark} with no evidence`);
  }
  const vague = SEVERITIES.find((level) => issues[level]?.every((item) => item.trim() !== "") !== true);
  refuseIf(vague, "Issues Found", `the ${vague} bucket neither reads None nor lists items`);

  const [blocks, defers] = [hasMark("FAIL") || count("Critical", "High") > 0, hasMark("OUT-OF-SCOPE")];
  const needsIssue = verdict === "BLOCK" || (verdict === "ACCEPT WITH CAVEATS" && !defers);
  refuseIf(needsIssue && count(...SEVERITIES) === 0, "Issues Found", `${verdict} needs at least one issue`);
  const fits: Record<string, boolean> = {
    BLOCK: blocks,
    "ACCEPT WITH CAVEATS": !blocks && (defers || count("Medium", "Low") > 0),
    APPROVE: !blocks && !defers,
  };
  refuseIf(fits[verdict] === false, "Recommendation", `${verdict} does not follow from the criteria and the issues`);
  refuseIf(fits[verdict] === undefined, "Recommendation", `"${verdict}" is not one of ${LADDER.join(" / ")}`);

  const placeholder = firstIn(text.split("\n"), PLACEHOLDER);
  refuseIf(placeholder, "Placeholder scan", `the report holds "${placeholder}"`);
  const sections = {
    "Acceptance Criteria": criteria.map(({ evidence }) => evidence),
    "Additional Testing": report.additional,
    "Issues Found": Object.values(issues).flat(),
    Recommendation: [report.rationale],
  };
  for (const [section, lines] of Object.entries(sections)) {
    const word = firstIn(lines, CONFIDENCE);
    refuseIf(word, section, `"${word}" is an assertion, not evidence`);
  }
}

function firstIn(lines: readonly string[], words: RegExp): string | undefined {
  return lines.flatMap((line) => outsideCode(line).match(words) ?? [])[0];
}
