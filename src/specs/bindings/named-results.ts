import { NESTING, type TestResult } from "../../toolchains/result.ts";
import { IdIndex, idsIn, readTargets } from "../../toolchains/source/ids.ts";
import { languageOf, type TestFile } from "../../toolchains/source/test-file.ts";
import type { ResultIndex } from "./result-index.ts";

/** Indexes a run's test results by the criterion ids that their titles or reported properties name. */
export function indexNamedResults(results: ResultIndex, files: readonly TestFile[]): IdIndex<TestResult> {
  const index = new IdIndex<TestResult>();
  const goIds = files
    .filter(({ path }) => languageOf(path) === "go")
    .flatMap(({ text }) => idsIn(text))
    .sort((a, b) => b.length - a.length);
  const isTest = (name: string): boolean => results.titles().has(name.replaceAll("/", NESTING));
  for (const result of results.naming()) {
    for (const id of result.verifies?.flatMap(readTargets) ?? []) index.add(id, result);
    if (!result.title.includes("#")) continue;
    const goName = result.title.replaceAll(NESTING, "/");
    const isGo = /^(Test|Example|Fuzz)[^\s/#]*\/\S*$/.test(goName) && languageOf(result.file) !== "script";
    index.add(isGo ? restoreGoName(goName, goIds, isTest) : result.title, result);
  }
  return index;
}

/**
 * Go writes a space as `_` and puts `/` between a test and its subtest, and an id may hold both marks. This turns
 * them back into spaces, except inside an id as the package's source spells it, and a `/` that follows no real parent.
 */
function restoreGoName(name: string, spelledIds: readonly string[], isTest: (name: string) => boolean): string {
  const kept = new Set<number>();
  for (const id of spelledIds) {
    for (let at = name.indexOf(id); at >= 0; at = name.indexOf(id, at + 1)) {
      const isWhole = !/[\p{L}\p{N}-]/u.test((name[at - 1] ?? "") + (name[at + id.length] ?? ""));
      if (isWhole) for (let offset = 0; offset < id.length; offset++) kept.add(at + offset);
    }
  }
  return name.replace(/[_/]/g, (mark, at: number) => {
    const isSeparator = mark === "_" || at === name.indexOf("/") || isTest(name.slice(0, at));
    return isSeparator && !kept.has(at) ? " " : mark;
  });
}
