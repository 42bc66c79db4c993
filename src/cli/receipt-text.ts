import { oneLine, shellQuote, truncate } from "../base/text.ts";
import { tally } from "../deciding/criterion.ts";
import { gateNamed } from "../gates/list.ts";
import type { Decision, Receipt } from "../generated/receipt.ts";
import { receiptPath } from "../ledger/paths.ts";
import { isVerdict } from "../ledger/receipt.ts";
import type { Project } from "../project/project.ts";
import type { Style, Terminal } from "./terminal.ts";

export const STYLES: Record<string, Style> = {
  pass: "green",
  current: "green",
  fail: "red",
  error: "red",
  blocked: "yellow",
  stale: "yellow",
  unmapped: "dim",
  deferred: "dim",
  never: "dim",
};

const DETAIL = " ".repeat(12);

/** A receipt as `verify` prints it: in its gate's own layout, if the gate has one. */
export async function receiptText(terminal: Terminal, receipt: Receipt, project: Project): Promise<string> {
  const gate = isVerdict(receipt) ? await gateNamed(receipt.gate).load() : undefined;
  const own = gate?.report?.(receipt);
  const closing = gate?.closing?.(receipt, project);
  const parts = [
    own === undefined ? usualText(terminal, receipt) : terminal.paint(own).trimEnd(),
    closing && terminal.paint(closing),
  ];
  return parts.filter(Boolean).join("\n");
}

function usualText(terminal: Terminal, receipt: Receipt): string {
  const { gate, subject, short_revision, snapshot, label, outcome, criteria, findings, unseen, usage } = receipt;
  const where = `${short_revision}${snapshot ? " with uncommitted work" : ""}`;
  const cost = usage.cost_usd ? `, about $${usage.cost_usd.toFixed(4)}` : "";
  return [
    `${terminal.paint(`${gate} ${subject}`, "bold")} at ${where}: ${terminal.paint(label, STYLES[outcome])} (${tally(criteria)})`,
    ...criteria.flatMap((decision) => decisionLines(terminal, receipt, decision)),
    ...findings.map(
      ({ severity, summary, location }) =>
        `  ${terminal.paint(severity, "yellow")}: ${terminal.paint(oneLine(location ? `${summary} (${location})` : summary))}`,
    ),
    ...unseen.map((note) => `  ${terminal.paint("unseen", "yellow")}: ${terminal.paint(oneLine(note))}`),
    ...(usage.judge_calls ? [`Judge calls: ${usage.judge_calls}${cost}`] : []),
    terminal.paint(`Receipt: ${receiptPath(receipt)}`, "dim"),
  ].join("\n");
}

/** A failure gives the reason, the place, and a command that reruns it. */
function decisionLines(terminal: Terminal, { gate, subject }: Receipt, decision: Decision): string[] {
  const { id, verdict, by, justification, evidence, location, rerun } = decision;
  const decider = by === "none" ? "" : terminal.paint(`  (${by})`, "dim");
  const headline = `  ${terminal.paint(verdict.padEnd(8), STYLES[verdict])}  ${terminal.paint(id)}${decider}`;
  const lost = evidence.filter(({ resolved }) => resolved === false).map(({ ref }) => `cited, but not found: ${ref}`);
  const places = new Set([
    ...evidence.flatMap((item) => item.location ?? []).slice(0, 3),
    ...(location ? [location] : []),
  ]);
  const reasons = [
    truncate(justification, 1_000),
    ...(places.size > 0 ? [`at ${[...places].join(", ")}`] : []),
    `rerun: ${rerun ?? `verdict verify ${gate} ${shellQuote(subject)}`}`,
  ];
  const details = verdict === "fail" || verdict === "error" ? [...reasons, ...lost] : lost;
  return [headline, ...details.map((line) => DETAIL + terminal.paint(line))];
}
