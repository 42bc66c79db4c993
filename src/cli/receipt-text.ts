import { suggestCommand, verifyCommand } from "../api/hints.ts";
import { describeOutcome, describeRun, describeVerdict } from "../api/totals.ts";
import { oneLine, plural, truncate } from "../base/text.ts";
import { gateNamed } from "../gates/list.ts";
import type { Decision, Proof, Receipt } from "../generated/receipt.ts";
import { acceptedSince } from "../ledger/acceptances.ts";
import { isDoneAnswer } from "../ledger/done.ts";
import { DONE_GATE, receiptPath } from "../ledger/paths.ts";
import { isVerdict } from "../ledger/receipt.ts";
import type { Project } from "../repo/project.ts";
import { bindingComment } from "../specs/bindings/comment.ts";
import { isOpen } from "../verify/deciding/criterion.ts";
import { answerLines, reviewLines, summariseAnswer } from "./done-receipt-text.ts";
import type { Style, Terminal } from "./terminal.ts";

export const STYLES: Record<string, Style> = {
  pass: "green",
  current: "green",
  fail: "red",
  error: "red",
  blocked: "yellow",
  stale: "yellow",
  partial: "yellow",
  open: "dim",
  unmapped: "dim",
  deferred: "dim",
  never: "dim",
};

const MOST_PASSES = 12;
const MOST_UNBOUND = 3;
const DETAIL_INDENT = " ".repeat(12);

/** A receipt as `verify` prints it: in its gate's own layout, if the gate has one. */
export async function receiptText(terminal: Terminal, receipt: Receipt, project: Project): Promise<string> {
  const review = reviewLines(receipt, acceptedSince(project.ledger, receipt)).map((line) => terminal.paint(line));
  if (receipt.gate === DONE_GATE) return doneText(terminal, receipt, review);
  const gate = isVerdict(receipt) ? await gateNamed(receipt.gate).load() : undefined;
  const gateLayout = gate?.report?.(receipt);
  const closing = gate?.closing?.(receipt, project);
  const parts = [
    gateLayout === undefined ? defaultLayout(terminal, receipt) : terminal.paint(gateLayout).trimEnd(),
    ...(gateLayout === undefined ? [] : proofSection(terminal, receipt)),
    ...review,
    closing && terminal.paint(closing),
  ];
  return parts.filter(Boolean).join("\n");
}

/** An answer of `done`, or a person's decision on review items. */
function doneText(terminal: Terminal, receipt: Receipt, review: readonly string[]): string {
  return [
    headline(terminal, receipt),
    ...(isDoneAnswer(receipt) ? answerLines(receipt).map((line) => terminal.paint(line)) : []),
    ...review,
    terminal.paint(`Receipt: ${receiptPath(receipt)}`, "dim"),
  ].join("\n");
}

function headline(terminal: Terminal, receipt: Receipt): string {
  const { gate, subject, short_revision, snapshot } = receipt;
  const where = `${short_revision}${snapshot ? " with uncommitted work" : ""}`;
  return `${terminal.paint(`${gate} ${subject}`, "bold")} at ${where}: ${paintOutcome(terminal, receipt)} (${terminal.paint(summarise(receipt))})`;
}

export function paintOutcome(terminal: Terminal, receipt: Receipt): string {
  const word = describeOutcome(receipt);
  return terminal.paint(word, STYLES[word] ?? STYLES[receipt.outcome]);
}

/** What a receipt found, in a few words. */
export function summarise(receipt: Receipt): string {
  const { gate, review = [], attestation, criteria } = receipt;
  if (gate !== DONE_GATE) return describeRun(criteria);
  return isDoneAnswer(receipt)
    ? summariseAnswer(receipt)
    : `${plural(review.length, "review item")}, by ${attestation?.by}`;
}

/** A gate's own layout has no place for proofs, so they follow it. */
function proofSection(terminal: Terminal, { criteria }: Receipt): string[] {
  const lines = criteria.flatMap(({ id, proof }) =>
    proof ? [id, ...proofLines(proof).map((line) => `  ${line}`)] : [],
  );
  return lines.length > 0
    ? [`Proof: ${countProofs(criteria)}`, ...lines.map((line) => `  ${terminal.paint(line)}`)]
    : [];
}

function defaultLayout(terminal: Terminal, receipt: Receipt): string {
  const { criteria, findings, unseen, usage } = receipt;
  const proofs = countProofs(criteria);
  const cost = usage.cost_usd ? `, about $${usage.cost_usd.toFixed(4)}` : "";
  return [
    headline(terminal, receipt),
    ...criteriaLines(terminal, receipt),
    ...findings.map(
      ({ severity, summary, location }) =>
        `  ${terminal.paint(severity, "yellow")}: ${terminal.paint(oneLine(location ? `${summary} (${location})` : summary))}`,
    ),
    ...unseen.map((note) => `  ${terminal.note(note)}`),
    ...(proofs ? [`Proof: ${proofs}`] : []),
    ...(usage.judge_calls ? [`Judge calls: ${usage.judge_calls}${cost}`] : []),
    terminal.paint(`Receipt: ${receiptPath(receipt)}`, "dim"),
  ].join("\n");
}

/** A long run of passes or of unbound criteria takes one line, and a reason that several share is given once. */
function criteriaLines(terminal: Terminal, receipt: Receipt): string[] {
  const criteria = receipt.criteria.filter(({ cause }) => cause !== "not-asked");
  const passed = criteria.filter(
    ({ verdict, by, proof }) => verdict === "pass" && by === "check" && proof?.grade !== "unproven",
  );
  const unbound = criteria.filter(
    (decision) =>
      isOpen(decision) &&
      decision.verdict === "error" &&
      (decision.cause !== "unbound" || decision.evidence.length === 0),
  );
  const folded = new Set(
    [passed.length > MOST_PASSES ? passed : [], unbound.length > MOST_UNBOUND ? unbound : []].flat(),
  );
  const reasons = new Set<string>();
  const lines = criteria.flatMap((decision) => {
    if (folded.has(decision)) return [];
    const [first = "", ...details] = decisionLines(terminal, receipt, decision);
    const isRepeated = decision.verdict !== "pass" && decision.by === "check" && reasons.has(decision.justification);
    reasons.add(decision.justification);
    return isRepeated ? [`${first}  ${terminal.paint("as above", "dim")}`] : [first, ...details];
  });
  const summary = (word: string, style: Style | undefined, text: string): string =>
    `  ${terminal.paint(word.padEnd(8), style)}  ${terminal.paint(text)}`;
  const suggest = suggestCommand(receipt);
  return [
    ...(passed.length > MOST_PASSES ? [summary("pass", STYLES.pass, `${passed.length} criteria  (check)`)] : []),
    ...lines,
    ...(unbound.length > MOST_UNBOUND
      ? [summary("open", STYLES.open, `${unbound.length} criteria have no test. Pick some: ${suggest}`)]
      : []),
  ];
}

/** A failure gives the reason, the place, and a command that reruns it. */
function decisionLines(terminal: Terminal, receipt: Receipt, decision: Decision): string[] {
  const { id, verdict, by, justification, evidence, location, rerun, proof } = decision;
  const word = describeVerdict(decision);
  const decider = by === "none" ? "" : terminal.paint(`  (${by})`, "dim");
  const first = `  ${terminal.paint(word.padEnd(8), STYLES[word] ?? STYLES[verdict])}  ${terminal.paint(id)}${decider}`;
  const notFound = evidence
    .filter(({ resolved }) => resolved === false)
    .map(({ ref }) => `cited, but not found: ${ref}`);
  const places = new Set([
    ...evidence.flatMap((item) => item.location ?? []).slice(0, 3),
    ...(location ? [location] : []),
  ]);
  const reasons = [
    truncate(justification, 1_000),
    ...(decision.cause === "unbound" ? [`or put this above its test: ${bindingComment(id)}`] : []),
    ...(places.size > 0 ? [`at ${[...places].join(", ")}`] : []),
    `rerun: ${rerun ?? verifyCommand(receipt)}`,
  ];
  const notes = word === "waived" ? [justification] : proof ? proofLines(proof) : [];
  const details = verdict === "fail" || verdict === "error" ? [...reasons, ...notFound] : [...notes, ...notFound];
  return [first, ...details.map((line) => DETAIL_INDENT + terminal.paint(line))];
}

/** "3 proven, 1 unproven"; empty when nothing was graded. */
function countProofs(criteria: readonly Decision[]): string {
  return (["proven", "unproven", "hollow"] as const)
    .map((grade) => [criteria.filter(({ proof }) => proof?.grade === grade).length, grade])
    .filter(([count]) => count !== 0)
    .map((pair) => pair.join(" "))
    .join(", ");
}

/** The grade with its reason and, for a proven test, the edit and the assertion that caught it. */
export function proofLines({ grade, summary, test, edit, failure }: Proof): string[] {
  if (!edit || !failure) return [`${grade}: ${summary}`, ...(test ? [`test: ${test}`] : [])];
  const withPlace = (text: string, location?: string): string => (location ? `${text} (${location})` : text);
  return [
    withPlace(`${grade}: the test failed, as it should, ${edit.description}`, edit.location),
    withPlace(`assertion: ${failure.message}`, failure.location ?? test),
  ];
}
