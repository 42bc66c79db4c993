import fs from "node:fs";
import { memoize } from "../../base/collections.ts";
import { checkEnvironment, type Environment } from "../../base/environment.ts";
import { Interrupted, messageOf, Refusal } from "../../base/errors.ts";
import { resolveInside } from "../../base/files.ts";
import { makeTempFolder } from "../../base/temp.ts";
import { listSome, plural, printable, shellQuote } from "../../base/text.ts";
import { type ConfiguredSuite, loadRunner, reportsTests } from "../../toolchains/choose.ts";
import { countTests, isFailure, type TestResult } from "../../toolchains/result.ts";
import type { RunRequest, SuiteCheckout, SuiteResult, TestRunner } from "../../toolchains/runner.ts";
import type { CheckContext, CheckResult } from "./check.ts";
import { byExitCode, byExitCodeIfTestsRan, type Observation, observe, reasonIn } from "./command.ts";
import { describeError, summariseFailures } from "./failure.ts";
import { addMissingFiles, describeMissing, missingFileFinder } from "./missing-files.ts";
import { redactResults } from "./redact-results.ts";
import { suiteEnvironment } from "./suite-environment.ts";

/** One run of one suite. */
export interface SuiteRun extends Omit<SuiteResult, "incomplete"> {
  name: string;
  /** As a person would type it at the root. */
  command: string;
  /** Whether it reports a result for each test. Without those, none of its tests can be bound. */
  reports: boolean;
  /** The test files that it was narrowed to. */
  only?: readonly string[];
  /** Whether it ran to its end and its report was read, so that a test missing from `tests` did not run. */
  complete: boolean;
  /** When its runner first started. Absent when none did. */
  started?: number;
  /** The run as a whole. */
  result: CheckResult;
  /** A command that repeats one of its tests. */
  rerun(test: TestResult): string;
  /** By test file. Absent when the suite is not traced. */
  kept?: ReadonlyMap<string, KeptFile>;
}

/** What the result cache knows about one test file. */
export interface KeptFile {
  /** All that its result depends on; with `unknown`, only the files that it was seen to use. */
  inputs: readonly string[];
  /** Why its result cannot be reused. */
  unknown?: string;
  /** The earlier run that made its result. Absent when this one did. */
  origin?: { revision: string; snapshot?: string; finished_at: string };
}

const PROGRESS_MS = 10_000;

/** Runs a suite in the checkout as it stands. `part` names the files of `request.only` to the user. */
export async function runSuite(
  context: CheckContext,
  configured: ConfiguredSuite,
  request: RunRequest = {},
  part: string = listSome(request.only ?? [], 2),
): Promise<SuiteRun> {
  const { name, suite, cwd } = configured;
  const env = prepareEnvironment(context, configured);
  const options = { env, cwd, timeout: suite.timeout, onStart: context.onRunnerStart };
  const runner = await loadRunner(configured);
  const only = runner?.capabilities.select ? request.only : undefined;
  context.progress(`Running ${name}: ${suite.run}${only ? ` (${part})` : ""}`);

  const ready = suite.ready ? byExitCode(await observe(context, suite.ready, options)) : undefined;
  if (ready && ready.status !== "passed") {
    const summary = `The suite's services are not ready: ${ready.summary}`;
    return runWithoutTests(configured, { ...ready, status: "unavailable", summary });
  }
  if (!runner) {
    const observed = await observe(context, suite.run, options);
    const result = {
      ...(await withMissingFiles(context, byExitCodeIfTestsRan(observed), observed)),
      rerun: fromRoot(cwd, suite.run),
    };
    return { ...runWithoutTests(configured, result), complete: observed.ending === "exited" };
  }

  const started = Date.now();
  const trace = request.trace && runner.capabilities.trace;
  const { observed, incomplete, ...reported } = await runReporting(context, configured, runner, env, {
    ...request,
    only,
    trace,
  });
  const judged = judgeRun({ ...observed, command: suite.run }, reported, incomplete);
  const result = {
    ...(incomplete === undefined ? judged : await withMissingFiles(context, judged, observed)),
    rerun: fromRoot(cwd, suite.run),
  };
  const run: SuiteRun = {
    ...runWithoutTests(configured, result),
    ...reported,
    only,
    started,
    complete: observed.ending === "exited" && incomplete === undefined,
    rerun: (test) => describeRerun(configured, runner, test),
  };
  // A rule for the whole suite, such as a coverage threshold, fails on a part of it.
  if (only && !request.focus && isContradicted(run) && run.tests.length > 0)
    return runSuite(context, configured, { ...request, only: undefined });
  return run;
}

/** A command that repeats one test, as a person would type it at the root. */
export function describeRerun(configured: ConfiguredSuite, runner: TestRunner, test: TestResult): string {
  return fromRoot(configured.cwd, runner.rerun(configured, test));
}

/** A run that shows nothing of any test. */
export function runWithoutTests(configured: ConfiguredSuite, result: CheckResult): SuiteRun {
  const command = fromRoot(configured.cwd, configured.suite.run);
  const nothing = { tests: [], errors: [], unseen: [], complete: false };
  return {
    ...nothing,
    name: configured.name,
    command,
    reports: reportsTests(configured),
    result,
    rerun: () => command,
  };
}

/** Whether it failed though its report shows no reason, so that the report cannot be believed. */
export function isContradicted({ complete, result, tests, errors }: SuiteRun): boolean {
  return complete && result.status === "failed" && errors.length === 0 && !hasFailedTest(tests);
}

// Each criterion asks about the same list.
const hasFailedTest = memoize((tests: TestResult[]) => tests.some(({ status }) => isFailure(status)));

function prepareEnvironment(context: CheckContext, { name, suite, cwd }: ConfiguredSuite): Environment {
  const { workspace, settings } = context;
  if (!fs.existsSync(resolveInside(workspace.folder, cwd))) {
    throw new Refusal(
      "BAD_SETTINGS",
      `The suite ${name} has cwd: ${cwd}, which git does not hold. Correct verdict.yaml.`,
    );
  }
  // All secrets are learned first: one suite may print another's.
  for (const other of [settings.tests ?? []].flat()) suiteEnvironment(context, other);
  return suiteEnvironment(context, suite);
}

async function runReporting(
  context: CheckContext,
  configured: ConfiguredSuite,
  runner: TestRunner,
  env: Environment,
  request: RunRequest,
): Promise<SuiteResult & { observed: Observation }> {
  const { name, suite, cwd } = configured;
  const scratch = makeTempFolder("suite");
  const inherited = { ...checkEnvironment(context.settings.judge?.api_key_env), ...env };
  let observed: Observation | undefined;
  let finished = 0;
  const checkout: SuiteCheckout = {
    name,
    suite,
    cwd,
    scratch,
    workspace: context.workspace,
    env: context.repoint?.(inherited) ?? inherited,
    async exec(command, options = {}) {
      observed = await observe({ ...context, sandbox: context.sandbox?.sharing(scratch) }, command, {
        ...options,
        cwd,
        timeout: suite.timeout,
        onStart: context.onRunnerStart,
        env: { ...env, ...options.env },
      });
      return observed;
    },
    onProgress: (count) => {
      finished = count;
    },
  };
  const started = Date.now();
  const timer = setInterval(() => {
    const count = finished > 0 ? `, ${plural(finished, "test")} done` : "";
    context.progress(`Still running ${name}: ${Math.round((Date.now() - started) / 1000)} s${count}`);
  }, PROGRESS_MS);
  try {
    const result = await runner.run(checkout, request);
    if (!observed) throw new Error(`The adapter of the suite ${name} ran no command.`);
    return await examineResult(context, result, observed, started);
  } catch (error) {
    if (!observed || error instanceof Refusal || error instanceof Interrupted) throw error;
    // A runner's next release may write what our adapter cannot read.
    const incomplete = `there is no report, as verdict could not read the runner's results (${messageOf(error)})`;
    return { tests: [], errors: [], unseen: [], incomplete, observed };
  } finally {
    clearInterval(timer);
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

/** Names what failing tests missed in the checkout, and takes secrets out of all that the run printed. */
async function examineResult(
  context: CheckContext,
  result: SuiteResult,
  observed: Observation,
  startedAt: number,
): Promise<SuiteResult & { observed: Observation }> {
  const hasFailed = observed.exitCode !== 0 || result.errors.length > 0 || result.tests.some(({ failure }) => failure);
  if (!hasFailed) return { ...(await redactResults(context, result, { hasFailed, startedAt })), observed };
  const redacted = await redactResults(context, addMissingFiles(result, await missingFileFinder(context)), {
    hasFailed,
    startedAt,
  });
  // The evidence is made again, since only the trace has told which files the output may quote.
  const { command, output, ended, exitCode } = observed;
  const evidence = context.evidence.addCommand(command, output, ended, exitCode === 0);
  return { ...redacted, observed: { ...observed, output: context.redactor.text(printable(output)), evidence } };
}

/** Names the ignored files that a run which failed as a whole says it did not find. */
async function withMissingFiles(
  context: CheckContext,
  result: CheckResult,
  { output }: Observation,
): Promise<CheckResult> {
  const missing = result.status === "passed" ? [] : (await missingFileFinder(context))(output);
  return missing.length > 0 ? { ...result, missing, summary: result.summary + describeMissing(missing) } : result;
}

/** A suite passes on exit 0 with at least one passed test, no failed one and no error. */
function judgeRun(
  observed: Observation,
  { tests, errors }: Omit<SuiteResult, "incomplete">,
  incomplete?: string,
): CheckResult {
  const byExit = byExitCode(observed);
  const ended = `\`${observed.command}\` ${observed.ended}`;
  const counted = `${ended} (${countTests(tests)})`;
  if (observed.ending === "timeout") {
    return { ...byExit, summary: `${counted}. Give it longer with "timeout:" in verdict.yaml.` };
  }
  if (incomplete !== undefined) {
    const reason = observed.exitCode === 0 ? "" : reasonIn(observed.output);
    const status = byExit.status === "failed" ? "failed" : "unobserved";
    return { ...byExit, status, summary: `${ended}${reason && ` (${reason})`}, and ${incomplete}` };
  }
  const failed = summariseFailures(tests);
  const cause = failed?.summary ?? (errors[0] && describeError(errors[0]));
  if (cause !== undefined && (observed.ending === "exited" || byExit.status !== "unobserved")) {
    const evidence = [...byExit.evidence, ...(failed?.evidence ?? [])];
    return { ...byExit, status: "failed", summary: `${counted}: ${cause}`, evidence };
  }
  if (byExit.status !== "passed") return { ...byExit, summary: `${byExit.summary} (${countTests(tests)})` };
  if (!tests.some(({ status }) => status === "passed")) {
    return { ...byExit, status: "unobserved", summary: `${counted}: no test ran` };
  }
  // What passing tests print is of no use to a reader, and may hold secrets.
  return { ...byExit, summary: counted, evidence: [] };
}

function fromRoot(cwd: string, command: string): string {
  return cwd === "." ? command : `cd ${shellQuote(cwd)} && ${command}`;
}
