import { flatMapInTurn, unique } from "../../base/collections.ts";
import { digestOf, sha256 } from "../../base/digest.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { isContradicted, type SuiteRun } from "../../execution/checks/suites.ts";
import type { Executor } from "../../execution/executor.ts";
import { Prover } from "../../execution/proof/prover.ts";
import { readFilesAt } from "../../execution/proof/replaced.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { Locator } from "../../specs/bindings/locate.ts";
import { TestSources } from "../../specs/bindings/sources.ts";
import { loadRunner, reportsTests, suitesForFile } from "../../toolchains/choose.ts";
import { isFailure, type TestResult } from "../../toolchains/result.ts";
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
export async function runOnBase(context: FactContext, files?: readonly string[]): Promise<SuiteRun[]> {
  const { session } = context;
  const { base, head } = context.change;
  const present = await base.projectFiles();
  const executor = await (base === head ? session.executorFor(base) : session.isolatedExecutorFor(base));
  // The base may lack a suite's folder.
  const runs = await orRefusal(async () => {
    const own = await executor.run({ tests: files?.filter((file) => present.has(file)) });
    return flatMapInTurn(own, async (run) => [await confirmFailures(context, executor, run)]);
  });
  return runs instanceof Refusal ? [] : runs;
}

/**
 * A failure on the base excuses the work. Where files share a process, one may fail only for lack of the files before
 * it, so the whole suite must have shown that failure too. That takes one run for each base.
 */
async function confirmFailures({ change, fresh }: FactContext, executor: Executor, run: SuiteRun): Promise<SuiteRun> {
  const isPartial = run.only !== undefined || [...(run.kept?.values() ?? [])].some(({ origin }) => origin);
  const suite = (await executor.suites()).find(({ name }) => name === run.name);
  const failures = listFailures(run);
  if (!suite || !isPartial || failures.length === 0) return run;
  if (!run.sharedTrace?.together && !(await loadRunner(suite))?.capabilities.sharesProcess) return run;

  const { cache, commit } = change.base;
  const entry = [`base-failures/${sha256(suite.name).slice(0, 24)}`, digestOf([commit, suite.suite])] as const;
  const confirmed = fresh ? undefined : cache?.get<string[]>(...entry);
  if (failures.every((each) => confirmed?.includes(each))) return run;
  const whole = await executor.runAfresh(suite);
  cache?.set(...entry, listFailures(whole));
  return whole;
}

/** Digests, since nothing redacts the cache. */
function listFailures({ tests, errors }: SuiteRun): string[] {
  const failed = tests.filter(({ status }) => isFailure(status));
  return [...failed.map(({ id }) => id), ...errors.flatMap(({ files }) => files ?? "")].map((each) => sha256(each));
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
