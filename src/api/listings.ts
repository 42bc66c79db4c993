import { groupBy, mapInTurn, unique } from "../base/collections.ts";
import { namedTargets, type Selection, splitSelection } from "../gates/select.ts";
import type { Project } from "../repo/project.ts";
import { type Binding, type DeadBinding, decidingBindings, declaredId } from "../specs/bindings/binding.ts";
import { isWithin } from "../specs/bindings/locate.ts";
import { TestSources } from "../specs/bindings/sources.ts";
import { findDeadBindings } from "./dead-bindings.ts";
import {
  type BoundSubject,
  type FoundCriterion,
  findCriterion,
  namesCriterion,
  readBoundSubject,
  readBoundSubjects,
} from "./find-criterion.ts";
import { type CallOptions, openProject } from "./open.ts";
import { knownTargets } from "./status.ts";

// What the source says of tests and criteria. Nothing here runs a test.

export interface ListedTest {
  id: string;
  file: string;
  line: number;
  /** The ids of the criteria that it is bound to, itself or through a group around it. */
  criteria: string[];
}

export interface ListedCriterion {
  id: string;
  text: string;
  /** `file:line`. */
  at?: string;
  /** The ids of its bound tests. */
  tests: string[];
  /** The commands that decide it. */
  checks: string[];
  /** Why a binding of it cannot count. */
  problems: string[];
}

export interface ListedCriteria {
  criteria: ListedCriterion[];
  /** What looks like a criterion or a binding, and was not read as one. */
  unseen: string[];
  dead: DeadBinding[];
}

/** Every test in the working tree's source. A part of a title that is computed is written as `*`. */
export async function tests(options: CallOptions = {}): Promise<{ tests: ListedTest[] }> {
  const project = await openProject(options);
  const { subjects } = await readBoundSubjects(project, await knownTargets(project, {}));
  const bindings = groupBy(
    subjects.flatMap(({ found }) => found.bindings).filter(({ displaced }) => !displaced),
    ({ test }) => test?.file,
  );
  const files = await TestSources.open(await project.snapshots.workingTree()).parseAll();
  const declared = files.flatMap(({ declarations }) => declarations.filter(({ isGroup }) => !isGroup));
  return {
    tests: declared.map((test) => {
      const id = declaredId(test);
      const binds = ({ target, test: bound }: Binding): boolean =>
        bound?.declaration ? isWithin(test, bound.declaration) : target === id;
      const criteria = (bindings.get(test.path) ?? []).filter(binds).map(({ criterion }) => criterion);
      return { id, file: test.path, line: test.line, criteria: unique(criteria) };
    }),
  };
}

/** The criteria of the named subjects, or of all, each with its bound tests. */
export async function criteria(options: CallOptions & Selection = {}): Promise<ListedCriteria> {
  const project = await openProject(options);
  const { entry, words } = splitSelection(options);
  const { named, subjects, unseen } = await readSelection(project, options);
  const listed = [
    ...named.flatMap((each) => describeCriteria(each).filter(({ id }) => id === each.criterion.id)),
    ...subjects.flatMap(describeCriteria),
  ];
  const isAll = words.length === 0 && !entry;
  const dead = isAll ? await findDeadBindings(project, subjects) : subjects.flatMap(({ found }) => found.dead);
  return { criteria: listed, unseen, dead };
}

/** The criteria and the subjects that are named, which must be readable. With none named, all readable subjects. */
export async function readSelection(
  project: Project,
  selection: Selection,
): Promise<{ named: FoundCriterion[]; subjects: BoundSubject[]; unseen: string[] }> {
  const { entry, words } = splitSelection(selection);
  if (words.length === 0)
    return { named: [], ...(await readBoundSubjects(project, await knownTargets(project, selection))) };
  const ids = words.filter((word) => namesCriterion(project, word, entry));
  const named = await mapInTurn(ids, (id) => findCriterion(project, id, entry));
  const others = words.filter((word) => !ids.includes(word));
  const targets = others.length > 0 ? await namedTargets(project, { gate: entry?.name, subjects: others }) : [];
  const subjects = await mapInTurn(targets, (target) => readBoundSubject(project, target));
  return { named, subjects, unseen: subjects.flatMap(({ unseen }) => unseen) };
}

function describeCriteria({ found }: BoundSubject): ListedCriterion[] {
  const bindings = groupBy(found.bindings, ({ criterion }) => criterion);
  return found.criteria.map(({ id, text, location }) => {
    const own = decidingBindings(bindings.get(id) ?? []);
    return {
      id,
      text,
      at: location,
      tests: unique(own.flatMap(({ test, target }) => (test ? target : []))),
      checks: own.flatMap(({ test, target }) => (test ? [] : target)),
      problems: own.flatMap(({ problem }) => problem ?? []),
    };
  });
}
