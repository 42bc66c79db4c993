import { mapLimited, unique } from "../../base/collections.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { SPEC_SOURCES } from "../../gates/list.ts";
import { listedTargets } from "../../gates/select.ts";
import { projectAt } from "../../repo/at-pin.ts";
import { ownerOf } from "../../repo/git/claims.ts";
import { BINDINGS_FILE, pinnedEntries } from "../../specs/bindings/file.ts";
import type { FoundBindings } from "../../specs/bindings/find.ts";
import { writtenIds } from "../../specs/bindings/markers.ts";
import { TestSources } from "../../specs/bindings/sources.ts";
import { isTestPath } from "../../toolchains/source/paths.ts";
import { pastBindings, subjectBindings } from "../../verify/bindings.ts";
import type { Criterion } from "../../verify/deciding/criterion.ts";
import type { Prepared } from "../../verify/gate.ts";
import { asSpecSource } from "../../verify/gate.ts";
import { prepareRun } from "../../verify/run.ts";
import { inspectSubject } from "../../verify/subject-state.ts";
import { keyOf, quietRequest, type Target } from "../../verify/targets.ts";
import { findCriterionTarget } from "../find-criterion.ts";
import type { Work } from "./work.ts";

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
export async function readSubjects(work: Work, named: readonly Target[]): Promise<Subject[]> {
  const { project, base, head, baseSettings = project.settings } = work;
  const now = await listedTargets(projectAt(project, head));
  const before = [
    ...(await listedTargets(projectAt(project, base, baseSettings))).targets,
    ...(await deletedSpecs(work)),
  ];
  // A subject whose workflow calls it finished leaves the list as a matter of course.
  const kept = new Set([
    ...now.targets.map(keyOf),
    ...now.skipped.flatMap(({ gate, subject, hint }) => (hint ? keyOf({ name: gate, subject }) : [])),
  ]);
  const wasListed = new Set(before.map(keyOf));
  const targets = new Map(
    [...now.targets, ...before, ...named, ...(await boundTargets(work))].map((target) => [keyOf(target), target]),
  );
  return mapLimited([...targets], 1, ([key, target]) =>
    readSubject(work, target, wasListed.has(key) && !kept.has(key)),
  );
}

async function readSubject(work: Work, target: Target, isDropped: boolean): Promise<Subject> {
  const { project, base, head, changes } = work;
  const prepared = await orRefusal(() => prepareAtHead(work, target));
  const criteriaNow = prepared instanceof Refusal ? [] : prepared.criteria;
  // Criteria that git does not hold, as an issue's, are the same for the base.
  const isEdited =
    criteriaNow.length === 0 || changes.some(({ path }) => criteriaNow[0]?.location?.startsWith(`${path}:`));
  const earlier = isEdited
    ? await orRefusal(async () => asSpecSource(target.gate)?.criteriaAt(base, target.subject))
    : undefined;
  const before = await pastBindings(project, target, base, earlier instanceof Refusal ? [] : (earlier ?? criteriaNow));
  if (prepared instanceof Refusal) {
    if (prepared.code === "BAD_SETTINGS") throw prepared;
    return { target, refusal: prepared, before, isDropped };
  }

  const { rules } = prepared;
  const earlierVersions = async () => [
    ...((await rules.earlierVersions?.()) ?? []),
    ...(base === head ? [] : [{ pin: base, criteria: before.criteria }]),
  ];
  const measured = { ...prepared, rules: { ...rules, earlierVersions } };
  return {
    target,
    now: { prepared: measured, found: await subjectBindings(project, target, measured) },
    before,
    isDropped,
  };
}

/** The other gates have rounds and reviews of their own, so only their criteria are read. */
async function prepareAtHead({ project, head }: Work, target: Target): Promise<Prepared> {
  if (target.gate.kind === "workflow") return { ...(await inspectSubject(project, target)), pin: head, rules: {} };
  const prepare = (at: typeof project): Promise<Prepared> => prepareRun(quietRequest(at), target);
  const prepared = await orRefusal(() => prepare(project));
  if (!(prepared instanceof Refusal) && (prepared.pin === head || prepared.pin.isSnapshot)) return prepared;
  // Its gate reads HEAD, or no longer takes it as eligible. Its tests must hold all the same.
  const criteria = await target.gate.criteriaAt(head, target.subject);
  if (criteria.length > 0) return { pin: head, criteria, rules: { mapBy: [] } };
  throw prepared instanceof Refusal ? prepared : new Refusal("NO_CRITERIA", `${target.subject} has no criteria.`);
}

/** A gate that lists files on disk cannot name one that is gone. */
async function deletedSpecs({ changes, baseSettings = {} }: Work): Promise<Target[]> {
  const deleted = changes.filter(({ change }) => change === "deleted").map(({ path }) => path);
  const targets: Target[] = [];
  for (const entry of deleted.length > 0 ? SPEC_SOURCES : []) {
    const gate = await entry.load();
    for (const subject of deleted)
      if (await gate.documents?.wouldList(baseSettings, subject)) targets.push({ name: entry.name, gate, subject });
  }
  return targets;
}

/** The subjects that changed tests or the bindings file name, on either side. They need not be listed. */
async function boundTargets({ project, base, head, changes }: Work): Promise<Target[]> {
  const paths = changes.map(({ path }) => path);
  const ids = await mapLimited([base, head], 1, async (pin) => {
    const sources = TestSources.open(pin);
    const files = await sources.parseWhere(
      (text, file) =>
        /\.(?:md|feature)#/.test(text) || (paths.includes(file) && isTestPath(file) && text.includes("#")),
    );
    const entries = await pinnedEntries(pin);
    const wanted = entries.filter(({ id }) => paths.includes(BINDINGS_FILE) || /\.(?:md|feature)#/.test(id));
    return [...writtenIds(files), ...wanted].map(({ id }) => id);
  });
  const firstByOwner = new Map(
    unique([...ids.flat(), ...Object.keys(project.settings.checks ?? {})]).map((id) => [ownerOf(id), id]),
  );
  const targets = await mapLimited([...firstByOwner.values()], 1, (id) =>
    orRefusal(() => findCriterionTarget(project, id)),
  );
  return targets.flatMap((target) => (target instanceof Refusal ? [] : target));
}
