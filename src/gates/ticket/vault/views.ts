import { inlineText } from "../../../base/markdown/write.ts";
import type { Decision, Finding } from "../../../generated/receipt.ts";
import type { PastVerdict, RuleNote, VerdictFile } from "../../../generated/ticket.ts";
import type { View } from "../../../ledger/projector.ts";
import { operatorNote } from "../operator.ts";
import { proofWord } from "../proof.ts";
import { KINDS, ruleNotesOf, type StageName } from "../stages/status.ts";
import { reachesVault, type TicketReceipt, VERDICT_FILES, verdictIn, verdictPath, verdictsOf } from "./history.ts";

// Renders a ticket's three files in vault/agents/reviewer/. Stored receipts must rebuild them byte for byte.

const REVIEWER = "verdict";
const STAGES = { spec: "spec-compliance", craft: "craft-quality" };

/** The combined file and the two stage files. A stage that was skipped has no file. */
export function vaultViews(receipts: readonly TicketReceipt[]): View[] {
  const latest = receipts.findLast(reachesVault);
  if (!latest) return [];
  return (Object.keys(VERDICT_FILES) as VerdictFile[]).map((file) => {
    const path = verdictPath(latest.subject, file);
    const verdict = verdictIn(latest, file);
    if (!verdict) return { path, content: null };
    const blocks = file === "combined" ? combinedFile(latest, verdict) : stageFile(latest, file, verdict);
    const history = verdictsOf(receipts, file).slice(0, -1).map(historyLine);
    if (history.length > 0) blocks.push("## History", history.join("\n"));
    return { path, content: `${blocks.join("\n\n")}\n` };
  });
}

function combinedFile(receipt: TicketReceipt, verdict: PastVerdict): string[] {
  const { subject, criteria, findings, details } = receipt;
  const { title, assessment, proof } = details;
  const stageLine = (name: string, stage: StageName): string => {
    const { status } = assessment[stage];
    return `- ${name}: ${status}${status === "skipped" ? "" : ` — see \`${subject}${VERDICT_FILES[stage]}.md\``}`;
  };
  const checklist = criteria.map(({ text, verdict: decided, justification }) =>
    decided === "pass"
      ? `- [x] ${escapeText(text)} — met: ${escapeText(justification)}`
      : `- [ ] ${escapeText(text)} — unmet: ${escapeText(justification)}`,
  );
  const proofLines = (["test_output", "lint_output"] as const).map(
    (name) => `- \`${name}\`: ${proof[name].log ?? "n/a"} — ${proofWord(proof[name])}`,
  );

  return [
    `# Reviewer Verdict — ${subject}`,
    [
      `**Status:** ${verdict.status}`,
      `**Reviewer:** ${REVIEWER}`,
      `**Timestamp:** ${verdict.timestamp}`,
      `**Ticket:** ${escapeText(title)}`,
    ].join("\n"),
    `## Summary\n\n${escapeText(`${verdict.summary} ${operatorNote(receipt)}`.trim())}`,
    `## Findings\n\n${findingLines(findings)}`,
    `## Exit criteria checklist\n\n${checklist.join("\n")}`,
    `## Automated proof-of-work\n\n${proofLines.join("\n")}`,
    `## Rule adherence\n\n${ruleLines(ruleNotesOf(assessment))}`,
    "## Stage verdicts (gigo extension)",
    `${stageLine("Spec compliance", "spec")}\n${stageLine("Craft quality", "craft")}`,
  ];
}

function stageFile(receipt: TicketReceipt, stage: StageName, { status, timestamp, summary }: PastVerdict): string[] {
  const { subject, criteria, details } = receipt;
  const findings = receipt.findings.filter(({ kind = "" }) => KINDS[stage].includes(kind));
  const frontMatter = {
    type: "reviewer-verdict",
    // YAML would read an id such as 007 as a number.
    ticket: /^[a-z]+-/i.test(subject) ? subject : JSON.stringify(subject),
    stage: STAGES[stage],
    status,
    reviewer: REVIEWER,
    timestamp,
    findings_count: findings.length,
  };
  return [
    ["---", ...Object.entries(frontMatter).map(([key, value]) => `${key}: ${value}`), "---"].join("\n"),
    `# Stage Verdict: ${subject} — ${STAGES[stage]}`,
    `## Summary\n${escapeText(summary)}`,
    `## Findings\n${findingLines(findings)}`,
    `## Exit-Criteria Checklist\n${criteria.map(stageChecklistLine).join("\n")}`,
    `## Rule-Adherence Notes\n${ruleLines(details.assessment[stage].rules)}`,
  ];
}

function stageChecklistLine({ text, verdict }: Decision): string {
  const [box, word] = verdict === "pass" ? ["x", "met"] : verdict === "fail" ? ["!", "not-met"] : [" ", "n/a"];
  return `- [${box}] ${escapeText(text)}: ${word}`;
}

function findingLines(findings: readonly Finding[]): string {
  const lines = findings.map(({ summary, location, severity, confidence, route = "accept" }) => {
    const rating = [severity, ...(confidence === undefined ? [] : [`confidence ${confidence}`]), route].join(", ");
    // A leading box would pass for a line of the checklist.
    return `- ${escapeText(location ? `${location} — ${summary}` : summary).replace(/^\[/, "\\[")} (${rating})`;
  });
  return lines.join("\n") || "No findings.";
}

function ruleLines(notes: readonly RuleNote[]): string {
  if (notes.length === 0) return "No governance rules to check against.";
  const words = { respected: "respected", violation: "**violation**", unchecked: "not checked" };
  const lines = notes.map(
    ({ number, name, state, evidence }) =>
      `- Rule ${number} (${escapeText(name)}): ${words[state]} — ${escapeText(evidence) || "no reviewer gave evidence"}`,
  );
  return `Against \`vault/_governance/PROJECT_RULES.md\`:\n\n${lines.join("\n")}`;
}

function historyLine({ timestamp, status, summary }: PastVerdict): string {
  return `- ${escapeText(`${timestamp}: ${status}. ${summary}`)}`;
}

/** Mission-control reads these files with patterns that we cannot see, so even an unbolded status label is broken up. */
function escapeText(text: string): string {
  return inlineText(text).replace(
    /(?<=(?:status|quality|compliance)\W{0,6}):(?=\W{0,8}(?:auto-)?(?:approved|escalate))/gi,
    "&#58;",
  );
}
