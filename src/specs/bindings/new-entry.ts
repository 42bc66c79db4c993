import { groupBy } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import { NESTING } from "../../toolchains/result.ts";
import type { Declaration } from "../../toolchains/source/test-file.ts";
import { type Bindable, bodyDigest, declaredId, wordsDigest } from "./binding.ts";
import { splitTestId, testsById } from "./entries.ts";
import { type EntryTest, SHARED } from "./file.ts";
import { listNearest, NEAREST, nearestIds } from "./nearest.ts";
import type { TestSources } from "./sources.ts";

// What `verdict bind` needs for a new entry of the bindings file: the test that was named, and the digests to keep.

/** The test that a person means by its id or by `file:line`. `fromRoot` turns a typed path into the repository's. */
export async function findTest(
  word: string,
  sources: TestSources,
  fromRoot: (file: string) => string,
): Promise<Declaration> {
  const [, path, line] = word.includes("::") ? [] : (/^(.+?):(\d+)(?::\d+)?$/.exec(word) ?? []);
  const { file: typed, title } = splitTestId(path ?? word);
  const file = (await sources.texts()).has(typed) ? typed : fromRoot(typed);
  const declarations = (await sources.parse([file]))[0]?.declarations ?? [];
  // pytest and cargo print `::` between groups, and people paste that.
  const [found] = line
    ? declarations.filter((test) => test.line <= Number(line) && Number(line) <= test.endLine).slice(-1)
    : [
        ...(await testsById(`${file}::${title}`, sources)),
        ...(await testsById(`${file}::${title.replaceAll("::", " > ")}`, sources)),
      ];
  // A line between a group's tests is more likely a slip than a wish for all of them.
  if (found && !(line && found.isGroup && found.line !== Number(line))) return found;

  const pool = declarations.length > 0 ? declarations : (await sources.parseAll()).flatMap((each) => each.declarations);
  const nearest =
    line && declarations.length > 0
      ? nearestByLine(pool, Number(line))
      : nearestIds(`${file}::${title}`, title, pool.map(declaredId));
  throw new Refusal("UNKNOWN_TEST", `There is no test ${word}.${listNearest(nearest)}"verdict tests" lists them all.`);
}

function nearestByLine(tests: readonly Declaration[], line: number): string[] {
  const sorted = tests.toSorted((a, b) => Math.abs(a.line - line) - Math.abs(b.line - line));
  return sorted.slice(0, NEAREST).map((test) => `${declaredId(test)} (line ${test.line})`);
}

/** The digest of a criterion's words, marked if another criterion of its spec has the same. */
export function entryWords(criterion: Bindable, siblings: readonly Bindable[]): string {
  const words = wordsDigest(criterion);
  return siblings.some((other) => other.id !== criterion.id && wordsDigest(other) === words) ? words + SHARED : words;
}

/** Gives a test as the bindings file keeps it. Its digest is marked if another test could be taken for it after a move. */
export async function entryTestMaker(sources: TestSources): Promise<(test: Declaration) => EntryTest> {
  const all = (await sources.parseAll()).flatMap(({ declarations }) => declarations);
  const byBody = groupBy(all, bodyDigest);
  // Only a title with a group is ever followed.
  const grouped = all.filter(({ title }) => title.includes(NESTING));
  const byTitle = groupBy(grouped, ({ title }) => title);
  return (test) => {
    const digest = bodyDigest(test);
    const isShared = [byBody.get(digest), byTitle.get(test.title)].some((tests = []) => tests.length > 1);
    return { id: declaredId(test), digest: isShared ? digest + SHARED : digest };
  };
}
