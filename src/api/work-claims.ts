import { flatMapInTurn, groupBy, remember } from "../base/collections.ts";
import { orRefusal, Refusal, unlessRefused } from "../base/errors.ts";
import { firstLine, withoutLine } from "../base/text.ts";
import { SPEC_SOURCES } from "../gates/list.ts";
import { namedTargets, type Selection, splitSelection } from "../gates/select.ts";
import type { Comparison } from "../repo/comparison.ts";
import { claimedIds, claimWords } from "../repo/git/claims.ts";
import { readCommits } from "../repo/git/history.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";
import type { Project } from "../repo/project.ts";
import type { Binding } from "../specs/bindings/binding.ts";
import type { Change } from "../verify/change/change.ts";
import { isReworded, isSameTarget } from "../verify/change/criteria.ts";
import type { Subject } from "../verify/change/subjects.ts";
import type { Criterion } from "../verify/deciding/criterion.ts";
import type { Claim, Claims, UnknownClaim } from "../verify/facts/facts.ts";
import type { GateEntry, TaskClaim } from "../verify/gate.ts";
import { asSpecSource } from "../verify/gate.ts";
import { keyOf, type Target } from "../verify/targets.ts";
import { findCriterion, findCriterionTarget, namesCriterion } from "./find-criterion.ts";

/** A claim in so many words: an argument, or a `Verifies:` line. Without an `id` it is about a whole subject. */
export interface StatedClaim {
  id?: string;
  /** Absent when no gate knows the id. */
  target?: Target;
  /** Why a short id names no one criterion. */
  refusal?: Refusal;
  by: string;
}

export async function readStatedClaims(work: Comparison, selection: Selection): Promise<StatedClaim[]> {
  const { entry, words } = splitSelection(selection);
  const given = await flatMapInTurn(words, (word) => readArgument(work.project, word, entry));
  return [...given, ...(await readCommitClaims(work))];
}

async function readArgument(project: Project, word: string, entry: GateEntry | undefined): Promise<StatedClaim[]> {
  if (namesCriterion(project, word, entry)) {
    const { criterion, target } = await findCriterion(project, word, entry);
    return [{ id: criterion.id, target, by: "argument" }];
  }
  const targets = await namedTargets(project, { gate: entry?.name, subjects: [word] });
  return targets.map((target) => ({ target, by: "argument" }));
}

async function readCommitClaims({ project, base, head }: Comparison): Promise<StatedClaim[]> {
  if (head.revision === base.commit) return [];
  const commits = await readCommits(base.git, [head.revision, `^${base.commit}`], "verifies");
  const claims = new Map<string, StatedClaim>();
  for (const { sha, message } of commits) {
    const shortIds = claimWords(message).filter((word) => !word.includes("#") && namesCriterion(project, word));
    // SpecScore also claims requirements, which are no criteria.
    const ids = [...claimedIds(message), ...shortIds].filter((id) => !id.includes("#req:") && !claims.has(id));
    for (const id of ids) claims.set(id, { ...(await resolveId(project, id)), by: `commit ${sha.slice(0, 7)}` });
  }
  return [...claims.values()];
}

async function resolveId(project: Project, id: string): Promise<Omit<StatedClaim, "by">> {
  if (id.includes("#")) return { id, target: await unlessRefused(() => findCriterionTarget(project, id)) };
  const found = await orRefusal(() => findCriterion(project, id));
  return found instanceof Refusal ? { id, refusal: found } : { id: found.criterion.id, target: found.target };
}

/** All that the work claims, and the claims that name no criterion. */
export async function findClaims(change: Change, stated: readonly StatedClaim[]): Promise<Claims> {
  const { subjects } = change;
  const byCriterion = new Map<string, Claim>();
  const unknown: UnknownClaim[] = [];
  const add = (id: string, by: string, kind: Claim["kind"] = "stated"): void => {
    if (!byCriterion.has(id)) byCriterion.set(id, { kind, by });
  };
  for (const { id, target, refusal, by } of stated) {
    if (id !== undefined && refusal) {
      unknown.push({ id, by, cause: firstLine(refusal.message), mayBeForeign: refusal.code !== "AMBIGUOUS_CRITERION" });
      continue;
    }
    const subject = subjects.find((each) => target && keyOf(each.target) === keyOf(target));
    if (id === undefined) {
      if (!subject?.now) throw subject?.refusal;
      for (const criterion of subject.now.found.criteria) add(criterion.id, by);
      continue;
    }
    const meant =
      subject?.now?.found.names.get(id) ?? subjects.map(({ now }) => now?.found.names.get(id)).find(Boolean);
    if (meant !== undefined) add(meant, by);
    // A claimed criterion that the work removed goes to a person as a moved goal.
    else if (!subject?.before.names.has(id))
      unknown.push({ id, by, cause: subject?.refusal && firstLine(subject.refusal.message) });
  }
  const oldBindings = indexBindings(subjects.flatMap(({ before }) => before.bindings));
  for (const { criterion, at } of await newlyTicked(change)) add(criterion, at);
  for (const subject of subjects) {
    for (const { criterion } of newBindings(subject, oldBindings)) add(criterion, "a new binding", "binding");
  }
  return { byCriterion, unknown };
}

/** A tick is a claim even in a spec that the settings do not list. */
export function listTickedTargets({ project, head, files }: Comparison): Promise<Target[]> {
  const changed = files.map(({ path }) => path);
  return flatMapInTurn(SPEC_SOURCES, async (entry) => {
    const gate = await entry.load();
    const subjects = (await gate.documents?.findUnlistedClaims(project.settings, head, changed)) ?? [];
    return subjects.map((subject) => ({ name: entry.name, gate, subject }));
  });
}

/** The criteria that are called done now and were not on the base, wherever they stood there. */
async function newlyTicked({ base, head, files, subjects, criteria }: Change): Promise<TaskClaim[]> {
  if (!files.some(({ path }) => /\.(?:md|yaml)$/i.test(path))) return [];
  const pairs = groupBy(criteria, ({ after }) => after?.criterion.id);
  const onBase = new Map<Subject, Promise<TaskClaim[]>>();
  const read = async ({ target }: Subject, snapshot: Snapshot, own: readonly Criterion[] = []): Promise<TaskClaim[]> =>
    (own.length > 0 && (await asSpecSource(target.gate)?.documents?.claimedByTasks(snapshot, target.subject, own))) ||
    [];
  const fileOf = ({ at }: TaskClaim): string => withoutLine(at);

  await head.preload(subjects.map(({ target }) => target.subject));
  const ticked = await flatMapInTurn(subjects, (subject) => read(subject, head, subject.now?.found.criteria));
  return flatMapInTurn(ticked, async (claim) => {
    for (const pair of pairs.get(claim.criterion) ?? []) {
      const earlier = await remember(onBase, pair.subject, () =>
        read(pair.subject, base, pair.subject.before.criteria),
      );
      const old = earlier.find(({ criterion }) => criterion === pair.before.id);
      // A later change that rewords a criterion claims it anew.
      if (old && (!isReworded(pair) || fileOf(old) === fileOf(claim))) return [];
    }
    return [claim];
  });
}

interface BindingIndex {
  byCriterion: Map<string, Binding[]>;
  byWritten: Map<Binding["written"], Binding[]>;
}

function indexBindings(bindings: readonly Binding[]): BindingIndex {
  return {
    byCriterion: groupBy(bindings, ({ criterion }) => criterion),
    byWritten: groupBy(bindings, ({ written }) => written),
  };
}

/** The bindings that the work adds. Moves, renames and commands in a spec's text do not count. */
function newBindings({ now }: Subject, old: BindingIndex): Binding[] {
  if (!now) return [];
  const formerIds = new Map(now.found.criteria.map(({ id, aliases = [] }) => [id, [id, ...aliases]]));
  return now.found.bindings.filter((binding) => {
    const ids = formerIds.get(binding.criterion) ?? [];
    const earlier = [...ids.map((id) => old.byCriterion.get(id)), old.byWritten.get(binding.written)];
    const isOld = earlier.some((group) => group?.some((each) => isSameTarget(each, binding)));
    return binding.origin !== "text" && !binding.displaced && !isOld;
  });
}
