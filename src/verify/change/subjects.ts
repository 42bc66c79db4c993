import { orRefusal, Refusal } from "../../base/errors.ts";
import { projectAt } from "../../repo/at-snapshot.ts";
import type { Comparison } from "../../repo/comparison.ts";
import type { FoundBindings } from "../../specs/bindings/find.ts";
import { pastBindings, subjectBindings } from "../bindings.ts";
import type { Criterion } from "../deciding/criterion.ts";
import type { GateEntry, Prepared, SpecSource } from "../gate.ts";
import { prepareRun } from "../prepare.ts";
import { inspectSubject } from "../subject-state.ts";
import { keyOf, listSubjects, quietRequest, type Target } from "../targets.ts";

/** A subject as the work leaves it, and as the base had it. */
export interface Subject {
  target: Target;
  /** Absent when it is gone, or its gate refuses it. */
  now?: { prepared: Prepared; found: FoundBindings<Criterion> };
  refusal?: Refusal;
  before: FoundBindings<Criterion>;
  /** Whether it was listed on the base, and an edit took it off the list. */
  isDropped: boolean;
}

/** Every subject that is listed now or was on the base, and those that the work names. */
export async function readSubjects(
  work: Comparison,
  sources: readonly GateEntry<SpecSource>[],
  named: readonly Target[],
): Promise<Subject[]> {
  const { project, base, head, baseSettings = project.settings } = work;
  const now = await listSubjects(projectAt(project, head), sources);
  const before = [
    ...(await listSubjects(projectAt(project, base, baseSettings), sources)).targets,
    ...(await deletedSpecs(work, sources)),
  ];
  // A subject whose workflow calls it finished leaves the list as a matter of course.
  const kept = new Set([
    ...now.targets.map(keyOf),
    ...now.skipped.flatMap(({ gate, subject, hint }) => (hint ? keyOf({ name: gate, subject }) : [])),
  ]);
  const wasListed = new Set(before.map(keyOf));
  const targets = new Map([...now.targets, ...before, ...named].map((target) => [keyOf(target), target]));
  const subjects: Subject[] = [];
  for (const [key, target] of targets) {
    const prepared = await orRefusal(() => prepareAtHead(work, target));
    subjects.push({
      ...(await compareSubject(work, target, prepared)),
      isDropped: wasListed.has(key) && !kept.has(key),
    });
  }
  return subjects;
}

/** Reads the base's side of a subject, and the bindings of both sides. */
export async function compareSubject(work: Comparison, target: Target, prepared: Prepared | Refusal): Promise<Subject> {
  const { project, base, head } = work;
  const criteriaNow = prepared instanceof Refusal ? [] : prepared.criteria;
  const before = await pastBindings(project, target, base, await readBaseCriteria(work, target, criteriaNow));
  if (prepared instanceof Refusal) {
    if (prepared.code === "BAD_SETTINGS") throw prepared;
    return { target, refusal: prepared, before, isDropped: false };
  }

  const { rules } = prepared;
  const earlierVersions = async () => [
    ...((await rules.earlierVersions?.()) ?? []),
    ...(base === head ? [] : [{ snapshot: base, criteria: before.criteria }]),
  ];
  const measured = { ...prepared, rules: { ...rules, earlierVersions } };
  const found = await subjectBindings(project, target, measured);
  return { target, now: { prepared: measured, found }, before, isDropped: false };
}

/** Criteria that git does not hold, such as an issue's, are taken to be the same on the base. */
async function readBaseCriteria(
  work: Comparison,
  { gate, subject }: Target,
  now: readonly Criterion[],
): Promise<readonly Criterion[]> {
  if (gate.kind === "spec" && now.length > 0 && !isSpecEdited(work, now)) return now;
  const before = await orRefusal(async () => gate.criteriaAt?.(work.base, subject, work.project));
  return before instanceof Refusal ? [] : (before ?? now);
}

export function isSpecEdited({ files }: Comparison, [first]: readonly Criterion[]): boolean {
  return files.some(({ path }) => first?.location?.startsWith(`${path}:`));
}

/** The other gates have rounds and reviews of their own, so only their criteria are read. */
async function prepareAtHead({ project, head }: Comparison, target: Target): Promise<Prepared> {
  if (target.gate.kind === "workflow") return { ...(await inspectSubject(project, target)), snapshot: head, rules: {} };
  const prepare = (at: typeof project): Promise<Prepared> => prepareRun(quietRequest(at), target);
  const prepared = await orRefusal(() => prepare(project));
  if (!(prepared instanceof Refusal) && (prepared.snapshot === head || prepared.snapshot.isUncommitted))
    return prepared;
  // Its gate reads HEAD, or no longer takes it as eligible. Its tests must hold all the same.
  const criteria = await target.gate.criteriaAt(head, target.subject);
  if (criteria.length > 0) return { snapshot: head, criteria, rules: { mapBy: [] } };
  throw prepared instanceof Refusal ? prepared : new Refusal("NO_CRITERIA", `${target.subject} has no criteria.`);
}

/** A gate that lists files on disk cannot name one that is gone. */
async function deletedSpecs(
  { files: changes, baseSettings = {} }: Comparison,
  sources: readonly GateEntry<SpecSource>[],
): Promise<Target[]> {
  const deleted = changes.filter(({ change }) => change === "deleted").map(({ path }) => path);
  const targets: Target[] = [];
  for (const entry of deleted.length > 0 ? sources : []) {
    const gate = await entry.load();
    for (const subject of deleted)
      if (await gate.documents?.wouldList(baseSettings, subject)) targets.push({ name: entry.name, gate, subject });
  }
  return targets;
}
