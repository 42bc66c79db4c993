import path from "node:path";
import { readText } from "../../base/files.ts";
import { parseJsonObject } from "../../base/json.ts";
import { anyPattern, escapeRegExp, oneLine, plural, printable, shellQuote, truncate } from "../../base/text.ts";
import { parseScripts } from "../../toolchains/package-scripts.ts";
import type { CheckContext, CheckResult } from "./check.ts";
import { byExitCode, missingProgramIn, type Observation, observe, ranNoTest, reasonIn } from "./command.ts";
import type { Expectation, Range } from "./expectation.ts";
import type { LiteralCommand } from "./literal.ts";
import { isCounter, isSearch, lastStage, pipelinesOf } from "./shell.ts";

interface Run extends Observation {
  /** The exit status of each stage of the last pipeline. */
  statuses: number[];
}

interface Assessment {
  status: CheckResult["status"];
  seen: string;
}

const FILE_READER = String.raw`[ef]?grep|rg|cat|wc|find|sed|awk|head|tail|jq|diff|cmp|sort|\S*sh|\S*python[\d.]*`;
const NO_INPUT = anyPattern("m", [
  new RegExp(`^(?:${FILE_READER}): .*(?:No such file or directory|Permission denied|Is a directory).*`),
  /^Error: Cannot find module .*/,
  /^Could not find '.*/,
  /^fatal: .*/,
]);
/** The shell gives 128 plus the signal's number for a program that was killed. */
const SIGNALLED: Range = { min: 129, max: 159 };
const BROKEN_PIPE = 141;

/** Runs a criterion's own command, and holds what it shows against what the criterion expects. */
export async function runLiteral(context: CheckContext, literal: LiteralCommand): Promise<CheckResult> {
  const { folder: cwd } = literal;
  const inFolder = (command: string): string => (cwd ? `cd ${shellQuote(cwd)} || exit 127; ${command}` : command);
  const first = literal.after ? byExitCode(await observe(context, literal.after, { cwd })) : undefined;
  if (first && first.status !== "passed") return { ...first, status: "unobserved", rerun: inFolder(first.rerun) };
  const run = asShellEnded(await observe(context, literal.command, { cwd }));
  const script = missingScript(path.join(context.workspace.folder, literal.folder ?? ""), literal.command);
  const { status, seen } = script
    ? unobserved(`could not start: there is no script "${script}"`)
    : assess(literal, run);
  const expected = status === "passed" ? "" : ` (expected: ${literal.expected})`;
  return {
    status,
    summary: `\`${oneLine(literal.command)}\` ${seen}${expected}`,
    evidence: [...(first?.evidence ?? []), run.evidence],
    rerun: first ? `(${inFolder(first.rerun)}) && (${inFolder(run.command)})` : inFolder(run.command),
  };
}

/** An expectation is about the shell's own exit status: a hidden failure must not meet "exits non-zero". */
function asShellEnded(observation: Observation): Run {
  const { hidden, exitCode, stages } = observation;
  const run = hidden ? { ...observation, exitCode: 0, ended: "exited 0" } : observation;
  return { ...run, statuses: stages ?? [hidden ? 0 : (exitCode ?? 0)] };
}

/** A script that package.json lacks. With `--silent` or `--if-present`, npm does not say so. */
function missingScript(folder: string, command: string): string | undefined {
  const stages = pipelinesOf(command).flat();
  if (stages.some(({ program }) => program === "cd")) return undefined;
  const wanted = stages.flatMap(({ program, words }) => {
    const [verb, name] = words.slice(1).filter((word) => !word.startsWith("-"));
    if (program !== "npm" || words.some((word) => /^(-C$|-w|--workspace|--prefix)/.test(word))) return [];
    return (verb === "test" ? verb : verb === "run" || verb === "run-script" ? name : undefined) ?? [];
  });
  const manifest = wanted.length > 0 ? readText(folder, "package.json") : undefined;
  // Without a manifest npm looks further up, and it says best what is wrong with a broken one.
  if (!parseJsonObject(manifest ?? "")) return undefined;
  return wanted.find((name) => !name.includes("$") && !Object.hasOwn(parseScripts(manifest), name));
}

function assess({ expectations, expected }: LiteralCommand, run: Run): Assessment {
  if (run.ending !== "exited") return unobserved(withReason(run.hidden ? "could not start" : run.ended, run));
  if (run.untraced) return unobserved("could not be followed, so a failure inside it would not show");
  const wantsSuccess = expectations.some((item) => item.kind === "exit" && String(item.codes) === "0");
  // A test suite may print such words and pass, so a plain command that exits 0 is taken at its word.
  const isPlainSuccess = run.exitCode === 0 && !/[|;!]|\$\(/.test(run.command);
  const absent = isPlainSuccess ? undefined : missingProgramIn(run.output);
  if (absent || run.statuses.some((status) => status === 126 || status === 127)) {
    return unobserved(`could not start: ${truncate(oneLine(absent ?? "a program is missing"), 240)}`);
  }
  const outcomes = expectations.map((expectation) => compare(expectation, run));
  const statesExit = expectations.some((expectation) => expectation.kind === "exit");
  const foundNothing = run.exitCode === 1 && isSearch(lastStage(run.command));
  if (!statesExit && run.exitCode !== 0 && !foundNothing) {
    const missed = outcomes.some((outcome) => outcome.status === "failed") && !isSearch(lastStage(run.command));
    const failedTests = expectations.some((expectation) => expectation.kind === "passing");
    return { status: missed || failedTests ? "failed" : "unobserved", seen: withReason(run.ended, run) };
  }
  const worst =
    outcomes.find((outcome) => outcome.status === "failed") ?? outcomes.find((outcome) => outcome.status !== "passed");
  if (worst) return worst;
  if (/pass|green/i.test(expected) && ranNoTest(run)) return unobserved(`${run.ended}, but no test ran`);
  if (run.hidden && wantsSuccess) return outcome(false, withReason(run.hidden.description, run));
  if (run.hidden && !run.hidden.showsInOutput) return unobserved(run.hidden.description);
  const hiddenError = isPlainSuccess && wantsSuccess ? undefined : errorInDisguise(expectations, run);
  return hiddenError
    ? unobserved(hiddenError)
    : { status: "passed", seen: outcomes.map(({ seen }) => seen).join(" and ") };
}

/** Why an expectation that seems met may have been met by an error: nothing is also what a missing file holds. */
function errorInDisguise(expectations: readonly Expectation[], run: Run): string | undefined {
  const stages = pipelinesOf(run.command).at(-1) ?? [];
  const seesAbsence = expectations.some((item) => "min" in item && item.min <= 0);
  const looksForText = isSearch(stages.at(-1)) && run.statuses.at(-1) === 0 && !seesAbsence;
  const unreadable = NO_INPUT.exec(run.stderr.slice(0, 100_000))?.[0];
  if (unreadable && !looksForText) return `could not read its input: ${truncate(oneLine(unreadable), 240)}`;
  for (const [index, stage] of stages.entries()) {
    const status = run.statuses.length === stages.length ? (run.statuses[index] ?? 0) : 0;
    const isLast = index === stages.length - 1;
    if (status === 0 || status === BROKEN_PIPE || (status === 1 && (isSearch(stage) || stage.program === "diff")))
      continue;
    if (isLast ? isSearch(stage) : !looksForText) return `hid an error: ${stage.program} exited ${status}`;
  }
  const skipped = stages.length > 0 && run.exitCode === 1 && seesAbsence && run.command.includes("&&");
  return skipped && run.stdout === "" && !/^cd \S+ && [^&]*$/.test(run.command)
    ? "exited 1, perhaps before its last part ran"
    : undefined;
}

function compare(expectation: Expectation, run: Run): Assessment {
  if (expectation.kind === "exit") {
    const { codes } = expectation;
    if (codes === "non-zero" && holds(SIGNALLED, run.exitCode ?? 0)) return unobserved("was killed by a signal");
    const met = codes === "non-zero" ? run.exitCode !== 0 : codes.includes(run.exitCode ?? -1);
    return outcome(met, met ? run.ended : withReason(run.ended, run));
  }
  if (expectation.kind === "text") return checkPrinted(expectation.text, expectation.only, run);
  if (expectation.kind === "passing") return comparePassing(expectation, printable(run.output));
  if (run.truncated) return unobserved("printed too much to count");
  const lines = printable(run.stdout).split("\n");
  if (lines.at(-1) === "") lines.pop();
  if (expectation.kind === "number") return compareNumber(expectation, lines, run);
  return outcome(holds(expectation, lines.length), `printed ${plural(lines.length, "line")}`);
}

function checkPrinted(text: string, only: boolean, run: Run): Assessment {
  const printed = oneLine(run.stdout);
  if (only) return outcome(printed === oneLine(text), `printed "${truncate(printed, 120)}"`);
  // `pass 8` is not in "pass 80", nor `ok` in "broken".
  const whole = `${/^\w/.test(text) ? "(?<!\\w)" : ""}${escapeRegExp(oneLine(text))}${/\w$/.test(text) ? "(?!\\w|\\.\\d)" : ""}`;
  const output = oneLine(run.output);
  if (new RegExp(`(?<!\\b[Nn]ot )${whole}`).test(output)) return outcome(true, `printed "${text}"`);
  return run.truncated ? unobserved("printed too much to search") : outcome(false, `did not print "${text}"`);
}

function comparePassing(range: Range, output: string): Assessment {
  const summaries =
    /^(?:#|ℹ) pass (\d+)$|^(?! *Test (?:Files|Suites))(?:.{0,80}?[ =])?(\d+) (?:tests? )?pass(?:ed|ing)\b/gm;
  const counts = [...output.matchAll(summaries)].map(([, tap, other]) => Number(tap ?? other));
  const count = counts.at(-1);
  if (count === undefined) return unobserved("printed no count of passed tests");
  const total = /^test result: /m.test(output) ? counts.reduce((sum, each) => sum + each) : count;
  return outcome(holds(range, total), `reported ${plural(total, "passed test")}`);
}

function compareNumber(range: Range, lines: readonly string[], run: Run): Assessment {
  const stage = lastStage(run.command);
  const counts = isCounter(stage);
  const form =
    stage?.program === "wc"
      ? /^\s*(\d+)(?: +[^\d\s].*| \d\S*[^\d\s]\S*)?$/
      : counts
        ? /(?:^|:)(\d+)$/
        : /^\s*(-?\d+(?:\.\d+)?)\s*$/;
  // npm announces a script in lines that start with ">".
  const shown = lines.filter((line) => line.trim() && !line.startsWith("> ") && !/^\s*\d+ total$/.test(line));
  const numbers = shown.map((line) => Number(form.exec(line)?.[1]));
  // `rg -c` and `git grep -c` print nothing for no match.
  if (shown.length === 0 && counts && run.exitCode === 1 && !/grep$/.test(stage?.program ?? "")) numbers.push(0);
  if (numbers.length === 0 || numbers.some(Number.isNaN) || (numbers.length > 1 && !counts)) {
    return unobserved(`printed "${truncate(oneLine(run.stdout), 120)}", which is not one number`);
  }
  const total = numbers.reduce((sum, each) => sum + each);
  if (numbers.length === 1) return outcome(holds(range, total), `printed ${total}`);
  // With a count for each file, the limit may be meant for each or for their sum.
  const [forEach, forSum] = [numbers.every((each) => holds(range, each)), holds(range, total)];
  const seen = `printed ${numbers.length} counts, ${total} in all`;
  return forEach === forSum ? outcome(forSum, seen) : unobserved(seen);
}

function holds({ min, max }: Range, value: number): boolean {
  return value >= min && value <= max;
}

function outcome(met: boolean, seen: string): Assessment {
  return { status: met ? "passed" : "failed", seen };
}

function unobserved(seen: string): Assessment {
  return { status: "unobserved", seen };
}

function withReason(ended: string, { output }: Run): string {
  return [ended, reasonIn(output)].filter(Boolean).join(": ");
}
