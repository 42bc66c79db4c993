import { groupBy } from "../../base/collections.ts";
import { ownerOf } from "../../repo/git/claims.ts";
import { NESTING } from "../../toolchains/result.ts";
import type { Declaration } from "../../toolchains/source/test-file.ts";
import {
  type Bindable,
  type Binding,
  bodyDigest,
  type DeadBinding,
  declaredId,
  declaredTest,
  wordsDigest,
} from "./binding.ts";
import { BINDINGS_FILE, type Entry, type EntryTest, SHARED } from "./file.ts";
import { criterionNames, onlyOne } from "./names.ts";
import type { TestSources } from "./sources.ts";
import { declaresCase } from "./titles.ts";

// Follows each entry of the bindings file to the criterion and the tests that it means today.

export const FIX_HINT = ' Run "verdict bind --fix".';

export interface Specs {
  /** Whether two owners are versions of one spec, as a delta is of the spec that it changes. */
  isSameSpec(owner: string, other: string): boolean;
  /** The criteria of every spec in the repository. It is slow, and called only to rule out a rival. */
  everyCriterion(): Promise<readonly Bindable[]>;
}

export interface Followed {
  bindings: Binding[];
  dead: DeadBinding[];
  /** The criterion that each entry means, for the entries that mean one of these. */
  criteria: Map<Entry, Bindable>;
}

export async function followEntries(
  entries: readonly Entry[],
  criteria: readonly Bindable[],
  sources: TestSources,
  specs: Specs,
): Promise<Followed> {
  const followed: Followed = { bindings: [], dead: [], criteria: new Map() };
  if (entries.length === 0) return followed;
  const find = criterionFinder(criteria, specs);
  const owners = new Set(criteria.map(({ id }) => ownerOf(id)));
  for (const entry of entries) {
    const criterion = await find(entry);
    if (criterion) {
      followed.criteria.set(entry, criterion);
      for (const test of entry.tests) followed.bindings.push(...(await entryBindings(criterion, entry, test, sources)));
    } else if (owners.has(ownerOf(entry.id))) {
      const message = `${BINDINGS_FILE} names ${entry.id}, but there is no such criterion.${FIX_HINT}`;
      followed.dead.push({ id: entry.id, at: BINDINGS_FILE, message });
    }
  }
  return followed;
}

/** The words count for more than the id, which a renumbering gives to another criterion. */
function criterionFinder(criteria: readonly Bindable[], specs: Specs): (entry: Entry) => Promise<Bindable | undefined> {
  const names = criterionNames(criteria);
  const byId = new Map(criteria.map((criterion) => [criterion.id, criterion]));
  const byWords = groupBy(criteria, wordsDigest);
  return async (entry) => {
    const named = byId.get(names.get(entry.id) ?? "");
    if (named && wordsDigest(named) === plainDigest(entry.words)) return named;
    const worded = onlyOne(byWords.get(entry.words ?? ""));
    const isHeir =
      worded && (specs.isSameSpec(ownerOf(entry.id), ownerOf(worded.id)) || (await hasMoved(entry, specs)));
    return isHeir ? worded : named;
  };
}

/** Whether an entry's criterion has left its spec, and only one other spec has its words. */
async function hasMoved({ id, words }: Entry, specs: Specs): Promise<boolean> {
  const all = await specs.everyCriterion();
  const [first, ...others] = all.filter((criterion) => wordsDigest(criterion) === words).map(({ id }) => ownerOf(id));
  if (first === undefined || all.some((criterion) => criterion.id === id)) return false;
  return others.every((owner) => specs.isSameSpec(owner, first));
}

async function entryBindings(
  { id: criterion }: Bindable,
  { id: written, words }: Entry,
  test: EntryTest,
  sources: TestSources,
): Promise<Binding[]> {
  const madeFor =
    words === undefined ? undefined : { words: plainDigest(words), test: plainDigest(test.digest) || undefined };
  const common = { criterion, written, origin: "file", madeFor } as const;
  const found = await followTest(test, sources);
  if (found.length > 0) return found.map((declaration) => ({ ...common, ...declaredTest(declaration) }));
  const problem = `the bound test ${test.id} does not exist. Run "verdict bind --fix"`;
  return [{ ...common, target: test.id, test: { file: splitTestId(test.id).file }, problem }];
}

/** The tests with this id. Failing that, the one with the same body, or with the same title if its file is gone. */
export async function followTest({ id, digest }: EntryTest, sources: TestSources): Promise<Declaration[]> {
  const named = await testsById(id, sources);
  if (named.length > 0) return named;
  const { file, title } = splitTestId(id);
  const all = (await sources.parseAll()).flatMap(({ declarations }) => declarations);
  const sameBody = all.filter((test) => bodyDigest(test) === digest);
  const isFileGone = !(await sources.texts()).has(file);
  const sameTitle = all.filter((test) => splitTestId(declaredId(test)).title === title);
  const wasAlone = digest !== undefined && !digest.endsWith(SHARED);
  const moved =
    onlyOne(sameBody) ?? (isFileGone && wasAlone && title.includes(NESTING) ? onlyOne(sameTitle) : undefined);
  return moved ? [moved] : [];
}

/** The declared tests with this id, or the one case of a table that has it. */
export async function testsById(id: string, sources: TestSources): Promise<Declaration[]> {
  const { file, title } = splitTestId(id);
  const declarations = (await sources.parse([file]))[0]?.declarations ?? [];
  const exact = declarations.filter((test) => declaredId(test) === id);
  if (exact.length > 0) return exact;
  const table = onlyOne(declarations.filter((test) => declaresCase(test, title)));
  return table ? [{ ...table, title }] : [];
}

export function splitTestId(id: string): { file: string; title: string } {
  const mark = id.indexOf("::");
  return mark < 0 ? { file: id, title: "" } : { file: id.slice(0, mark), title: id.slice(mark + 2) };
}

function plainDigest(digest = ""): string {
  return digest.replace(SHARED, "");
}
