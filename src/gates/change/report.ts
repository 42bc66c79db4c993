import { listSome, oneLine, plural, shellQuote, truncate } from "../../base/text.ts";
import type { ChangeDetails, ChangeFile, SweepCheck } from "../../generated/change.ts";
import type { Decision, Finding } from "../../generated/receipt.ts";
import { receiptPath } from "../../ledger/paths.ts";
import { isTestOnly } from "../../toolchains/source/paths.ts";
import { numberOfGoal } from "./goals.ts";
import { blockersIn, type ChangeReceipt, goalVerdict, signOffOf } from "./ladder.ts";
import { MARKER } from "./spec.ts";

const LABEL_WIDTH = "Verdict: ".length;
const LONGEST_CLAIM = 70;
const LONGEST_LINE = 1_500;
const ROUTES: Record<string, string> = {
  debug: "debug (a test, a build or a command fails)",
  plan: "plan (this plan does not cover or satisfy it)",
  exec: "exec (as a new task)",
  settings: "settings (verdict.yaml)",
  review: "review (only a person may move a goal)",
  verify: "verify (run it again once the service answers)",
};

/** The seven-line verdict, then its ending. */
export function renderReport(receipt: ChangeReceipt): string {
  const { details, criteria, findings } = receipt;
  const isReady = blockersIn(findings).length === 0;
  const verdict = [
    field("Swept", [details.fix?.patch ? `${details.swept} with the fix below` : details.swept]),
    field("Sweep", details.sweep.map(sweepLine)),
    field("Goals", [...criteria.map(goalLine), ...nonGoalLines(details)]),
    field("Fixed", fixLines(details)),
    field("Open", openLines(findings)),
    field("Unseen", unseenLines(receipt)),
    field("Verdict", [isReady ? "ready" : "not ready"]),
  ];
  const ending = isReady ? readyEnding(receipt) : blockersIn(findings).map(blockerText);
  const footer = [...nextSteps(receipt, isReady), `Receipt: ${receiptPath(receipt)}`];
  return [verdict.join("\n"), inputsText(receipt), ...ending, footer.join("\n")].join("\n\n");
}

export function sweepLine({ name, status, summary }: SweepCheck): string {
  return `${name}: ${status} — ${summary}`;
}

export function openLines(findings: readonly Finding[]): string[] {
  return findings
    .filter(({ severity }) => severity !== "blocker")
    .map(({ severity, location, summary, fix }) =>
      [`${severity}:`, location && `${location} —`, summary, fix && "[auto-fixable]"].filter(Boolean).join(" "),
    );
}

export function unseenLines({ details, criteria, unseen }: ChangeReceipt): string[] {
  return [
    ...details.sweep.filter(({ status }) => status === "unobserved" || status === "unavailable").map(sweepLine),
    ...criteria
      .filter(({ verdict }) => verdict === "error")
      .map(({ id, justification }) => `Goal ${numberOfGoal(id)}: ${justification}`),
    ...unseen,
  ];
}

function field(label: string, lines: readonly string[]): string {
  return (lines.length > 0 ? lines : ["none"])
    .map((line, index) => (index === 0 ? `${label}:` : "").padEnd(LABEL_WIDTH) + truncate(oneLine(line), LONGEST_LINE))
    .join("\n");
}

function goalLine(decision: Decision): string {
  const { id, text, by, justification, evidence } = decision;
  const cited = evidence
    .filter(({ kind }) => kind === "citation")
    .map(({ ref, resolved }) => (resolved ? ref : `${ref}, not found`));
  const source = by === "judge" ? ` (read by the judge${cited.length > 0 ? `: ${cited.join("; ")}` : ""})` : "";
  return `${numberOfGoal(id)}. ${goalVerdict(decision)}: ${claimOf(text)} — ${justification}${source}`;
}

function nonGoalLines({ non_goals }: ChangeDetails): string[] {
  return non_goals
    .filter(({ status }) => status !== "unseen")
    .map(({ number, status, text }) => `non-goal ${number}. ${status}: ${claimOf(text)}`);
}

function claimOf(text: string): string {
  const [claim = ""] = oneLine(text.replaceAll("**", "")).split(MARKER, 1);
  return truncate((claim || text).split(/\.(?: |$)/, 1)[0] ?? "", LONGEST_CLAIM);
}

function fixLines({ fix }: ChangeDetails): string[] {
  if (!fix) return [];
  if (fix.status === "accepted") return [...fix.findings, `the verdict holds only for source with ${fix.patch}`];
  if (fix.status === "withheld") return [`none — not ready with the fix, so your source lacks it; patch: ${fix.patch}`];
  return [`none — ${fix.reason}`];
}

function inputsText({ subject, details }: ChangeReceipt): string {
  const { plan, base, derived } = details;
  const how = (input: (typeof derived)[number]): string => (derived.includes(input) ? " (derived)" : "");
  return [
    field("Spec", [subject + how("spec")]),
    field("Plan", [plan + how("plan")]),
    field("Base", [`${base.name} at ${base.merge_base.slice(0, 12)}${how("base")}`]),
  ].join("\n");
}

function readyEnding(receipt: ChangeReceipt): string[] {
  const listed = risksOf(receipt).map((risk, index) => `  ${index + 1}. ${oneLine(risk)}`);
  const heading = "Risks: three ways this could be wrong that the tests would not catch. They block nothing.";
  return [diffStat(receipt.details.files), [heading, ...listed].join("\n")];
}

function diffStat(files: readonly ChangeFile[]): string {
  const width = files.reduce((widest, { path }) => Math.max(widest, path.length), 0);
  const total = (key: "added" | "removed"): number => files.reduce((sum, file) => sum + (file[key] ?? 0), 0);
  return [
    ...files.map(
      ({ path, added, removed }) =>
        ` ${oneLine(path).padEnd(width)} | ${added === undefined ? "Bin" : `+${added} -${removed}`}`,
    ),
    ` ${plural(files.length, "file")} changed, ${plural(total("added"), "insertion")}(+), ${plural(total("removed"), "deletion")}(-)`,
  ].join("\n");
}

function blockerText({ summary, location, detail, route = "", evidence = [] }: Finding): string {
  const outputs = evidence.filter(({ kind }) => kind === "output").map(({ ref }) => `output: ${ref}`);
  const lines = [location && `at ${location}`, detail, ...outputs, `route: ${ROUTES[route] ?? route}`];
  return field("Blocker", [summary, ...lines.flatMap((line) => line || [])]);
}

function nextSteps(receipt: ChangeReceipt, isReady: boolean): string[] {
  const spec = shellQuote(receipt.subject);
  const signOff = signOffOf(receipt);
  if (signOff) {
    const isApproved = signOff.decision === "approve";
    const verb = !isApproved ? "Rejected" : isReady ? "Signed off" : "Overridden";
    const signed = oneLine(`${verb} by ${signOff.by}${signOff.note ? `: ${signOff.note}` : "."}`);
    return isApproved ? [signed, `Choose one: verdict integrate merge|pr|keep ${spec}`] : [signed];
  }
  if (receipt.details.fix?.status === "withheld")
    return [`For a verdict on your own source: verdict verify change ${spec}`];
  if (receipt.review) return ["Follow each route, then verify again."];
  if (!isReady) {
    const override = `verdict attest change ${spec} --approve --note "<the gap>"`;
    return ["Follow each route, then verify again. To override, with the gap on the record:", `  ${override}`];
  }
  return [
    `Approve: verdict attest change ${spec} --approve`,
    "Fix:     commit the fix, then verify again",
    `Abort:   verdict attest change ${spec} --reject`,
  ];
}

export const RISKS = 3;

/** The judge's risks, made up to three with what the run did not cover. */
function risksOf(receipt: ChangeReceipt): string[] {
  const judged = receipt.details.risks.map((risk) => `${risk} (the judge's guess)`);
  return [...judged, ...gapsOf(receipt)].slice(0, RISKS);
}

/** Facts of the run, the most particular first. The last three hold for every run. */
function gapsOf({ subject, details, criteria }: ChangeReceipt): string[] {
  const files = details.files
    .filter(({ path }) => path !== subject && path !== details.plan)
    .sort((a, b) => sizeOf(b) - sizeOf(a))
    .map(({ path }) => path);
  const others = files.filter((file) => !isTestOnly(file));
  const changed = listSome(others.length > 0 ? others : files, 3) || "the change";
  const notRun = criteria.filter(({ by }) => by !== "check").map(({ id }) => numberOfGoal(id));
  const unwalked = details.non_goals.filter(({ status }) => status === "unseen");
  return [
    notRun.length > 0 &&
      `A judge's or a person's word could be mistaken: no check settled goal ${listSome(notRun, 10)}.`,
    unwalked.length > 0 &&
      `The diff could build what the spec rules out: ${plural(unwalked.length, "non-goal")} went unchecked.`,
    others.length === files.length
      ? `The suite may never reach ${changed}: no changed file is named as a test.`
      : `The tests may miss lines of ${changed}: this run did not check coverage.`,
    `Behaviour that no goal names could have changed: the walk covers the spec's ${plural(criteria.length, "goal")} alone.`,
    `It could break beside later work on ${details.base.name}, or on another machine: one commit was swept, on one machine.`,
  ].filter((gap) => gap !== false);
}

function sizeOf({ added = 0, removed = 0 }: ChangeFile): number {
  return added + removed;
}
