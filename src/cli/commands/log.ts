import { log, mapLog } from "../../api/browse.ts";
import { describeVerdict } from "../../api/totals.ts";
import { truncate } from "../../base/text.ts";
import type { Decision, Receipt } from "../../generated/receipt.ts";
import { EXIT, type Invocation } from "../command.ts";
import { releaseMemory } from "../memory.ts";
import { paintOutcome, STYLES, summarise } from "../receipt-text.ts";
import { table } from "../table.ts";
import type { Terminal } from "../terminal.ts";

const ROOMY_BYTES = 90 * 1024 * 1024;

export async function run({ words, call, terminal }: Invocation): Promise<number> {
  const options = { ...call, subjects: words };
  const whole = terminal.isJson ? await log(options) : undefined;
  const { receipts: rows, damaged } = whole
    ? { receipts: [], damaged: whole.damaged }
    : await mapLog(
        options,
        (receipt, decision) => (decision ? criterionRow(terminal, receipt, decision) : row(terminal, receipt)),
        limitMemory,
      );
  terminal.print(rows.length > 0 ? table(rows) : 'No receipts yet. "verdict verify <subject>" makes the first.');
  for (const { path, message } of damaged) terminal.log(`Warning: ${path} ${message}.`);
  terminal.json(whole);
  return EXIT.passed;
}

/** Checking thousands of receipts makes garbage fast, and V8 answers that by growing the heap. */
async function limitMemory(): Promise<void> {
  if (process.memoryUsage.rss() > ROOMY_BYTES) await releaseMemory();
}

function row(terminal: Terminal, receipt: Receipt): string[] {
  const { finished_at, id, gate, subject, short_revision, review, attestation } = receipt;
  return [
    finished_at.replace(/\.\d+Z$/, "Z"),
    terminal.paint(id, "dim"),
    terminal.paint(`${gate} ${subject}`),
    short_revision,
    paintOutcome(terminal, receipt),
    terminal.paint(
      attestation && !(attestation.standalone && review)
        ? `${attestation.waiver ?? attestation.decision}: ${attestation.criterion?.id ?? subject}, by ${attestation.by}`
        : summarise(receipt),
    ),
  ];
}

function criterionRow(terminal: Terminal, receipt: Receipt, decision: Decision): string[] {
  const { id, justification } = decision;
  const verdict = describeVerdict(decision);
  const [time = "", receiptId = "", , revision = ""] = row(terminal, receipt);
  const reason = terminal.paint(truncate(justification, 80));
  return [time, receiptId, revision, terminal.paint(verdict, STYLES[verdict]), terminal.paint(id), reason];
}
