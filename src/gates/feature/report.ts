import { remember } from "../../base/collections.ts";
import { inlineCode, inlineText, yamlString } from "../../base/markdown/write.ts";
import { truncate } from "../../base/text.ts";
import type { FeatureDetails } from "../../generated/feature.ts";
import type { Decision, Evidence } from "../../generated/receipt.ts";
import type { History } from "../../ledger/history.ts";
import { receiptPath } from "../../ledger/paths.ts";
import type { View } from "../../ledger/projector.ts";
import { indexOf, keepOtherRows, renderIndex } from "./index-file.ts";
import { type FeatureReceipt, indexPath, reportPath } from "./paths.ts";

const LONGEST_JUSTIFICATION = 400;
const DECIDERS: Record<Decision["by"], string | undefined> = {
  check: "a check",
  judge: "the judge",
  carried: "the judge, in an earlier run; nothing that it rested on has changed",
  person: "a person",
  none: undefined,
};

/**
 * `_verify/<sha>.md`: the YAML block that other tools read, then a section for each AC. A replay renders thousands,
 * so the text is appended to and never joined from lists.
 */
export function renderReport(receipt: FeatureReceipt): string {
  const notes = [...receipt.findings.map(({ summary }) => summary), ...receipt.unseen];
  const commitLines = new Map<string, string>();
  const commitLine = (sha: string): string => remember(commitLines, sha, () => describeCommit(sha, receipt.details));
  let text = summaryBlock(receipt);
  for (const decision of receipt.criteria) text += `\n\n${section(decision, commitLine)}`;
  if (notes.length > 0) text += `\n\n## Notes\n${bullets(notes, inlineText)}`;
  return `${text}\n\n---\nBuilt from ${inlineCode(receiptPath(receipt))}.\n`;
}

function summaryBlock({ subject, short_revision, criteria }: FeatureReceipt): string {
  let text = `feature: ${scalar(subject)}\nrevision: ${scalar(short_revision)}\nverdicts:`;
  // SpecScore has no word for a waived criterion.
  for (const { id, verdict, justification } of criteria) {
    const reason = yamlString(truncate(justification, LONGEST_JUSTIFICATION));
    text += `\n  - ac: ${scalar(id)}\n    verdict: ${verdict === "deferred" ? "unmapped" : verdict}\n    justification: ${reason}`;
  }
  return `\`\`\`yaml\n${text}\n\`\`\``;
}

/** Bare where YAML reads it back as the same string. A sha such as 0012345 or 1234e56 would become a number. */
function scalar(text: string): string {
  const isOtherType = /^(?:[\d._]+(?:e[+-]?\d+)?|0[xob]\w+|[\d-]+|true|false|null|yes|no|on|off|y|n)$/i.test(text);
  return /^\w[\w./#:-]*\w$/.test(text) && !isOtherType ? text : yamlString(text);
}

function section(
  { id, verdict, by, justification, commits, evidence }: Decision,
  commitLine: (sha: string) => string,
): string {
  let text = `## AC: ${id.slice(id.indexOf("#ac:") + 4)}`;
  text += `\n\n**Verdict:** ${verdict}\n\n**Justification:** ${inlineText(justification)}`;
  if (DECIDERS[by]) text += `\n\n**Decided by:** ${DECIDERS[by]}`;
  text += `\n\n**Commits:**${bullets(commits, commitLine) || " No commits reference this AC."}`;
  return `${text}\n\n**Evidence:**${bullets(evidence, evidenceLine) || " None."}`;
}

function describeCommit(sha: string, { claims }: FeatureDetails): string {
  const claim = claims.find((candidate) => candidate.sha === sha);
  const subject = claim?.message.split("\n", 1)[0] ?? "";
  return `${claim?.repo ? `${inlineText(claim.repo)}@` : ""}${sha} — ${inlineText(subject)}`;
}

function evidenceLine({ kind, ref, location, resolved }: Evidence): string {
  if (kind === "citation") return `${inlineText(ref)}${resolved ? "" : " (not found at this revision)"}`;
  if (kind === "test") return `test ${inlineCode(ref)}${location ? ` at ${inlineText(location)}` : ""}`;
  return `${kind}: ${inlineCode(ref)}`;
}

/** Each bullet starts with its line end. */
function bullets<T>(items: readonly T[], lineOf: (item: T) => string): string {
  let text = "";
  for (const item of items) text += `\n- ${lineOf(item)}`;
  return text;
}

/** A report for each commit, from its last receipt, and the index of all runs. */
export function views(receipts: readonly FeatureReceipt[]): View[] {
  const slug = receipts[0]?.subject ?? "";
  const lastOnCommit = new Map(receipts.map((receipt) => [receipt.short_revision, receipt]));
  return [...[...lastOnCommit.values()].map(reportView), indexView(slug, renderIndex(slug, receipts))];
}

export function newestViews(receipt: FeatureReceipt, history: History<FeatureDetails>): View[] {
  return [reportView(receipt), indexView(receipt.subject, indexOf(receipt.subject, history, receipt))];
}

function reportView(receipt: FeatureReceipt): View {
  return {
    path: reportPath(receipt.subject, receipt.short_revision),
    // Many are asked only for their path.
    get content(): string {
      return renderReport(receipt);
    },
  };
}

function indexView(slug: string, index: string): View {
  return { path: indexPath(slug), content: index, keep: (onDisk) => keepOtherRows(index, onDisk) };
}
