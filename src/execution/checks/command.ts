import path from "node:path";
import { formatDuration, toMilliseconds } from "../../base/duration.ts";
import { commandEnvironment, type Environment } from "../../base/environment.ts";
import { type ProcessOptions, type ProcessResult, runShell } from "../../base/process.ts";
import { anyPattern, oneLine, printable, truncate } from "../../base/text.ts";
import type { Evidence } from "../../generated/receipt.ts";
import type { CheckContext, CheckResult } from "./check.ts";
import { runWatched, type WatchedResult } from "./hidden-failure.ts";
import { learnNamedFiles } from "./redact-results.ts";

export const DEFAULT_TIMEOUT = "10m";
// Launchers such as npm, make and `python -m` report a missing program with an ordinary exit status.
const NOT_INSTALLED = anyPattern("im", [
  /^\S*sh: (?:line )?(?:\d+: )?\S+: (?:command )?not found$/,
  /^npm (?:ERR!|error) (?:Missing script|could not determine executable|enoent|npx canceled).*$/,
  /^.{0,40}(?:ERR_PNPM_NO_SCRIPT|Command "\S+" not found|Couldn't find a script named|error: Script not found).*$/,
  /^.{0,40}(?:No rule to make target '[^']*'\. |error: no such (?:sub)?command|is not a git command).*$/,
  /^\S*python[\d.]*: No module named .*$/,
]);
const NO_TEST = anyPattern("m", [
  /^(?:[#ℹ] pass 0$|Ran 0 tests| *0 passing|No test(?: file)?s found|test result: ok\. 0 passed)/,
  /^(?: *Tests:? +\d+ skipped[ ,]|[= ]*\d+ skipped(?:, \d+ \w+)* in )/,
  /\[no test(?:s to run| files)\]$/,
]);
const SOME_TEST = /^[#ℹ] pass [1-9]|^Ran [1-9]|\b[1-9]\d* pass(?:ed|ing)\b|^ok\s(?!.*\[no tests to run\])/m;

export interface CommandOptions extends Pick<ProcessOptions, "onStart" | "onStdout" | "signal"> {
  /** Added to the environment. */
  env?: Environment;
  timeout?: string | number;
  /** Where it runs, from the repository's root. */
  cwd?: string;
}

/** A command that was run, with its output kept as evidence. */
export interface Observation extends WatchedResult {
  command: string;
  /** How it ended, such as "exited 1" or "timed out after 10m". */
  ended: string;
  evidence: Evidence;
}

/**
 * Runs one of the repository's commands in the workspace, without the judge's keys.
 * A failure behind a pipe or before a `;` counts as the command's own.
 */
export async function observe(
  context: CheckContext,
  command: string,
  options: CommandOptions = {},
): Promise<Observation> {
  const { workspace, settings } = context;
  const timeoutMs = toMilliseconds(options.timeout ?? settings.timeout ?? DEFAULT_TIMEOUT);
  const env = { ...commandEnvironment(settings.judge), ...options.env };
  workspace.touch();
  const start = (script: string, logFolder?: string): Promise<ProcessResult> => {
    const sandbox = logFolder ? context.sandbox?.sharing(logFolder) : context.sandbox;
    return (sandbox?.shellIn(workspace) ?? runShell)(script, {
      cwd: path.join(workspace.folder, options.cwd ?? "."),
      env: context.repoint?.(env) ?? env,
      timeoutMs,
      signal: options.signal ?? context.signal,
      onStart: options.onStart,
      onStdout: options.onStdout,
    });
  };
  const startedAt = Date.now();
  const result = await runWatched(command, start);
  const ended = {
    exited: result.hidden?.description ?? `exited ${result.exitCode}`,
    timeout: `timed out after ${formatDuration(timeoutMs)}`,
    killed: "was killed by a signal",
    missing: "could not start",
  }[result.ending];
  await learnNamedFiles(context, command, startedAt, options.cwd);
  context.redactor.addPrinted(printable(result.output));
  const succeeded = result.ending === "exited" && result.exitCode === 0;
  const evidence = context.evidence.addCommand(command, result.output, ended, succeeded);
  return { ...result, command, ended, evidence };
}

/** An observation as a check that passes on exit 0, whatever it printed. */
export function byExitCode(observation: Observation): CheckResult {
  const { command, ending, exitCode, ended, output, stderr, evidence, untraced } = observation;
  if (exitCode === 0 && untraced) {
    const summary = `\`${command}\` ${ended}, but a failure inside it would not show. Simplify it, or put it in a script.`;
    return { status: "unobserved", summary, evidence: [evidence], rerun: command };
  }
  const started = ending === "exited" && (exitCode === 0 || !missingProgramIn(stderr));
  const status = !started ? "unobserved" : exitCode === 0 ? "passed" : "failed";
  const reason = status === "passed" ? "" : reasonIn(output);
  return { status, summary: `\`${command}\` ${ended}${reason && `: ${reason}`}`, evidence: [evidence], rerun: command };
}

/** Like `byExitCode`, but a test runner that exits 0 without running any test has shown nothing. */
export function byExitCodeIfTestsRan(observation: Observation): CheckResult {
  const result = byExitCode(observation);
  if (result.status !== "passed" || !ranNoTest(observation)) return result;
  return { ...result, status: "unobserved", summary: `${result.summary}, but no test ran` };
}

/** Whether a runner says that it ran no test, and none says that one passed. */
export function ranNoTest({ command, output, truncated }: Observation): boolean {
  const text = printable(output);
  // `go test -run '^$'` is the usual way to only compile.
  return !truncated && !command.includes("^$") && NO_TEST.test(text) && !SOME_TEST.test(text);
}

/** The line of output that says that a program or a script does not exist. */
export function missingProgramIn(output: string): string | undefined {
  return NOT_INSTALLED.exec(output.slice(0, 100_000))?.[0];
}

/** The line of a failed command's output that most likely says why. */
export function reasonIn(output: string): string {
  const lines = output.slice(-20_000).split("\n").map(oneLine).filter(Boolean);
  const telling =
    lines.find((line) => /^\w*(Error|Exception)\b.*:/.test(line)) ??
    lines.find((line) => /\b(error|fail(ed|ure)?|expected|not found)\b/i.test(line));
  return truncate(telling ?? lines.at(-1) ?? "", 240);
}
