import { isDeepStrictEqual } from "node:util";
import { orRefusal } from "../../../base/errors.ts";
import { readText } from "../../../base/files.ts";
import { LIMITS } from "../../../base/limits.ts";
import { parseMarkdown } from "../../../base/markdown/document.ts";
import { fieldsOf, findSection, within } from "../../../base/markdown/query.ts";
import { oneLine, truncate } from "../../../base/text.ts";
import type { PastVerdict, TicketDetails, VerdictFile } from "../../../generated/ticket.ts";
import type { ReceiptOf } from "../../../ledger/receipt.ts";
import type { Run } from "../../../verify/gate.ts";
import { waitsForOperator } from "../operator.ts";

export type TicketReceipt = ReceiptOf<TicketDetails>;

export const VERDICT_FILES = { combined: "", spec: "-spec-compliance", craft: "-craft-quality" };
const ENTRY = /^(\d{4}-\d\d-\d\d\S*|undated): ([\w-]+)\.(?: (.*))?$/;
const SUMMARY_CHARACTERS = 500;

export function verdictPath(id: string, file: VerdictFile): string {
  return `vault/agents/reviewer/${id}${VERDICT_FILES[file]}.md`;
}

/** A run that was cut short leaves the vault as it is, unless it withdraws an approval. */
export function reachesVault(receipt: TicketReceipt): boolean {
  return receipt.details.vault === "active" && (hasStatus(receipt) || receipt.details.withdrawn === true);
}

/** Whether the stages came to a verdict on the code. */
export function hasStatus(receipt: TicketReceipt): boolean {
  return receipt.outcome !== "blocked" || receipt.label === "escalate" || waitsForOperator(receipt);
}

/** Whether the vault holds an approval of ours for other source, criteria or settings than this run's. */
export function approvesOtherContent(run: Pick<Run<TicketDetails>, "earlier" | "same">): boolean {
  const last = run.earlier().findLast(reachesVault);
  return last?.label.startsWith("approved") === true && !isDeepStrictEqual(last.inputs, run.same()?.inputs);
}

/** What a run says in one file; undefined if it was blocked, or skipped that stage. */
export function verdictIn(receipt: TicketReceipt, file: VerdictFile): PastVerdict | undefined {
  const { label, finished_at, details } = receipt;
  const { status, summary } = file === "combined" ? { ...details.assessment, status: label } : details.assessment[file];
  return !hasStatus(receipt) || status === "skipped"
    ? undefined
    : { file, status, summary, timestamp: finished_at.replace(/\.\d+Z$/, "Z") };
}

/** Every verdict that a file has held, oldest first. The last receipt's own comes last, if it has one. */
export function verdictsOf(receipts: readonly TicketReceipt[], file: VerdictFile): PastVerdict[] {
  const verdicts: PastVerdict[] = [];
  for (const receipt of receipts.filter(reachesVault)) {
    // Two merged branches may each have inherited the same verdict.
    const inherited = receipt.details.inherited.filter((past) => past.file === file && !isAmong(verdicts, past));
    verdicts.push(...inherited, ...[verdictIn(receipt, file) ?? []].flat());
  }
  return verdicts;
}

/** The verdicts in the files on disk that the receipts do not give: another tool's, or a person's. */
export async function inheritedVerdicts(
  root: string,
  id: string,
  earlier: readonly TicketReceipt[],
): Promise<PastVerdict[]> {
  const inherited: PastVerdict[] = [];
  for (const file of Object.keys(VERDICT_FILES) as VerdictFile[]) {
    // A file that cannot be read must not cost the run its receipt. Writing it fails too, and is reported then.
    const text = await orRefusal(() => readText(root, verdictPath(id, file), LIMITS.receiptBytes));
    const known = verdictsOf(earlier, file);
    if (typeof text === "string") inherited.push(...parseVerdicts(text, file).filter((past) => !isAmong(known, past)));
  }
  return inherited;
}

/** A file's History, then its own verdict. Front matter is read line by line, since gigo's is not valid YAML. */
export function parseVerdicts(text: string, file: VerdictFile): PastVerdict[] {
  const document = parseMarkdown(text, file, { allowUnclosed: true });
  const header = (key: string): string | undefined =>
    new RegExp(`^${key} *:[ "']*([^"'\n]+)`, "im").exec(document.frontMatter ?? "")?.[1]?.trim() ??
    fieldsOf(document).find((field) => field.key === key)?.value;
  const entry = (timestamp = "", status = "unknown", summary = ""): PastVerdict => ({
    file,
    timestamp: oneLine(timestamp) || "undated",
    status: oneLine(status).toLowerCase(),
    summary: truncate(oneLine(summary), SUMMARY_CHARACTERS),
  });
  const history = within(findSection(document, "History"), [...document.items, ...document.paragraphs])
    .sort((a, b) => a.line - b.line)
    .map(({ text: line }) => {
      const [, timestamp, status, summary] = ENTRY.exec(oneLine(line)) ?? [];
      return entry(timestamp, status, status ? summary : line);
    });
  const status = header("status");
  const summary = within(findSection(document, "Summary"), document.paragraphs)[0]?.text;
  return status ? [...history, entry(header("timestamp"), status, summary)] : history;
}

/** Writing escapes some marks, so only letters and digits are compared; words too, where there is no date. */
function isAmong(verdicts: readonly PastVerdict[], verdict: PastVerdict): boolean {
  const key = ({ timestamp, status, summary }: PastVerdict): string =>
    `${timestamp}${status}${timestamp === "undated" ? summary : ""}`.replace(/&lt;|&#58;|[^\p{L}\p{N}]/gu, "");
  return verdicts.some((other) => key(other) === key(verdict));
}
