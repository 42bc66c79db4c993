import { explain, Refusal } from "../base/errors.ts";
import { listSome } from "../base/text.ts";
import { listedTargets, namedTargets, recordedTargets, type Selection, splitSelection } from "../gates/select.ts";
import type { Outcome, Receipt, Verdict } from "../generated/receipt.ts";
import { receiptPath } from "../ledger/paths.ts";
import type { Damage } from "../ledger/receipt.ts";
import type { ChangedFile } from "../repo/git/snapshot.ts";
import type { Project } from "../repo/project.ts";
import { countVerdicts, textDigest } from "../verify/deciding/criterion.ts";
import { asSpecSource } from "../verify/gate.ts";
import { assertKnown, type Freshness, type SubjectState, subjectState } from "../verify/subject-state.ts";
import { keyOf, type Target } from "../verify/targets.ts";
import { explainCriterionWord } from "./find-criterion.ts";
import { type CallOptions, openProject } from "./open.ts";
import {
  addTallies,
  categoriseSubject,
  countCategories,
  describeOutcome,
  type Tally,
  type Totals,
  toTotals,
} from "./totals.ts";
import { describeUnlisted, findUnlistedTargets } from "./unlisted.ts";

export interface SubjectStatus {
  gate: string;
  subject: string;
  outcome: Outcome | null;
  freshness: Freshness;
  label?: string;
  /** The label as people read it: `partial` where only open criteria keep a spec from passing. */
  state?: string;
  counts?: Record<Verdict, number>;
  revision?: string;
  finished_at?: string;
  receipt_path?: string;
  /** What made it stale, or why it cannot be read now. */
  changed: string[];
  /** Damaged receipts that may have overruled this verdict. */
  damaged: Damage[];
  totals: Totals;
}

/** The latest verdict of each subject, and whether it still holds. */
export async function status(
  options: CallOptions & Selection = {},
): Promise<{ subjects: SubjectStatus[]; totals: Totals; unlisted?: string[] }> {
  const project = await openProject(options);
  const isNamed = splitSelection(options).words.length > 0;
  const changes = new ChangeNamer();
  const subjects: SubjectStatus[] = [];
  const tallies: Tally[] = [];
  for (const target of await knownTargets(project, options)) {
    const state = await safeSubjectState(project, target);
    if (isNamed) await assertSubject(project, target, state);
    const tally = countCategories((await categoriseSubject(project, target, state)).values());
    tallies.push(tally);
    subjects.push({ ...describe(target, state, await changes.of(state)), totals: toTotals(tally) });
    project.ledger.forget(target.name, target.subject);
  }
  const unlisted =
    isNamed || !project.settings.doc?.include ? [] : describeUnlisted(await findUnlistedTargets(project));
  return { subjects, totals: toTotals(addTallies(tallies)), ...(unlisted.length > 0 && { unlisted }) };
}

async function assertSubject(project: Project, { subject }: Target, state: SubjectState): Promise<void> {
  const { refusal, receipt } = state;
  const misread = refusal && !receipt && (await explainCriterionWord(project, subject));
  if (misread) throw new Refusal(refusal.code, misread);
  assertKnown(state);
}

/** The named subjects; otherwise all that are eligible or have receipts, unless they have been archived. */
export async function knownTargets(project: Project, selection: Selection): Promise<Target[]> {
  const { entry, words } = splitSelection(selection);
  if (words.length > 0) return namedTargets(project, selection);
  const known = new Map((await listedTargets(project, entry)).targets.map((target) => [keyOf(target), target]));
  for (const target of await recordedTargets(project, selection)) {
    if (known.has(keyOf(target)) || (await asSpecSource(target.gate)?.documents?.isArchived(project, target.subject)))
      continue;
    known.set(keyOf(target), target);
  }
  return [...known.values()];
}

/** One subject that cannot be read never hides the others. */
export async function safeSubjectState(project: Project, target: Target): Promise<SubjectState> {
  try {
    return await subjectState(project, target);
  } catch (error) {
    const { code, message } = explain(error);
    return { freshness: "never", refusal: new Refusal(code, message), damaged: [] };
  }
}

function describe(
  { name, subject }: Target,
  { freshness, receipt, damaged }: SubjectState,
  changed: string[],
): Omit<SubjectStatus, "totals"> {
  const verdict = receipt && {
    label: receipt.label,
    state: describeOutcome(receipt),
    counts: countVerdicts(receipt.criteria),
    revision: receipt.short_revision,
    finished_at: receipt.finished_at,
    receipt_path: receiptPath(receipt),
  };
  return { gate: name, subject, outcome: receipt?.outcome ?? null, freshness, ...verdict, changed, damaged };
}

/** Says what made receipts stale, comparing each pair of commits once. */
export class ChangeNamer {
  async of({ freshness, receipt, now, refusal, outdated }: SubjectState): Promise<string[]> {
    if (refusal) return [refusal.message];
    if (freshness !== "stale" || !receipt || !now) return [];
    if (outdated) return [outdated];
    const changed: string[] = [];
    if (now.inputs.source !== receipt.inputs.source) changed.push(...(await this.#describeSource(receipt, now)));
    if (now.inputs.criteria !== receipt.inputs.criteria)
      changed.push(named("criteria", changedCriteria(receipt.criteria, now.criteria)));
    if (now.inputs.settings !== receipt.inputs.settings) changed.push("settings: verdict.yaml");
    return changed;
  }

  async #describeSource(receipt: Receipt, now: Now): Promise<string[]> {
    const { footprint, inputs } = receipt;
    const changes = await this.#changedFiles(receipt, now);
    const paths = changes.map(({ path }) => path);
    const source = named("source", paths);
    if (!footprint) return [source];
    if (footprint.unknown) return [`${source} (any change counts, as ${footprint.unknown})`];
    const { explainFootprint, hasSameContent } = await import("../verify/footprint.ts");
    if (!(await hasSameContent(now, footprint)))
      return [(await explainFootprint(now.snapshot, footprint, changes)) ?? source];
    const isExplained = now.inputs.criteria !== inputs.criteria || now.inputs.settings !== inputs.settings;
    return isExplained ? [] : [named("bindings", paths)];
  }

  #changedFiles(receipt: Receipt, { snapshot }: Now): Promise<readonly ChangedFile[]> {
    // After a squash, or in another clone, the verified commit may be gone.
    return snapshot.changesSince(receipt.snapshot ?? receipt.revision).catch(() => []);
  }
}

function named(what: string, items: string[]): string {
  return items.length > 0 ? `${what}: ${listSome(items)}` : what;
}

type Now = NonNullable<SubjectState["now"]>;
type Worded = { id: string; text: string };

/** The ids of criteria that were added, edited or removed. */
function changedCriteria(before: readonly Worded[], after: readonly Worded[]): string[] {
  const earlier = new Map(before.map(({ id, text }) => [id, textDigest(text)]));
  const edited = after.filter(({ id, text }) => earlier.get(id) !== textDigest(text)).map(({ id }) => id);
  return [...edited, ...[...earlier.keys()].filter((id) => !after.some((criterion) => criterion.id === id))];
}
