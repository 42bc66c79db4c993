import { mapInTurn } from "../../base/collections.ts";
import { unlessRefused } from "../../base/errors.ts";
import type { Project } from "../../repo/project.ts";
import { filesToRun } from "../../specs/bindings/find.ts";
import { subjectBindings } from "../../verify/bindings.ts";
import { inspectSubject } from "../../verify/subject-state.ts";
import { keyOf, type Target } from "../../verify/targets.ts";
import { divideWork, type Shard, type Work } from "./divide.ts";
import { readDurations } from "./durations.ts";

/** The subjects of one shard, such that all shards run about equally long and few test files run in two. */
export async function selectShard<T extends Target>(
  project: Project,
  targets: readonly T[],
  { index, count }: Shard,
): Promise<T[]> {
  const durations = await readDurations(project);
  const work = await mapInTurn(targets, (target) => listWork(project, target, [...durations.keys()]));
  const division = divideWork(work, durations, count);
  return targets.filter((_, position) => division[position] === index - 1);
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
