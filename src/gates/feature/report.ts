import { truncate } from "../../base/text.ts";
import type { FeatureDetails } from "../../generated/feature.ts";
import type { Decision, Evidence } from "../../generated/receipt.ts";
import { receiptPath } from "../../ledger/paths.ts";
import type { ReceiptOf } from "../../ledger/receipt.ts";
import { inlineCode, inlineText, yamlString } from "../../markdown/write.ts";

export type FeatureReceipt = ReceiptOf<FeatureDetails>;

const LONGEST_JUSTIFICATION = 400;
const DECIDERS: Record<Decision["by"], string | undefined> = {
  check: "a check",
  judge: "the judge",
  carried: "the judge, in an earlier run; nothing that it rested on has changed",
  person: "a person",
  none: undefined,
};

/** `_verify/<sha>.md`: the YAML block that other tools read, then a section for each AC. */
export function renderReport(receipt: FeatureReceipt): string {
  const notes = [...receipt.findings.map(({ summary }) => summary), ...receipt.unseen];
  const blocks = [
    summaryBlock(receipt),
    ...receipt.criteria.map((decision) => section(decision, receipt.details)),
    ...(notes.length > 0 ? [`## Notes\n\n${bullets(notes.map(inlineText))}`] : []),
    `---\nBuilt from ${inlineCode(receiptPath(receipt))}.`,
  ];
  return `${blocks.join("\n\n")}\n`;
}

function summaryBlock({ subject, short_revision, criteria }: FeatureReceipt): string {
  const verdicts = criteria.flatMap(({ id, verdict, justification }) => [
    `  - ac: ${scalar(id)}`,
    `    verdict: ${verdict}`,
    `    justification: ${yamlString(truncate(justification, LONGEST_JUSTIFICATION))}`,
  ]);
  return [
    "```yaml",
    `feature: ${scalar(subject)}`,
    `revision: ${scalar(short_revision)}`,
    "verdicts:",
    ...verdicts,
    "```",
  ].join("\n");
}

/** Bare where YAML reads it back as the same string. A sha such as 0012345 or 1234e56 would become a number. */
function scalar(text: string): string {
  const isOtherType = /^(?:[\d._]+(?:e[+-]?\d+)?|0[xob]\w+|[\d-]+|true|false|null|yes|no|on|off|y|n)$/i.test(text);
  return /^\w[\w./#:-]*\w$/.test(text) && !isOtherType ? text : yamlString(text);
}

function section({ id, verdict, by, justification, commits, evidence }: Decision, { claims }: FeatureDetails): string {
  const commitLines = commits.map((sha) => {
    const claim = claims.find((candidate) => candidate.sha === sha);
    const subject = claim?.message.split("\n", 1)[0] ?? "";
    return `${claim?.repo ? `${inlineText(claim.repo)}@` : ""}${sha} — ${inlineText(subject)}`;
  });
  return [
    `## AC: ${id.slice(id.indexOf("#ac:") + 4)}`,
    `**Verdict:** ${verdict}`,
    `**Justification:** ${inlineText(justification)}`,
    ...(DECIDERS[by] ? [`**Decided by:** ${DECIDERS[by]}`] : []),
    commits.length > 0 ? `**Commits:**\n${bullets(commitLines)}` : "**Commits:** No commits reference this AC.",
    evidence.length > 0 ? `**Evidence:**\n${bullets(evidence.map(evidenceLine))}` : "**Evidence:** None.",
  ].join("\n\n");
}

function evidenceLine({ kind, ref, location, resolved }: Evidence): string {
  if (kind === "citation") return `${inlineText(ref)}${resolved ? "" : " (not found at this revision)"}`;
  if (kind === "test") return `test ${inlineCode(ref)}${location ? ` at ${inlineText(location)}` : ""}`;
  return `${kind}: ${inlineCode(ref)}`;
}

function bullets(lines: readonly string[]): string {
  return lines.map((line) => `- ${line}`).join("\n");
}
