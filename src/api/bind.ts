import { mapInTurn, unique } from "../base/collections.ts";
import { orRefusal, Refusal } from "../base/errors.ts";
import { readText, replaceUserFile, resolveInside } from "../base/files.ts";
import { acquireLock } from "../base/lock.ts";
import { gateNamed } from "../gates/list.ts";
import { ownerOf } from "../repo/git/claims.ts";
import type { Project } from "../repo/project.ts";
import { type Bindable, type DeadBinding, declaredId, wordsDigest } from "../specs/bindings/binding.ts";
import { FIX_HINT, type Followed, followEntries, followTest } from "../specs/bindings/entries.ts";
import {
  BINDINGS_FILE,
  type Entry,
  type EntryTest,
  formatEntries,
  hasConflict,
  parseEntries,
  resolveConflict,
  SHARED,
} from "../specs/bindings/file.ts";
import { mergeAttributeAddition } from "../specs/bindings/merge-attribute.ts";
import { entryTestMaker, entryWords, findTest } from "../specs/bindings/new-entry.ts";
import { TestSources } from "../specs/bindings/sources.ts";
import type { Declaration } from "../toolchains/source/test-file.ts";
import { specsOfGate } from "../verify/bindings.ts";
import { findDeadBindings, withNamedSubjects } from "./dead-bindings.ts";
import { type BoundSubject, findCriterion, readBoundSubjects } from "./find-criterion.ts";
import { type CallOptions, openProject } from "./open.ts";
import { knownTargets } from "./status.ts";

export interface BindOptions extends CallOptions {
  /** Its id, or a short form that is unambiguous. */
  criterion: string;
  /** Test ids, or `file:line`. With none, the tests that it has are confirmed for its present words, or all removed. */
  tests?: readonly string[];
  remove?: boolean;
  /** Only needed where the id does not tell. */
  gate?: string;
}

export interface Bound {
  criterion: string;
  /** The tests that the bindings file now gives it. */
  tests: string[];
  file: string;
}

export interface FixedBindings {
  /** Criteria and tests that the file now names by their new ids. */
  followed: { from: string; to: string }[];
  /** Bindings that lead nowhere. They are left as they are, for a person to bind again or remove. */
  dead: DeadBinding[];
  /** Criteria whose words changed while their tests did not. */
  suspect: string[];
  /** Present when the file had a merge conflict, which is now resolved. */
  resolved?: boolean;
  file: string;
}

/** The working tree's tests, as the bindings file names them. */
interface Tests {
  sources: TestSources;
  toEntry(test: Declaration): EntryTest;
  /** The test that a person means by its id or by `file:line`. */
  find(word: string): Promise<Declaration>;
}

/** A test of an entry, as the file has it and as it is today. */
interface FollowedTest {
  written: EntryTest;
  now: EntryTest;
}

/** Binds tests to a criterion in the bindings file, or removes them. No test is edited or run. */
export async function bind(options: BindOptions): Promise<Bound> {
  const { criterion: word, tests: testWords = [], remove = false } = options;
  const project = await openProject(options);
  const gate = options.gate ? gateNamed(options.gate) : undefined;
  const meant = await orRefusal(() => findCriterion(project, word, gate));

  return editEntries(project, async (entries) => {
    if (meant instanceof Refusal) {
      // A dead entry can only be named as it is written.
      if (!remove || !entries.some(({ id }) => id === word)) throw meant;
      return { entries: entries.filter(({ id }) => id !== word), result: bound(word, []) };
    }
    const { id } = meant.criterion;
    const tests = await openTests(project);
    const meanings = await followSubject(project, meant, entries, tests.sources);
    const own = entries.filter((entry) => meanings.get(entry)?.id === id);
    const had = await followTests(tests, own);
    const chosen = remove ? await removeTests(tests, id, had, testWords) : await addTests(tests, id, had, testWords);
    const kept = [...new Map(chosen.map((test) => [test.id, test])).values()];

    // Removing one test does not confirm the others.
    const words = remove ? own[0]?.words : entryWords(meant.criterion, meant.found.criteria);
    // After a renumbering, another criterion's entry may still be written under this id.
    const others = entries
      .filter((entry) => !own.includes(entry))
      .map((entry) => (entry.id === id ? { ...entry, id: meanings.get(entry)?.id ?? id } : entry));
    return { entries: kept.length > 0 ? [...others, { id, words, tests: kept }] : others, result: bound(id, kept) };
  });
}

async function addTests(
  tests: Tests,
  criterion: string,
  had: readonly FollowedTest[],
  words: readonly string[],
): Promise<EntryTest[]> {
  if (had.length + words.length === 0) {
    const message = `Name a test for ${criterion}, by its id or as file:line. "verdict bind --suggest" proposes some.`;
    throw new Refusal("USAGE", message);
  }
  const added = await mapInTurn(words, tests.find);
  return [...had.map(({ now }) => now), ...added.map(tests.toEntry)];
}

/** The tests that remain. With no words, none does. */
async function removeTests(
  tests: Tests,
  criterion: string,
  had: readonly FollowedTest[],
  words: readonly string[],
): Promise<EntryTest[]> {
  const unwanted = await mapInTurn(words, async (word) => {
    const named = had.find(({ written, now }) => written.id === word || now.id === word);
    const id = named?.now.id ?? declaredId(await tests.find(word));
    if (had.some(({ now }) => now.id === id)) return id;
    throw notInFile(`${id} is not bound to ${criterion}`);
  });
  if (had.length === 0) throw notInFile(`No test is bound to ${criterion}`);
  if (words.length === 0) return [];
  return had.filter(({ now }) => !unwanted.includes(now.id)).map(keepDigest);
}

/** Writes today's ids into the bindings file, for criteria and tests that have moved, and names what is dead. */
export async function fixBindings(options: CallOptions = {}): Promise<FixedBindings> {
  const wasConflicted = await resolveMerge(await openProject(options));
  const project = await openProject(options);
  return editEntries(project, async (entries) => {
    const tests = await openTests(project);
    const { subjects: listed } = await readBoundSubjects(project, await knownTargets(project, {}));
    const ids = entries.map(({ id }) => id);
    const subjects = await withNamedSubjects(project, listed, ids);
    const meanings = await findMeanings(project, subjects, entries, tests.sources);
    const suspect = findSuspectCriteria(subjects);

    const followed: FixedBindings["followed"] = [];
    const fixed = await mapInTurn(entries, async (entry): Promise<Entry> => {
      const meant = meanings.get(entry);
      if (!meant) return entry;
      const { criterion, siblings } = meant;
      const had = await followTests(tests, [entry]);
      const moves = [
        ...had.map(({ written, now }) => ({ from: written.id, to: now.id })),
        { from: entry.id, to: criterion.id },
      ];
      followed.push(...moves.filter(({ from, to }) => from !== to));
      // New digests would confirm a suspect binding, which only `bind` may do.
      const isSuspect = suspect.includes(criterion.id) && entry.words?.replace(SHARED, "") !== wordsDigest(criterion);
      if (isSuspect) return { id: criterion.id, words: entry.words, tests: had.map(keepDigest) };
      return { id: criterion.id, words: entryWords(criterion, siblings), tests: had.map(({ now }) => now) };
    });
    const unfixed = await findDeadBindings(project, subjects);
    const dead = unfixed.map((binding) => ({ ...binding, message: binding.message.replace(FIX_HINT, "") }));
    return {
      entries: mergeEntries(fixed),
      result: { followed, dead, suspect, file: BINDINGS_FILE, ...(wasConflicted && { resolved: true }) },
    };
  });
}

/** Takes a merge's conflict markers out of the file. Staging it is left to the user. */
async function resolveMerge({ root, repository }: Project): Promise<boolean> {
  const text = readText(root, BINDINGS_FILE);
  if (text === undefined || !hasConflict(text)) return false;
  const entries = await resolveConflict(text, await repository.git.attempt(["show", `:1:${BINDINGS_FILE}`]));
  replaceUserFile(resolveInside(root, BINDINGS_FILE), formatEntries(mergeEntries(entries)));
  return true;
}

interface Meaning {
  criterion: Bindable;
  /** All criteria of its spec. */
  siblings: readonly Bindable[];
}

/** An entry serves a spec and its deltas alike, and stays with the one that it names. */
async function findMeanings(
  project: Project,
  subjects: readonly BoundSubject[],
  entries: readonly Entry[],
  sources: TestSources,
): Promise<Map<Entry, Meaning>> {
  const meanings = new Map<Entry, Meaning>();
  for (const subject of subjects) {
    for (const [entry, criterion] of await followSubject(project, subject, entries, sources)) {
      const isNamed = ownerOf(criterion.id) === ownerOf(entry.id);
      if (isNamed || !meanings.has(entry)) meanings.set(entry, { criterion, siblings: subject.found.criteria });
    }
  }
  return meanings;
}

function findSuspectCriteria(subjects: readonly BoundSubject[]): string[] {
  const bindings = subjects.flatMap(({ found }) => found.bindings);
  const suspect = bindings.filter(({ origin, madeFor, problem }) => origin === "file" && madeFor && problem);
  return unique(suspect.map(({ criterion }) => criterion));
}

async function openTests(project: Project): Promise<Tests> {
  const sources = TestSources.open(await project.snapshots.workingTree());
  const fromRoot = (file: string): string => project.repository.relative(file, project.cwd);
  return { sources, toEntry: await entryTestMaker(sources), find: (word) => findTest(word, sources, fromRoot) };
}

/** A test that is gone stays as it is written. */
function followTests({ sources, toEntry }: Tests, entries: readonly Entry[]): Promise<FollowedTest[]> {
  const all = entries.flatMap(({ tests }) => tests);
  return mapInTurn(all, async (written) => {
    const [found] = await followTest(written, sources);
    return { written, now: found ? toEntry(found) : written };
  });
}

/** Today's id, with the digest of the code that was bound. */
function keepDigest({ written, now }: FollowedTest): EntryTest {
  return { ...written, id: now.id };
}

/** The file on disk may be newer than the subject's snapshot, so its entries are followed afresh. */
async function followSubject(
  project: Project,
  { target, found }: BoundSubject,
  entries: readonly Entry[],
  sources: TestSources,
): Promise<Followed["criteria"]> {
  const specs = specsOfGate(project, target, await project.snapshots.workingTree());
  return (await followEntries(entries, found.criteria, sources, specs)).criteria;
}

/** Joins entries for one criterion and its same words. A test that they confirm needs no entry for older words. */
function mergeEntries(entries: readonly Entry[]): Entry[] {
  const merged = new Map<string, Entry>();
  for (const entry of entries) {
    const key = `${entry.id} ${entry.words}`;
    const tests = new Map([...(merged.get(key)?.tests ?? []), ...entry.tests].map((test) => [test.id, test]));
    merged.set(key, { ...entry, tests: [...tests.values()] });
  }
  return [...merged.values()];
}

/** Agents bind in parallel, so the file is read and written under a lock of its own. */
async function editEntries<T>(
  project: Project,
  edit: (entries: Entry[]) => Promise<{ entries: Entry[]; result: T }>,
): Promise<T> {
  const lock = await acquireLock(`${project.repository.stateDir}/bindings-lock`, {});
  try {
    const before = readText(project.root, BINDINGS_FILE);
    const { entries, result } = await edit(await parseEntries(before));
    const after = formatEntries(entries);
    if (after === before || (before === undefined && entries.length === 0)) return result;
    const attributes = mergeAttributeAddition(project.root);
    replaceUserFile(resolveInside(project.root, BINDINGS_FILE), after);
    if (attributes) replaceUserFile(resolveInside(project.root, attributes.file), attributes.bytes);
    return result;
  } finally {
    await lock.release();
  }
}

function bound(criterion: string, tests: readonly EntryTest[]): Bound {
  return { criterion, tests: tests.map(({ id }) => id).sort(), file: BINDINGS_FILE };
}

function notInFile(what: string): Refusal {
  return new Refusal(
    "NOT_BOUND",
    `${what} in ${BINDINGS_FILE}. A title or a comment that binds is removed in the test.`,
  );
}
