import { groupBy, unique } from "../base/collections.ts";
import { Refusal } from "../base/errors.ts";
import { namedTargets, type Selection, splitSelection } from "../gates/select.ts";
import type { Project } from "../repo/project.ts";
import { type Binding, type DeadBinding, decidingBindings, declaredId } from "../specs/bindings/binding.ts";
import { isWithin } from "../specs/bindings/locate.ts";
import { TestSources } from "../specs/bindings/sources.ts";
import { subjectBindings } from "../verify/bindings.ts";
import { inspectSubject } from "../verify/subject-state.ts";
import { findDeadBindings } from "./dead-bindings.ts";
import {
  type BoundSubject,
  findCriterion,
  isCriterionId,
  namesCriterion,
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
  const subjects = await readBoundSubjects(project, await knownTargets(project, {}));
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
  const listed: ListedCriteria = { criteria: [], unseen: [], dead: [] };
  const isCriterion = (word: string): boolean => (entry ? isCriterionId(word) : namesCriterion(project, word));
  for (const word of words.filter(isCriterion)) {
    const { criterion, ...subject } = await findCriterion(project, word, entry);
    listed.criteria.push(...describeCriteria(subject).filter(({ id }) => id === criterion.id));
  }
  const subjects = words.filter((word) => !isCriterion(word));
  if (words.length > 0 && subjects.length === 0) return listed;
  const read = await readSubjects(project, { gate: entry?.name, subjects }, listed.unseen);
  listed.criteria.push(...read.flatMap(describeCriteria));
  listed.dead =
    words.length > 0 || entry ? read.flatMap(({ found }) => found.dead) : await findDeadBindings(project, read);
  return listed;
}

/** A subject that was named must be readable. Of all subjects, one that is not is only noted. */
export async function readSubjects(project: Project, selection: Selection, unseen: string[]): Promise<BoundSubject[]> {
  const isNamed = (selection.subjects ?? []).length > 0;
  const subjects: BoundSubject[] = [];
  for (const target of await (isNamed ? namedTargets : knownTargets)(project, selection)) {
    try {
      const inspected = await inspectSubject(project, target);
      const found = await subjectBindings(project, target, inspected);
      unseen.push(...(inspected.unseen ?? []), ...found.notes);
      subjects.push({ target, found });
    } catch (error) {
      if (isNamed || !(error instanceof Refusal) || error.code === "BAD_BINDINGS") throw error;
      unseen.push(error.message.split("\n", 1)[0] ?? "");
    }
  }
  return subjects;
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
