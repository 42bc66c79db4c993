import { type Shown, show } from "../../api/browse.ts";
import { openProject } from "../../api/open.ts";
import type { Evidence } from "../../generated/receipt.ts";
import { EXIT, type Invocation } from "../command.ts";
import { proofLines, receiptText } from "../receipt-text.ts";
import type { Terminal } from "../terminal.ts";

const TAIL_LINES = 20;

export async function run({ words, flags, values, call, terminal }: Invocation): Promise<number> {
  const shown = await show({ ...call, subjects: words, id: values.id });
  const { receipt, freshness } = shown;
  const heading = terminal.paint(`Run ${receipt.id}, finished ${receipt.finished_at}, ${freshness}`, "dim");
  const report = await receiptText(terminal, receipt, await openProject(call));
  terminal.print([`${heading}\n${report}`, ...evidenceBlocks(terminal, shown, flags.full === true)].join("\n\n"));
  terminal.json(shown);
  return EXIT.passed;
}

function evidenceBlocks(terminal: Terminal, { receipt, evidence: texts }: Shown, isFull: boolean): string[] {
  const printed = new Set<string>();
  const itemLines = ({ kind, ref, resolved }: Evidence): string[] => {
    const title = `  ${terminal.paint(`${kind}: ${ref}${resolved === false ? " (not found)" : ""}`, "dim")}`;
    const text = printed.has(ref) || (kind === "prompt" && !isFull) ? undefined : texts[ref];
    printed.add(ref);
    const lines = text?.trimEnd().split("\n") ?? [];
    const kept =
      isFull || lines.length <= TAIL_LINES ? lines : ["… (--full prints it all)", ...lines.slice(-TAIL_LINES)];
    return [title, ...kept.map((line) => `    | ${terminal.paint(line)}`)];
  };
  const blocks = receipt.criteria
    .filter(({ verdict }) => verdict !== "unmapped" && verdict !== "deferred")
    .map(({ id, justification, evidence, proof }) => [
      terminal.paint(id, "bold"),
      `  ${terminal.paint(justification)}`,
      ...(proof ? proofLines(proof) : []).map((line) => `  ${terminal.paint(line)}`),
      ...evidence.flatMap(itemLines),
    ]);
  const others = receipt.evidence.filter((ref) => !printed.has(ref));
  const otherLines = others.flatMap((ref) =>
    isFull ? itemLines({ kind: "file", ref }) : [`  ${terminal.paint(ref, "dim")}`],
  );
  if (others.length > 0) blocks.push([terminal.paint("Other evidence", "bold"), ...otherLines]);
  return blocks.map((lines) => lines.join("\n"));
}
