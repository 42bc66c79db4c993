import path from "node:path";
import { readIfPresent } from "../../base/files.ts";
import { type ProcessResult, runProcess } from "../../base/process.ts";
import { withTempFolder } from "../../base/temp.ts";
import { oneLine, shellQuote, truncate } from "../../base/text.ts";
import { detectRunners } from "../../toolchains/detect.ts";
import { isTestPath } from "../../toolchains/source/paths.ts";
import { hasFlag, isSearch, lastStage, pipelinesOf, type Stage, withoutQuotes } from "./shell.ts";
import { addStatusLogging, ONLY_PRINTS, type Step } from "./shell-steps.ts";

/** A failure inside a command line, which the shell's own exit status leaves out. */
export interface HiddenFailure {
  status: number;
  /** Completes a sentence that starts with the command. */
  description: string;
  /** True where the output shows it all the same: a search that found nothing, or a status that was printed. */
  showsInOutput: boolean;
}

export interface WatchedResult extends ProcessResult {
  /** A failure that the shell passed over on its way to exit 0. `exitCode` is then that failure's. */
  hidden?: HiddenFailure;
  /** The exit status of each stage of the last pipeline, where one of them is not 0. */
  stages?: number[];
  /** Whether it could have hidden a failure unnoticed, because its steps could not be followed. */
  untraced?: boolean;
}

const SYNTAX_CHECK_MS = 60_000;
const BROKEN_PIPE = 141;
/** Programs whose status answers a question. */
const QUESTION = /^(?:(?:test|\[\[?|command|which|type|diff) |\(\()/;
const CLEAN_UP = /^(?:rm|rmdir|mkdir|kill|pkill|killall) /;
/** The words that start tests for which we have no adapter. */
const TEST_WORD = /^(?:test(?::\S+)?|unittest|rspec|phpunit|nextest|ctest|bats|tox)$/;

/** Runs a command line through `start`. A step that fails is the line's failure, unless the line handles it. */
export async function runWatched(
  command: string,
  start: (script: string, logFolder?: string) => Promise<ProcessResult>,
): Promise<WatchedResult> {
  if (!/[|;!\n]/.test(withoutQuotes(command).trim()) && !command.includes("$(")) return start(command);
  const logging = await addStatusLogging(command);
  if (!logging || !(await isValidShell(logging.script))) return { ...(await start(command)), untraced: true };
  return withTempFolder("shell", async (folder): Promise<WatchedResult> => {
    const file = path.join(folder, "failures");
    const logger = `__verdict_log() { [ "$1" = 0 ] || echo "$1 $2" >>${shellQuote(file)}; return "$1"; }`;
    const result = await start(`${logger}; : >${shellQuote(file)}; ${logging.script}`, folder);
    const log = readIfPresent(file);
    if (log === undefined) return { ...result, untraced: true };

    const failures = new Map<Step, number>();
    for (const [, status, index] of log.matchAll(/(\d+) (\d+)/g)) {
      const step = logging.steps[Number(index)];
      // In a loop, a search that finds nothing must not cover an earlier error.
      if (step && (failures.get(step) ?? 1) === 1) failures.set(step, Number(status));
    }
    const statuses = logging.lastPipeline.map((step) => failures.get(step) ?? 0);
    const stages = statuses.some(Boolean) ? statuses : undefined;
    const hidden = result.exitCode === 0 ? findHiddenFailure(failures, result.stderr) : undefined;
    if (!hidden) return { ...result, stages };
    const ending = hidden.status === 126 || hidden.status === 127 ? "missing" : result.ending;
    return { ...result, ending, exitCode: hidden.status, hidden, stages };
  });
}

/** Our grammar is not the shell's own. A script that the shell refuses half way would already have run its first lines. */
async function isValidShell(script: string): Promise<boolean> {
  const options = { cwd: "/", env: { PATH: process.env.PATH ?? "" }, input: script, timeoutMs: SYNTAX_CHECK_MS };
  return (await runProcess(["/bin/sh", "-c", 'exec "$(command -v bash || echo sh)" -n'], options)).exitCode === 0;
}

function findHiddenFailure(failures: ReadonlyMap<Step, number>, stderr: string): HiddenFailure | undefined {
  const hidden: HiddenFailure[] = [];
  for (const [{ text, fate }, status] of failures) {
    const { isHandled, isPrinted = false, isGuard, isCaptured, reader } = fate;
    if (isHandled || status === BROKEN_PIPE || CLEAN_UP.test(text)) continue;
    const readerFailed = reader !== undefined && failures.has(reader);
    if (readerFailed && reader.fate.isHandled) continue;
    const isQuestion = QUESTION.test(text.replace(/^! /, "")) || isSearch(lastStage(text));
    const isAnswer = isQuestion && status === 1;
    const last = reader && lastStage(reader.text);
    if (isQuestion && isGuard && !isPrinted) continue;
    // `grep x file | wc -l` counts what was found, while `grep x file | head` only shows it.
    if (isAnswer && last && !ONLY_PRINTS.test(last.program) && !isPrinted) continue;
    const looksForText = last !== undefined && !readerFailed && isSearch(last) && !hasFlag(last, "v", "invert-match");
    if ((looksForText || last?.program === "head") && /EPIPE|Broken ?pipe/i.test(stderr)) continue;
    // `tool --bad 2>&1 | grep -q Usage` checks a message, whatever the tool's status.
    if ((looksForText || isCaptured) && !pipelinesOf(text).flat().some(runsTests)) continue;

    const where = reader ? "behind a pipe" : "before its end";
    const description = `hid a failure ${where} (\`${truncate(oneLine(text), 120)}\` exited ${status})`;
    const foundNothing = status === 1 && (isSearch(lastStage(text)) || text.startsWith("diff "));
    hidden.push({ status, description, showsInOutput: isPrinted || foundNothing });
  }
  return hidden.find(({ showsInOutput }) => !showsInOutput) ?? hidden[0];
}

function runsTests(stage: Stage): boolean {
  const { words } = stage;
  if (QUESTION.test(words.join(" ")) || isSearch(stage) || ONLY_PRINTS.test(stage.program)) return false;
  const programAndScript = words.filter((word) => !word.startsWith("-")).slice(0, 2);
  return (
    detectRunners(words.map(shellQuote).join(" "), {}).length > 0 ||
    programAndScript.some(isTestPath) ||
    [stage.program, ...words.slice(1, 4)].some((word) => TEST_WORD.test(word))
  );
}
