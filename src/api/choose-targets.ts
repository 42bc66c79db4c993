import { explain, Interrupted, isStorageError, Refusal } from "../base/errors.ts";
import {
  gateRecognising,
  listedTargets,
  type Selection,
  type Skipped,
  splitSelection,
  targetsOf,
} from "../gates/select.ts";
import type { Project } from "../repo/project.ts";
import type { GateEntry, Request } from "../verify/gate.ts";
import { lacksProof, needsRun, subjectState } from "../verify/subject-state.ts";
import { keyOf, type Target } from "../verify/targets.ts";
import { findCriterion, isCriterionId, namesCriterion } from "./find-criterion.ts";
import type { CallOptions } from "./open.ts";
import { describeSkipped } from "./skipped.ts";

export interface ChoiceOptions extends CallOptions, Selection {
  /** Every eligible subject. */
  all?: boolean;
  /** Only subjects with no current receipt, or one that an outage cut short. */
  stale?: boolean;
  /** Show that each passing test can fail, and keep its grade in `criteria[].proof`. With `stale`, an ungraded pass is stale. */
  prove?: boolean;
  /** One of `count` parts of the subjects, from 1, of equal duration. */
  shard?: { index: number; count: number };
}

export interface ChosenTarget extends Target {
  /** The ids of the criteria that were named, if the subject itself was not. */
  only?: string[];
}

export interface Refused {
  subject: string;
  code: string;
  message: string;
}

interface Choice {
  targets: ChosenTarget[];
  refusals: Refused[];
  skipped: Skipped[];
}

/** The subjects that a call of `verify` is about. */
export async function chooseTargets(request: Request, options: ChoiceOptions): Promise<Choice> {
  const choice = await requestedTargets(request, options);
  const shard = options.shard
    ? await (await import("./shards/subjects.ts")).selectShard(request.project, choice.targets, options.shard)
    : choice.targets;
  const targets: ChosenTarget[] = [];
  const refusals = await forEachTarget(shard, options, async (target) => {
    const state = options.stale ? await subjectState(request.project, target) : undefined;
    if (!state || needsRun(state) || (options.prove === true && state.receipt?.criteria.some(lacksProof)))
      targets.push(target);
  });
  return { targets, refusals: [...choice.refusals, ...refusals], skipped: choice.skipped };
}

/** A subject that is refused never stops the others. */
export async function forEachTarget<T extends { subject: string }>(
  targets: readonly T[],
  { signal }: CallOptions,
  work: (target: T) => Promise<void>,
): Promise<Refused[]> {
  const refusals: Refused[] = [];
  for (const target of targets) {
    try {
      await work(target);
    } catch (error) {
      if (error instanceof Interrupted || signal?.aborted) throw new Interrupted();
      if (isStorageError(error) || (process.env.VERDICT_DEBUG && !(error instanceof Refusal))) throw error;
      refusals.push({ subject: target.subject, ...explain(error) });
    }
  }
  return refusals;
}

async function requestedTargets(request: Request, options: ChoiceOptions): Promise<Choice> {
  const { entry, words } = splitSelection(options);
  if (words.length === 0 && (options.all || options.stale)) {
    return { ...(await eligibleTargets(request.project, entry)), refusals: [] };
  }
  if (options.all) throw new Refusal("USAGE", "Name subjects or give --all, not both.");
  if (!entry && words.length === 0) {
    throw new Refusal("USAGE", 'Name what to verify, or give --all. See "verdict verify --help".');
  }

  const targets = new Map<string, ChosenTarget>();
  const add = (target: ChosenTarget): void => {
    const known = targets.get(keyOf(target)) ?? { only: [] };
    targets.set(keyOf(target), { ...target, only: known.only && target.only && [...known.only, ...target.only] });
  };
  // A named gate reads its words together: they may be one subject, such as several paths.
  const groups = entry && !words.some(isCriterionId) ? [words] : words.map((word) => [word]);
  const named = groups.map((group) => ({ group, subject: group.join(" ") }));
  const refusals = await forEachTarget(named, options, async ({ group, subject }) => {
    if (namesCriterion(request.project, subject, entry)) {
      const { target, criterion } = await findCriterion(request.project, subject, entry);
      // The other gates give one verdict on a whole piece of work.
      return add({ ...target, only: target.gate.kind === "spec" ? [criterion.id] : undefined });
    }
    for (const target of await targetsOf(entry ?? gateRecognising(subject, request.project), request, group))
      add(target);
  });
  return { targets: [...targets.values()], refusals, skipped: [] };
}

/** Like `listedTargets`, but a list with nothing eligible is refused: it must not read as a pass. */
async function eligibleTargets(project: Project, entry?: GateEntry): ReturnType<typeof listedTargets> {
  const listed = await listedTargets(project, entry);
  if (listed.targets.length > 0) return listed;
  await project.snapshots.head();
  const reasons = describeSkipped(listed.skipped)
    .map((line) => `\n  ${line}`)
    .join("");
  const hint = 'Name a subject, such as "verdict verify path/to/spec.md", or run "verdict init".';
  throw new Refusal("NO_SUBJECTS", `There is nothing eligible to verify.${reasons}\n${hint}`);
}
