import { Refusal } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { LIMITS } from "../../base/limits.ts";
import { parseMarkdown } from "../../base/markdown/document.ts";
import { findSection, within } from "../../base/markdown/query.ts";
import { hasConflictMarkers, inlineText } from "../../base/markdown/write.ts";
import { isWithin } from "../../base/text.ts";
import type { FeatureDetails } from "../../generated/feature.ts";
import type { History } from "../../ledger/history.ts";
import { countVerdicts } from "../../verify/deciding/criterion.ts";
import { missingFrom } from "../files.ts";
import { type FeatureReceipt, indexPath } from "./paths.ts";

// `_verify/README.md`. Other tools append to it too, and no row is ever moved or dropped.

interface Index {
  /** Up to and including the table's header. */
  head: string[];
  rows: string[];
  tail: string[];
}

/** The index that a Feature's receipts give. A run that found other text there starts from that text. */
export function renderIndex(slug: string, receipts: readonly FeatureReceipt[]): string {
  return textOf(receipts.reduce(withRun, emptyIndex(slug)));
}

/** The same for a whole history, and for a `newest` run that may not be in it yet, without reading it all. */
export function indexOf(slug: string, history: History<FeatureDetails>, newest?: FeatureReceipt): string {
  return textOf(history.fold({ name: "index", start: () => emptyIndex(slug), step: withRun }, newest));
}

function withRun(before: Index, { details, short_revision: sha, criteria }: FeatureReceipt): Index {
  const found = details.index_before === undefined ? undefined : parseIndex(details.index_before);
  const index = found
    ? { ...found, rows: [...found.rows, ...missingFrom(found.rows, before.rows, reportCell)] }
    : before;
  // These are SpecScore's words for the counts, and stored indexes must rebuild with them.
  const { pass, fail, unmapped, error, deferred } = countVerdicts(criteria);
  const counts = `${pass} passed, ${fail} failed, ${unmapped} unmapped, ${error} errored${deferred ? `, ${deferred} deferred` : ""}`;
  index.rows.push(`| [${sha}.md](${sha}.md) | ${sha} | ${counts} |`);
  return index;
}

/** The index on disk with our missing rows appended, if all else that it adds is rows for other tools' reports. */
export function keepOtherRows(wanted: string, onDisk: string): string | undefined {
  // The usual case needs no parser: the file lacks the new row, and adds nothing.
  if (isWithin(onDisk, wanted)) return undefined;
  const [ours, found] = [parseIndex(wanted), parseIndex(onDisk)];
  if (!ours || !found || textOf({ ...found, rows: ours.rows }) !== wanted) return undefined;
  const others = missingFrom(ours.rows, found.rows);
  const missing = missingFrom(found.rows, ours.rows);
  const isEdit = (row: string): boolean => missing.some((own) => reportCell(own) === reportCell(row));
  if (others.length === 0 || others.some(isEdit) || !others.every((row) => /\]\(.+\.md\)/.test(reportCell(row))))
    return undefined;
  return textOf({ ...found, rows: [...found.rows, ...missing] });
}

/** The working tree's index, if there is one. One that cannot take a row is refused. */
export function readIndex(root: string, slug: string): string | undefined {
  const file = indexPath(slug);
  const text = readText(root, file, LIMITS.receiptBytes);
  if (text === undefined) return undefined;
  if (hasConflictMarkers(text)) {
    throw new Refusal("DAMAGED_INDEX", `${file} has merge conflict markers. Run "verdict rebuild", then verify again.`);
  }
  // Rows say nothing about whether a table is there, and there may be thousands.
  if (parseIndex(text.replace(/^\| \[\w+\.md\].*\n/gm, ""))) return text;
  const hint = 'Repair the table by hand, or delete the file and run "verdict rebuild"; then verify again.';
  throw new Refusal("DAMAGED_INDEX", `${file} has no table under "## Contents", so no row can be added. ${hint}`);
}

function parseIndex(text: string): Index | undefined {
  const document = parseMarkdown(text, "the index", { allowUnclosed: true });
  const contents = findSection(document, "Contents");
  const table = contents && within(contents, document.tables)[0];
  if (!table) return undefined;
  const { lines } = document;
  return {
    head: lines.slice(0, table.line + 1),
    rows: lines.slice(table.line + 1, table.end),
    tail: lines.slice(table.end),
  };
}

function emptyIndex(slug: string): Index {
  return {
    head: [
      `# Verify Reports — ${inlineText(slug)}`,
      "",
      "One row for each verification run. A report is named `<sha>.md`, after the abbreviated commit that it verified.",
      "",
      "## Contents",
      "",
      "| Report | Run revision | Verdict summary |",
      "|---|---|---|",
    ],
    rows: [],
    tail: [
      "",
      "## Open Questions",
      "",
      "None at this time.",
      "",
      "---",
      "*This document follows the https://specscore.md/index-specification*",
      "",
    ],
  };
}

function textOf({ head, rows, tail }: Index): string {
  return [...head, ...rows, ...tail].join("\n");
}

function reportCell(row: string): string {
  const [cell = ""] = row.replace(/^\s*\|/, "").split("|", 1);
  return cell.trim();
}
