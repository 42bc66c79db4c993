import { groupBy, unique } from "../../base/collections.ts";
import { byExitCode } from "../../execution/checks/command.ts";
import { runProjectSuites } from "../../execution/checks/project-suites.ts";
import type { SuiteRun } from "../../execution/checks/suites.ts";
import type { Executor } from "../../execution/executor.ts";
import { declaresCase } from "../../specs/bindings/titles.ts";
import { suitesForFile } from "../../toolchains/choose.ts";
import { isInDependencyFolder, isManifest } from "../../toolchains/known.ts";
import { isFailure, NESTING, type SuiteError, type TestResult } from "../../toolchains/result.ts";
import type { Declaration } from "../../toolchains/source/declarations.ts";
import { isTestOnly, isTestPath } from "../../toolchains/source/paths.ts";
import type { Change } from "../change/change.ts";
import { type FactContext, oncePerChange } from "./context.ts";
import type { Facts, FailedCommand, UnpassedTest } from "./facts.ts";
import { findLeftOutside } from "./left-outside.ts";
import { hasPerTestResults, runOnBase } from "./test-results.ts";

type Failures = Pick<Facts, "failedCommands" | "unpassedTests" | "suiteErrors" | "leftOutside" | "unseen">;
type CommandRun = Omit<FailedCommand, "failsOnBase">;

/** All that does not pass on the work's source, and how it fared on the base. Only what does not pass runs there. */
export const findFailures: (context: FactContext) => Promise<Failures> = oncePerChange(compareFailures);

async function compareFailures(context: FactContext): Promise<Failures> {
  const { session, change, runs } = context;
  const { failed, unseen } = await runCommands(context, await session.executorFor(change.head));
  const onBase =
    failed.length > 0 ? await runCommands(context, await session.isolatedExecutorFor(change.base)) : undefined;

  const opaque = runs.filter(failsAsWhole);
  const reporting = runs.filter((run) => !opaque.includes(run));
  const unpassed = listUnpassedTests(change, reporting);
  const errors = reporting.flatMap((run) => run.errors.map((error) => ({ run, error })));
  const silent = runs.every((run) => hasPerTestResults(run) && run.errors.length === 0)
    ? listSilentTests(change, runs)
    : [];

  const files = [...unpassed.map(({ test }) => test.file), ...errors.flatMap(({ error }) => error.files ?? "")];
  const formerFiles = listFormerFiles(change, files);
  const baseFiles = unique([...files, ...formerFiles, ...silent.map(({ before }) => before.path)]);
  // A run cannot be narrowed to a file that no runner is known to take, such as a doctest in a text file.
  const suites = await (await session.executorFor(change.head)).suites();
  const canNarrow = opaque.length === 0 && files.every((file) => suitesForFile(suites, file).length > 0);
  const baseRuns =
    baseFiles.length + opaque.length > 0 ? await runOnBase(context, canNarrow ? baseFiles : undefined) : [];
  const baseTests = baseRuns.flatMap(({ tests }) => tests);
  const baseById = groupBy(baseTests, ({ id }) => id);
  const moved = baseTests.filter(({ file }) => formerFiles.includes(file));
  const failedOnBase = [...(onBase?.failed ?? []), ...baseRuns.filter(failsAsWhole)];

  return {
    failedCommands: [...opaque.map((run): CommandRun => ({ ...run, kind: "suite" })), ...failed].map(
      ({ name, command, kind, result }) => ({
        name,
        command,
        kind,
        result,
        failsOnBase: failedOnBase.some((other) => other.name === name && other.command === command),
      }),
    ),
    unpassedTests: [
      ...unpassed.map(({ run, test }) => ({
        test,
        onBase: (baseById.get(test.id) ?? moved.filter(({ title }) => title === test.title)).map(
          ({ status }) => status,
        ),
        failures: run.tests.filter(({ id, status }) => id === test.id && isFailure(status)).length,
        followsError: run.errors.length > 0,
        rerun: run.rerun(test),
      })),
      ...silent.flatMap((pair) => describeSilentTest(pair, baseTests)),
    ],
    suiteErrors: errors.map(({ run, error }) => ({
      error,
      suite: run.name,
      command: run.command,
      isOnBase: baseRuns.some((each) => each.errors.some((other) => isSameError(error, other))),
      ranNothing: !run.tests.some(({ status }) => status === "passed" || status === "failed"),
    })),
    leftOutside: findLeftOutside(context, baseRuns),
    unseen: unseen.map((why) => ({ why })),
  };
}

export async function findBorrowedPackages({ project, head, files }: Change): Promise<Facts["borrowedPackages"]> {
  const { in_place, setup, copy = [] } = project.settings.checkout ?? {};
  const borrows = (in_place && !setup) || copy.some((each) => isInDependencyFolder(`${each}/`));
  const manifest = files.find(({ path }) => isManifest(path))?.path;
  return borrows && manifest ? { manifest, source: await head.sourceDigest() } : undefined;
}

/** Runs `build:` and `lint:` and, where the settings name no suite, the one that the project's files declare. */
async function runCommands(
  { session, change, runs }: FactContext,
  executor: Executor,
): Promise<{ failed: CommandRun[]; unseen: string[] }> {
  const { progress } = session;
  const found = runs.length === 0 ? await runProjectSuites({ executor, progress }) : { runs: [], unseen: [] };
  const all = found.runs.map((run): CommandRun => ({ ...run, kind: "suite" }));
  for (const name of change.files.length > 0 ? (["build", "lint"] as const) : []) {
    const command = change.project.settings[name];
    if (command === undefined) continue;
    progress(`Running ${name}: ${command}`);
    await executor.reset();
    all.push({ name, command, kind: "check", result: byExitCode(await executor.exec(command)) });
  }
  return { failed: all.filter(({ result }) => result.status !== "passed"), unseen: found.unseen };
}

function failsAsWhole(run: SuiteRun): boolean {
  return !hasPerTestResults(run) && run.result.status !== "passed";
}

/** The failed tests, and those that did not run in an edited file or in one that uses an edited helper. */
function listUnpassedTests({ files }: Change, runs: readonly SuiteRun[]): { run: SuiteRun; test: TestResult }[] {
  const changed = files.map(({ path }) => path);
  const helpers = changed.filter(isTestOnly);
  const users = runs
    .flatMap(({ traces = [] }) => traces)
    .filter(({ paths }) => helpers.some((file) => paths.includes(file)));
  const edited = new Set([...changed, ...users.map(({ file }) => file)]);
  return runs.flatMap((run) => {
    const tests = run.tests.filter(
      ({ file, status }) => status === "failed" || (edited.has(file) && status !== "passed" && status !== "flaky"),
    );
    // A parent fails with its subtest.
    const leaves = tests.filter(({ id }) => !tests.some((other) => other.id.startsWith(id + NESTING)));
    return leaves.map((test) => ({ run, test }));
  });
}

/** The deleted test files, if one of these files is new and may be one of them under another name. */
function listFormerFiles({ files: changed }: Change, files: readonly string[]): string[] {
  if (!changed.some(({ path, change }) => change === "added" && files.includes(path))) return [];
  return changed.filter(({ path, change }) => change === "deleted" && isTestPath(path)).map(({ path }) => path);
}

/**
 * Tests that are still written and are in no report: one under a condition, in a module that skips itself, or in a
 * file whose new name the runner passes over.
 */
function listSilentTests(change: Change, runs: readonly SuiteRun[]): { before: Declaration; after: Declaration }[] {
  const files = new Set(change.files.map(({ path }) => path));
  const reported = runs.flatMap(({ tests }) => tests).filter(({ file }) => file === "" || files.has(file));
  // A test that moved into a shared helper or a base class is reported under other groups.
  const isReported = (test: Declaration): boolean =>
    reported.some(
      ({ title }) =>
        declaresCase(test, title) || declaresCase({ ...test, title: test.name }, title.split(NESTING).at(-1) ?? ""),
    );
  return change.tests.flatMap(({ before, after }) =>
    runs.length > 0 && before && after && !isReported(after) && !isReported(before) ? { before, after } : [],
  );
}

function describeSilentTest(
  { before, after }: { before: Declaration; after: Declaration },
  baseTests: readonly TestResult[],
): UnpassedTest[] {
  const result = baseTests.find(({ file, title }) => file === before.path && declaresCase(before, title));
  if (!result) return [];
  const reason = "is still written, but no longer runs";
  const test = {
    ...result,
    file: after.path,
    line: after.line,
    status: "not-run",
    failure: undefined,
    reason,
  } as const;
  return [{ test, onBase: [result.status], failures: 0 }];
}

function isSameError({ files, failure }: SuiteError, other: SuiteError): boolean {
  return files ? files.join() === other.files?.join() : !other.files && other.failure.message === failure.message;
}
