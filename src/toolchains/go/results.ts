import { groupBy, unique } from "../../base/collections.ts";
import { attempt } from "../../base/errors.ts";
import {
  type Failure,
  mergeAttempts,
  NESTING,
  type SuiteError,
  type TestOutcome,
  type TestResult,
  testId,
} from "../result.ts";
import type { SuiteCheckout, SuiteResult } from "../runner.ts";
import { ANY } from "../source/declarations.ts";
import { type Declaration, readTestFiles, type TestFile } from "../source/test-file.ts";
import type { Filter } from "./events.ts";
import { FailureReader } from "./failure.ts";
import { decideOutcomes, findPackageFailure } from "./outcomes.ts";
import { GoPackages } from "./packages.ts";
import type { GoReport, PackageRun, TestRun } from "./report.ts";

interface Attempt {
  test: TestRun;
  outcome: TestOutcome;
}

/** `stderr` holds the compiler's messages before Go 1.24. */
export async function readResults(
  checkout: SuiteCheckout,
  root: string,
  report: GoReport,
  stderr: string,
): Promise<Pick<SuiteResult, "tests" | "errors">> {
  const { snapshot } = checkout.workspace;
  const packages = await GoPackages.open(snapshot, checkout.cwd);
  const started = report.packages.filter(
    ({ tests, ending }) => tests.length > 0 || (ending !== "pass" && ending !== "skip"),
  );
  await snapshot.preload(started.flatMap(({ importPath }) => packages.testFiles(importPath)));
  const tests: TestResult[][] = [];
  const errors: SuiteError[] = [];
  for (const [importPath, runs] of groupBy(started, (run) => run.importPath)) {
    const paths = packages.testFiles(importPath);
    const files = await readTestFiles(snapshot, paths);
    const reader = new FailureReader(files, root);
    for (const run of runs) {
      const failure = run.failedBuild
        ? readBuildFailure(run.failedBuild, report, stderr)
        : findPackageFailure(run, reader);
      if (failure) errors.push({ files: paths, failure });
    }
    tests.push(readPackage(checkout.name, runs, files, reader));
  }
  return { tests: tests.flat(), errors };
}

function readBuildFailure(failedBuild: string, { buildOutput }: GoReport, stderr: string): Failure {
  const isOwn = (part: string): boolean => part.split(/\s/, 2)[1]?.replace(/_test$/, "") === failedBuild;
  const detail = buildOutput.get(failedBuild) ?? stderr.split(/^(?=# )/m).find(isOwn) ?? stderr;
  const message = detail.split("\n").find((line) => /^[^#\s]/.test(line)) ?? `${failedBuild} did not build`;
  return { kind: "error", message, detail };
}

function readPackage(
  suite: string,
  runs: readonly PackageRun[],
  files: readonly TestFile[],
  reader: FailureReader,
): TestResult[] {
  const declared = groupBy(
    files.flatMap((file) => file.declarations),
    ({ title }) => title,
  );
  const attempts = runs.flatMap((run) =>
    [...decideOutcomes(run, reader)].map(([test, outcome]): Attempt => {
      const isCut = outcome.status === "passed" && mayLackSubtests(test, run.filter, declared);
      return { test, outcome: isCut ? { status: "not-run", reason: "ran under a filter of its subtests" } : outcome };
    }),
  );
  const byName = groupBy(attempts, ({ test }) => test.name);
  return [...byName].map(([name, repeats]) => {
    const title = withoutCounters(name, byName).replaceAll("/", NESTING);
    const place = findPlace(title, declared, files);
    const durationMs = repeats.reduce((sum, { test }) => sum + (test.seconds ?? 0) * 1000, 0);
    return {
      id: testId(place.file, title),
      suite,
      title,
      ...place,
      ...mergeAttempts(repeats.map(({ outcome }) => outcome)),
      durationMs,
    };
  });
}

/** Go tells subtests of one name apart as `name`, `name#01`, … */
function withoutCounters(name: string, known: ReadonlyMap<string, unknown>): string {
  return name.replace(/#\d{2,}(?=\/|$)/g, (counter, offset) => (known.has(name.slice(0, offset)) ? "" : counter));
}

function findPlace(
  title: string,
  declared: ReadonlyMap<string, Declaration[]>,
  files: readonly TestFile[],
): Pick<TestResult, "file" | "line" | "candidateFiles"> {
  const [outermost = "", method] = title.split(NESTING);
  const starters = declared.get(outermost) ?? [];
  // The methods of a suite, as in testify, may stand in another file than the function that starts it.
  const methods = declared.get(ANY + NESTING + method) ?? [];
  const beside = methods.filter((each) => starters.some((starter) => starter.path === each.path));
  const owners = [beside, methods, starters].find((each) => each.length > 0) ?? [];
  const candidates = unique((owners.length > 0 ? owners : files).map((each) => each.path));
  const [file] = candidates;
  // One name is in two files under opposite build tags, or in a package and its `_test` package.
  if (file === undefined || candidates.length > 1) return { file: "", candidateFiles: candidates };
  const [exact, namesake] = declared.get(title) ?? [];
  return exact?.path === file && !namesake ? { file, line: exact.line } : { file };
}

/** Under `-run TestX/a` or `-skip TestX/b`, Go reports `TestX` as passed and says nothing of what it left out. */
function mayLackSubtests(test: TestRun, { run, skip }: Filter, declared: ReadonlyMap<string, unknown>): boolean {
  const names = test.name.split("/");
  const reachesBelow = (pattern = ""): boolean =>
    pattern.split(/\|(?![^(]*\))/).some((branch) => {
      const levels = branch.split("/");
      return levels.length > names.length && names.every((name, index) => mayMatch(levels[index] ?? "", name));
    });
  if (!reachesBelow(run) && !reachesBelow(skip)) return false;
  const prefix = names.join(NESTING) + NESTING;
  return test.children.length > 0 || [...declared.keys()].some((title) => title.startsWith(prefix));
}

function mayMatch(pattern: string, name: string): boolean {
  return attempt(() => new RegExp(pattern).test(name)) ?? true;
}
