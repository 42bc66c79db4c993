import { invalidReport } from "./aborts.ts";
import { LADDER, SEVERITIES, type Severity } from "./ladder.ts";
import { BOXES, layOut, type Report } from "./layout.ts";
import { CONFIDENCE, outsideCode, PLACEHOLDER } from "./wording.ts";

/** Throws if a report breaks one of the nine rules. `ids` are the criteria that it must cover. */
export function validateReport(report: Report, ids: readonly string[]): void {
  const text = layOut(report);
  assertMode(report, text);
  assertEveryCriterion(report, ids);
  assertEvidence(report);
  assertBuckets(report);
  assertFindingsBehindVerdict(report);
  assertConsistentVerdict(report);
  assertOnLadder(report);
  assertNoPlaceholder(text);
  assertNoConfidence(report);
}

function assertMode(report: Report, text: string): void {
  if (report.depth === "FULL") {
    const headings = text.split("\n").filter((line) => line.startsWith("#")).length;
    if (headings !== (report.reconciliation.length > 0 ? 7 : 6))
      throw invalidReport("Mode", "a FULL report has exactly the template's sections");
  } else if (!/^APPROVE — tests pass: \S[^\n]*; criteria met\.$/.test(text) || countIssues(report, SEVERITIES) > 0) {
    throw invalidReport("Mode", "a LIGHT report is one APPROVE line that names a command, and hides no issue");
  }
}

function assertEveryCriterion({ criteria }: Report, ids: readonly string[]): void {
  for (const id of ids) {
    const criterion = criteria.find((candidate) => candidate.id === id);
    if (!criterion || !(criterion.mark in BOXES))
      throw invalidReport("Acceptance Criteria", `${id} has no PASS, FAIL or OUT-OF-SCOPE`);
    if (criterion.mark === "OUT-OF-SCOPE" && !/runtime route: \S/.test(criterion.evidence))
      throw invalidReport("Acceptance Criteria", `${id} is OUT-OF-SCOPE and names no runtime route`);
  }
}

function assertEvidence({ criteria }: Report): void {
  const bare = criteria.find(({ evidence }) => evidence.trim() === "");
  if (bare) throw invalidReport("Acceptance Criteria", `${bare.id} is ${bare.mark} with no evidence`);
}

function assertBuckets({ issues }: Report): void {
  const vague = SEVERITIES.find((level) => issues[level]?.every((item) => item.trim() !== "") !== true);
  if (vague) throw invalidReport("Issues Found", `the ${vague} bucket neither reads None nor lists items`);
}

function assertFindingsBehindVerdict(report: Report): void {
  const { verdict } = report;
  const needsOne = verdict === "BLOCK" || (verdict === "ACCEPT WITH CAVEATS" && !hasMark(report, "OUT-OF-SCOPE"));
  if (needsOne && countIssues(report, SEVERITIES) === 0)
    throw invalidReport("Issues Found", `${verdict} needs at least one issue`);
}

function assertConsistentVerdict(report: Report): void {
  const blocks = hasMark(report, "FAIL") || countIssues(report, ["Critical", "High"]) > 0;
  const defers = hasMark(report, "OUT-OF-SCOPE");
  const fits: Record<string, boolean> = {
    BLOCK: blocks,
    "ACCEPT WITH CAVEATS": !blocks && (defers || countIssues(report, ["Medium", "Low"]) > 0),
    APPROVE: !blocks && !defers,
  };
  if (fits[report.verdict] === false)
    throw invalidReport("Recommendation", `${report.verdict} does not follow from the criteria and the issues`);
}

function assertOnLadder({ verdict }: Report): void {
  if (!LADDER.some((rung) => rung === verdict))
    throw invalidReport("Recommendation", `"${verdict}" is not one of ${LADDER.join(" / ")}`);
}

function assertNoPlaceholder(text: string): void {
  const [found] = wordsIn(text.split("\n"), PLACEHOLDER);
  if (found) throw invalidReport("Placeholder scan", `the report holds "${found}"`);
}

function assertNoConfidence({ criteria, additional, issues, rationale }: Report): void {
  const sections = {
    "Acceptance Criteria": criteria.map(({ evidence }) => evidence),
    "Additional Testing": additional,
    "Issues Found": Object.values(issues).flat(),
    Recommendation: [rationale],
  };
  for (const [section, lines] of Object.entries(sections)) {
    const [found] = wordsIn(lines, CONFIDENCE);
    if (found) throw invalidReport(section, `"${found}" is an assertion, not evidence`);
  }
}

function wordsIn(lines: readonly string[], words: RegExp): string[] {
  return lines.flatMap((line) => outsideCode(line).match(words) ?? []);
}

function hasMark({ criteria }: Report, mark: string): boolean {
  return criteria.some((criterion) => criterion.mark === mark);
}

function countIssues({ issues }: Report, levels: readonly Severity[]): number {
  return levels.flatMap((level) => issues[level] ?? []).length;
}
