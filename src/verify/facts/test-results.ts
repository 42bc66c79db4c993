import { unique } from "../../base/collections.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { isContradicted, type SuiteRun } from "../../execution/checks/suites.ts";
import { Prover } from "../../execution/proof/prover.ts";
import { readFilesAt } from "../../execution/proof/replaced.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { Locator } from "../../specs/bindings/locate.ts";
import { TestSources } from "../../specs/bindings/sources.ts";
import { reportsTests, suitesForFile } from "../../toolchains/choose.ts";
import type { TestResult } from "../../toolchains/result.ts";
import type { Declaration } from "../../toolchains/source/declarations.ts";
import type { FactContext } from "./context.ts";
import type { BaseTestRun } from "./facts.ts";

/** Gives a function from a declared test to its results: one for a plain test, and one for each row of a table. */
export async function locateResults(
  snapshot: Snapshot,
  declarations: readonly Declaration[],
  runs: readonly { tests: TestResult[] }[],
): Promise<(test: Declaration) => TestResult[]> {
  const files = await TestSources.open(snapshot).parse(unique(declarations.map(({ path }) => path)));
  const locator = new Locator(files, unique(runs.flatMap(({ tests }) => tests)));
  return (test) => locator.locate(test).results;
}

export function hasPerTestResults(run: SuiteRun): boolean {
  return run.reports && run.complete && !isContradicted(run);
}

/** Runs these of the base's test files on the base's source, or all of them. */
export async function runOnBase({ session, change }: FactContext, files?: readonly string[]): Promise<SuiteRun[]> {
  const { base, head } = change;
  const present = await base.projectFiles();
  const executor = await (base === head ? session.executorFor(base) : session.isolatedExecutorFor(base));
  // The base may lack a suite's folder.
  const runs = await orRefusal(() => executor.run({ tests: files?.filter((file) => present.has(file)) }));
  return runs instanceof Refusal ? [] : runs;
}

/** Runs the base's version of these test files on the work's source, in the sandbox. A file that could not be run has no result. */
export async function runBaseFiles(
  { session, change: { base, head }, fresh }: FactContext,
  files: readonly string[],
  restored: readonly string[],
): Promise<Map<string, BaseTestRun | undefined>> {
  const keyOf = (file: string): string => `${base.commit} ${head.commit} ${file}`;
  const wanted = files.filter((file) => !session.baseTestRuns.has(keyOf(file)));
  const executor = await session.executorFor(head);
  const suites = (await executor.suites()).filter(reportsTests);
  const refs = wanted.flatMap((file) => suitesForFile(suites, file).map(({ name }) => ({ suite: name, file })));
  const edits = refs.length > 0 ? await readFilesAt(base, restored) : undefined;
  if (edits) {
    session.progress("Running the original version of the edited tests on the new code.");
    const replaced = await (await Prover.open(executor, { base, fresh })).runReplaced(edits, refs);
    const { runs = [], blocked = [] } = replaced.status === "ran" ? replaced : {};
    const tests = runs.flatMap((run) => run.tests);
    const isUnloaded = (file: string): boolean =>
      replaced.status === "not-built" ||
      runs.some((run) => !run.complete || run.errors.some((error) => error.files?.includes(file) ?? true));
    const isReported = (file: string): boolean => tests.some((test) => test.file === file || test.file === "");
    for (const { file } of refs) {
      if (isUnloaded(file) || isReported(file))
        session.baseTestRuns.set(keyOf(file), { tests, blocked, isUnloaded: isUnloaded(file) });
    }
  }
  return new Map(files.map((file) => [file, session.baseTestRuns.get(keyOf(file))]));
}
