import { unique } from "../../base/collections.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { TestResult } from "../../toolchains/result.ts";
import { languageOf, type TestFile } from "../../toolchains/source/test-file.ts";
import type { FoundBindings } from "./find.ts";
import { ResultIndex } from "./result-index.ts";
import { TestSources } from "./sources.ts";

/** The test files that `matchResults` needs: those with a bound test, and those that a report could confuse. */
export async function filesToMatch(
  snapshot: Snapshot,
  found: FoundBindings,
  results: readonly TestResult[],
): Promise<TestFile[]> {
  const sources = TestSources.open(snapshot);
  const reported = ResultIndex.of(results);
  // A runner may be set to run files that do not look like tests.
  const mentioning = (await sources.mentions()).flatMap(({ file }) => (reported.inFile(file).length > 0 ? file : []));
  const bound = new Set([
    ...found.files.map(({ path }) => path),
    ...found.written.flatMap(({ test }) => test?.declaration?.path ?? []),
    ...mentioning,
  ]);
  const sharing = await listSharingFiles(sources, found);
  const neighbours = [...bound].flatMap((file) => reported.neighbours(file));
  const isScript = (file: string): boolean => languageOf(file) === "script";
  const needsAllScripts = reported.fileless().length > 0 && [...bound].some(isScript);
  const scripts = needsAllScripts ? [...(await sources.texts()).keys()].filter(isScript) : [];
  return sources.parse(unique([...bound, ...sharing, ...neighbours, ...scripts]));
}

/** The files that import a bound test, and the other files whose tests those may run. */
async function listSharingFiles(sources: TestSources, { written, imports }: FoundBindings): Promise<string[]> {
  const bound = unique(written.flatMap(({ test }) => test?.declaration?.path ?? []));
  const importers = new Set(bound.flatMap((file) => imports?.importers(file) ?? []));
  if (importers.size === 0) return [];
  const isImported = (file: string): boolean => imports?.importers(file).some((each) => importers.has(each)) ?? false;
  return [...importers, ...[...(await sources.texts()).keys()].filter(isImported)];
}
