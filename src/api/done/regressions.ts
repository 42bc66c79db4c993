import { groupBy, unique } from "../../base/collections.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import type { CheckResult } from "../../execution/checks/check.ts";
import { describeError, describeTest } from "../../execution/checks/failure.ts";
import { isContradicted, type SuiteRun } from "../../execution/checks/suites.ts";
import { NESTING, type SuiteError, type TestResult } from "../../toolchains/result.ts";
import { isTestOnly, isTestPath } from "../../toolchains/source/paths.ts";
import { runProjectSuites } from "../../verify/deciding/project-suites.ts";
import type { Session } from "../../verify/session.ts";
import { joinNotes, type Notes } from "./answer.ts";
import type { Outcome } from "./outcomes.ts";
import type { Work } from "./work.ts";

// No test that passed on the base may fail now, bound or not. The base runs only for what fails.

/** A suite that is known only by its exit code. */
type WholeRun = { name: string; command: string; result: CheckResult };

/** A criterion, and what the answer already says of it. */
type Noted = { outcome: Outcome; notes: Notes };

export async function findRegressions(
  session: Session,
  work: Work,
  runs: readonly SuiteRun[],
  noted: readonly Noted[],
): Promise<Notes> {
  if (runs.length === 0) return checkFoundSuites(session, work);
  const broken = runs.filter((run) => !tellsOfEachTest(run) && run.result.status !== "passed");
  const reporting = runs.filter((run) => !broken.includes(run));
  const told = alreadyTold(noted);
  const changed = listEditedTestFiles(work, runs);
  const isSuspect = ({ id, file, status }: TestResult): boolean =>
    !told.tests.has(id) && (status === "failed" || (changed.has(file) && status !== "passed" && status !== "flaky"));
  const suspects = reporting.flatMap((run) =>
    withoutParents(run.tests.filter(isSuspect)).map((test) => ({ run, test })),
  );
  const errors = reporting
    .flatMap((run) => run.errors.map((error) => ({ run, error })))
    .filter(({ error }) => !error.files?.length || error.files.some((file) => !told.files.has(file)));
  if (broken.length + suspects.length + errors.length === 0) return {};

  const files = [...suspects.map(({ test }) => test.file), ...errors.flatMap(({ error }) => error.files ?? "")];
  const former = listFormerFiles(work, files);
  const canNarrow = broken.length === 0 && !files.includes("");
  const baseRuns = await runBase(session, work, canNarrow ? unique([...files, ...former]) : undefined);
  const baseErrors = baseRuns.flatMap((run) => run.errors);
  const baseTests = groupBy(
    baseRuns.flatMap(({ tests }) => tests),
    ({ id }) => id,
  );
  const moved = baseRuns.flatMap(({ tests }) => tests).filter(({ file }) => former.includes(file));
  return joinNotes([
    // A base that told of each test excuses no run that hides them, whatever its exit code.
    ...broken.map((run) =>
      noteWholeRun(
        run,
        baseRuns.filter((each) => !tellsOfEachTest(each)),
      ),
    ),
    ...suspects.map(({ run, test }) => {
      const before = baseTests.get(test.id) ?? moved.filter(({ title }) => title === test.title);
      const notes = noteTest(run, test, before);
      return told.doubted.has(test.id) ? { ...notes, doubts: [] } : notes;
    }),
    ...errors.map(({ run, error }) => noteError(run, error, baseErrors)),
  ]);
}

/** With the test files that use an edited helper, which can skip their tests too. */
function listEditedTestFiles({ changes }: Work, runs: readonly SuiteRun[]): Set<string> {
  const changed = changes.map(({ path }) => path);
  const helpers = changed.filter(isTestOnly);
  const users = runs
    .flatMap(({ traces = [] }) => traces)
    .filter(({ paths }) => helpers.some((file) => paths.includes(file)));
  return new Set([...changed, ...users.map(({ file }) => file)]);
}

/** The deleted test files, if one of these files is new and may be one of them under another name. */
function listFormerFiles({ changes }: Work, files: readonly string[]): string[] {
  if (!changes.some(({ path, change }) => change === "added" && files.includes(path))) return [];
  return changes.filter(({ path, change }) => change === "deleted" && isTestPath(path)).map(({ path }) => path);
}

/**
 * The tests and files whose criterion already stops the work. A criterion that is excused does not answer for its
 * tests: one of them may have passed on the base while another failed.
 */
function alreadyTold(noted: readonly Noted[]): Record<"tests" | "doubted" | "files", Set<string>> {
  const having = (key: keyof Notes): Outcome[] =>
    noted.filter(({ notes }) => notes[key]?.length).map(({ outcome }) => outcome);
  const testIds = (outcomes: Outcome[]): Set<string> =>
    new Set(outcomes.flatMap(({ tests }) => tests.map(({ id }) => id)));
  const boundFiles = ({ decided, decision }: Outcome): string[] =>
    decided.found.bindings.flatMap(({ criterion, test }) => (criterion === decision.id && test ? test.file : []));
  const unmet = having("next").filter(({ decision }) => decision.verdict !== "pass" && !decision.proof);
  return {
    tests: testIds([...having("next"), ...having("review")]),
    doubted: testIds(having("doubts")),
    files: new Set(unmet.flatMap(boundFiles)),
  };
}

export function tellsOfEachTest(run: SuiteRun): boolean {
  return run.reports && run.complete && !isContradicted(run);
}

/** Runs these test files on the base, or all of them. */
export async function runBase(session: Session, work: Work, files: readonly string[] | undefined): Promise<SuiteRun[]> {
  const { base, head } = work;
  const present = await base.projectFiles();
  const checkRunner = await (base === head ? session.checkRunnerFor(base) : session.isolatedRunnerFor(base));
  const testRuns = await checkRunner.testRuns();
  // The base may lack a suite's folder.
  const runs = await orRefusal(() =>
    files ? testRuns.covering(files.filter((file) => present.has(file))) : testRuns.all(),
  );
  return runs instanceof Refusal ? [] : runs;
}

/** A parent fails with its subtest. */
function withoutParents(tests: readonly TestResult[]): TestResult[] {
  return tests.filter(({ id }) => !tests.some((other) => other.id.startsWith(id + NESTING)));
}

/** `before` holds the test's results on the base: several when it has namesakes. */
function noteTest(run: SuiteRun, test: TestResult, before: readonly TestResult[]): Notes {
  const at = test.failure?.location ?? (test.line ? `${test.file}:${test.line}` : test.file);
  const didPass = before.length > 0 && before.every(({ status }) => status === "passed");
  const why = `${didPass ? "It passed on the base, and now " : ""}${describeTest(test)}`;
  if (test.status !== "failed") {
    // After an error in the suite, tests that did not run are its effect.
    if (!didPass || run.errors.length > 0) return {};
    return { review: [{ what: "test_skipped", at, before: test.id, why: `${why}.` }] };
  }
  if (countFailures(before) >= countFailures(run.tests.filter(({ id }) => id === test.id))) {
    return { doubts: [{ what: "already_failing", at, why: `As on the base, ${describeTest(test)}` }] };
  }
  return { next: [{ do: "fix_code", text: test.id, at, why, run: run.rerun(test) }] };
}

function countFailures(tests: readonly TestResult[]): number {
  return tests.filter(({ status }) => status === "failed" || status === "flaky").length;
}

function noteError(run: SuiteRun, error: SuiteError, before: readonly SuiteError[]): Notes {
  const { files, failure } = error;
  const isSame = (other: SuiteError): boolean =>
    files ? files.join() === other.files?.join() : !other.files && other.failure.message === failure.message;
  const at = failure.location ?? files?.[0];
  const why = describeError(error);
  if (before.some(isSame)) return { doubts: [{ what: "already_failing", at, why }] };
  return { next: [{ do: "fix_code", text: files?.[0] ?? run.name, at, why, run: run.command }] };
}

function noteWholeRun({ name, command, result }: WholeRun, baseRuns: readonly WholeRun[]): Notes {
  const why = result.summary;
  if (result.status === "unavailable") return { review: [{ what: "service_unavailable", at: name, why }] };
  if (result.status !== "failed") return { next: [{ do: "fix_setup", text: name, why, run: command }] };
  const before = baseRuns.find((other) => other.name === name && other.command === command);
  if (before?.result.status === "failed") {
    return {
      doubts: [{ what: "already_failing", why: `The base fails too, so a new failure would not show. ${why}` }],
    };
  }
  return { next: [{ do: "fix_code", text: name, why, run: command }] };
}

/** With no `tests:` in the settings, the suite that the project's files declare counts as a whole. */
async function checkFoundSuites(session: Session, { base, head }: Work): Promise<Notes> {
  const { progress } = session;
  const { runs, unseen } = await runProjectSuites({ checkRunner: await session.checkRunnerFor(head), progress });
  const doubts = unseen.map((why) => ({ what: "unseen" as const, why }));
  const failed = runs.filter(({ result }) => result.status !== "passed");
  if (failed.length === 0) return { doubts };
  const before = await runProjectSuites({ checkRunner: await session.isolatedRunnerFor(base), progress });
  return joinNotes([...failed.map((run) => noteWholeRun(run, before.runs)), { doubts }]);
}
