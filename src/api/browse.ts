import { compareText } from "../base/collections.ts";
import { Refusal } from "../base/errors.ts";
import { didYouMean } from "../base/text.ts";
import { type Selection, singleTarget, splitSelection } from "../gates/select.ts";
import type { Decision, Receipt } from "../generated/receipt.ts";
import { doneSubject } from "../ledger/done.ts";
import { DONE_GATE } from "../ledger/paths.ts";
import { type Damage, uniqueDamage } from "../ledger/receipt.ts";
import type { Project } from "../repo/project.ts";
import { type Freshness, subjectState } from "../verify/subject-state.ts";
import { criterionLog } from "./criterion-log.ts";
import { latestAnswer } from "./done/receipt.ts";
import { explainCriterionWord, isCriterionId } from "./find-criterion.ts";
import { type CallOptions, openProject } from "./open.ts";
import { doneWords, recordedSubjects } from "./recorded-subjects.ts";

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
  const branches = doneWords(options);
  const { entry, words } = branches ? { entry: undefined, words: branches } : splitSelection(options);
  const [word = ""] = words;
  if (!branches && words.length === 1 && isCriterionId(word)) {
    const { runs, damaged } = await criterionLog(project, word, entry);
    const receipts = runs.map(({ receipt, decision }) => summarise(receipt, decision));
    return { receipts, damaged: uniqueDamage(damaged), decisions: runs.map(({ decision }) => decision) };
  }
  const targets = await recordedSubjects(project, options);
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
  const isOwnBranch = options.id === undefined && doneWords(options)?.length === 0;
  const selection = isOwnBranch
    ? { gate: DONE_GATE, subjects: [doneSubject(await project.repository.branch())] }
    : options;
  const found = await findReceipt(project, selection);
  if (!found) throw await nothingToShow(project, selection);
  if (found.gate === DONE_GATE) {
    const latest = await latestAnswer(project, found.subject);
    const isCurrent = latest?.isCurrent && latest.receipt.id === found.id;
    return { receipt: found, freshness: isCurrent ? "current" : "stale", evidence: {} };
  }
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
  const found = (await recordedSubjects(project, selection)).flatMap(({ name, subject }) => {
    const history = project.ledger.history(name, subject);
    const receipt = id === undefined ? history.last() : history.withId(id).at(-1);
    project.ledger.forget(name, subject);
    return receipt ?? [];
  });
  return found.sort((a, b) => compareText(a.finished_at, b.finished_at)).at(-1);
}

async function nothingToShow(project: Project, selection: Selection & { id?: string }): Promise<Refusal> {
  const [branch] = doneWords(selection) ?? [];
  if (doneWords(selection)) {
    const which = selection.id ? ` with the id ${selection.id}` : ` on ${branch}`;
    return new Refusal(
      "NO_RECEIPT",
      `There is no answer of "verdict done"${which}. "verdict log done" lists them all.`,
    );
  }
  const [word] = splitSelection(selection).words;
  const misread = word && (await explainCriterionWord(project, word));
  if (misread) return new Refusal("NO_RECEIPT", misread);
  const others = (await recordedSubjects(project, {}))
    .map(({ subject }) => subject)
    .filter((subject) => subject !== word);
  const which = selection.id ? ` with the id ${selection.id}` : word ? ` for ${word}` : "";
  const hint = word && !selection.id ? didYouMean(word, others) : "";
  return new Refusal(
    "NO_RECEIPT",
    `There is no intact receipt${which}.${hint} "verdict verify <subject>" makes one; "verdict audit" names damaged ones.`,
  );
}
