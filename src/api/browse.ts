import { compareText } from "../base/collections.ts";
import { Refusal } from "../base/errors.ts";
import { didYouMean } from "../base/text.ts";
import { recordedTargets, type Selection, singleTarget, splitSelection } from "../gates/select.ts";
import type { Decision, Receipt } from "../generated/receipt.ts";
import { type Damage, uniqueDamage } from "../ledger/receipt.ts";
import type { Project } from "../repo/project.ts";
import { type Freshness, subjectState } from "../verify/subject-state.ts";
import { criterionLog } from "./criterion-log.ts";
import { explainCriterionWord, isCriterionId } from "./find-criterion.ts";
import { type CallOptions, openProject } from "./open.ts";

export interface Logged<Entry = Receipt> {
  /** Newest first. */
  receipts: Entry[];
  damaged: Damage[];
  /** For a criterion: its decision in each of these receipts. */
  decisions?: Decision[];
}

export interface Shown {
  receipt: Receipt;
  /** Whether this receipt is its subject's current verdict. */
  freshness: Freshness;
  /** The text of its evidence, by path; null for a file that is missing or is not text. */
  evidence: Record<string, string | null>;
}

/** The history of one criterion, one subject, one gate or the whole ledger. */
export async function log(options: CallOptions & Selection = {}): Promise<Logged> {
  return mapLog(options, (receipt) => receipt);
}

/** The same, keeping only what `summarise` makes of each receipt, so that a long history fits in little memory. */
export async function mapLog<Entry>(
  options: CallOptions & Selection,
  summarise: (receipt: Receipt, decision?: Decision) => Entry,
  afterSubject?: () => Promise<void>,
): Promise<Logged<Entry>> {
  const project = await openProject(options);
  const { entry, words } = splitSelection(options);
  const [word = ""] = words;
  if (words.length === 1 && isCriterionId(word)) {
    const { runs, damaged } = await criterionLog(project, word, entry);
    const receipts = runs.map(({ receipt, decision }) => summarise(receipt, decision));
    return { receipts, damaged: uniqueDamage(damaged), decisions: runs.map(({ decision }) => decision) };
  }
  const targets = await recordedTargets(project, options);
  const runs: { time: string; entry: Entry }[] = [];
  const damaged: Damage[] = [];
  for (const { name, subject } of targets) {
    const found = project.ledger.summarise(name, subject, (receipt) => ({
      time: receipt.finished_at,
      entry: summarise(receipt),
    }));
    for (const run of found.summaries) runs.push(run);
    damaged.push(...found.damaged);
    await afterSubject?.();
  }
  const isUnknown = runs.length + damaged.length === 0 && words.length > 0;
  if (isUnknown) throw await nothingToShow(project, options);
  runs.reverse();
  if (targets.length > 1) runs.sort((a, b) => compareText(b.time, a.time));
  return { receipts: runs.map(({ entry }) => entry), damaged: uniqueDamage(damaged) };
}

/** One run with its evidence: the one with this id, else the subject's verdict, else the newest in the ledger. */
export async function show(options: CallOptions & Selection & { id?: string } = {}): Promise<Shown> {
  const project = await openProject(options);
  const found = await findReceipt(project, options);
  if (!found) throw await nothingToShow(project, options);
  const target = await singleTarget({ ...project, cwd: project.root }, { gate: found.gate, subjects: [found.subject] });
  const state = await subjectState(project, target);
  const isNamed = options.id === undefined && splitSelection(options).words.length > 0;
  const receipt = (isNamed ? state.receipt : undefined) ?? found;
  const textOf = (file: string): string | null =>
    (file.endsWith(".txt") ? project.ledger.evidence(file)?.toString() : null) ?? null;
  return {
    receipt,
    freshness: state.freshness === "current" && state.receipt?.id === receipt.id ? "current" : "stale",
    evidence: Object.fromEntries(receipt.evidence.map((file) => [file, textOf(file)])),
  };
}

async function findReceipt(project: Project, selection: Selection & { id?: string }): Promise<Receipt | undefined> {
  const { id } = selection;
  const found = (await recordedTargets(project, selection)).flatMap(({ name, subject }) => {
    const history = project.ledger.history(name, subject);
    const receipt = id === undefined ? history.last() : history.withId(id).at(-1);
    project.ledger.forget(name, subject);
    return receipt ?? [];
  });
  return found.sort((a, b) => compareText(a.finished_at, b.finished_at)).at(-1);
}

async function nothingToShow(project: Project, selection: Selection & { id?: string }): Promise<Refusal> {
  const [word] = splitSelection(selection).words;
  const misread = word && (await explainCriterionWord(project, word));
  if (misread) return new Refusal("NO_RECEIPT", misread);
  const others = (await recordedTargets(project, {}))
    .map(({ subject }) => subject)
    .filter((subject) => subject !== word);
  const which = selection.id ? ` with the id ${selection.id}` : word ? ` for ${word}` : "";
  const hint = word && !selection.id ? didYouMean(word, others) : "";
  return new Refusal(
    "NO_RECEIPT",
    `There is no intact receipt${which}.${hint} "verdict verify <subject>" makes one; "verdict audit" names damaged ones.`,
  );
}
