import { mapInTurn } from "../base/collections.ts";
import { unlessRefused } from "../base/errors.ts";
import { divideWork, type Work } from "../execution/reuse/shards.ts";
import type { Project } from "../repo/project.ts";
import { filesToRun } from "../specs/bindings/find.ts";
import { subjectBindings } from "../verify/bindings.ts";
import { inspectSubject } from "../verify/subject-state.ts";
import { keyOf, type Target } from "../verify/targets.ts";
import { verdictAt } from "./baseline.ts";

/** The subjects of one shard, such that all shards run about equally long and few test files run in two. */
export async function selectShard<T extends Target>(
  project: Project,
  targets: readonly T[],
  { index, count }: { index: number; count: number },
): Promise<T[]> {
  const durations = await readDurations(project, targets);
  const work = await mapInTurn(targets, (target) => listWork(project, target, [...durations.keys()]));
  const division = divideWork(work, durations, count);
  return targets.filter((_, position) => division[position] === index - 1);
}

/** From the receipts that HEAD holds. The store and the working tree differ from one job to the next. */
async function readDurations(
  { repository, snapshots }: Project,
  targets: readonly Target[],
): Promise<Map<string, number>> {
  if (!(await repository.head())) return new Map();
  const head = await snapshots.head();
  const receipts = await mapInTurn(targets, (target) => verdictAt(head, target));
  return new Map(receipts.flatMap((receipt) => Object.entries(receipt?.durations ?? {})));
}

async function listWork(project: Project, target: Target, knownFiles: readonly string[]): Promise<Work> {
  const found = await unlessRefused(async () =>
    subjectBindings(project, target, await inspectSubject(project, target)),
  );
  // Its own shard reports the refusal.
  if (!found) return [];
  const ids = found.criteria.map(({ id }) => id);
  const commands = found.bindings.flatMap(({ test }, position) => (test ? [] : `${keyOf(target)} ${position}`));
  return [...(filesToRun(found, ids) ?? ["the whole suite", ...knownFiles]), ...commands];
}
