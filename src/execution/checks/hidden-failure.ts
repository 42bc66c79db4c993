import { escapeRegExp, oneLine, truncate } from "../../base/text.ts";
import { hasFlag, isSearch, lastStage, pipelinesOf, type Stage, withoutQuotes } from "./shell.ts";
import type { ShellStep } from "./shell-trace.ts";

/** A failure behind a pipe or before a `;`, which the shell's own exit status leaves out. */
export interface HiddenFailure {
  status: number;
  /** Completes a sentence that starts with the command. */
  description: string;
  /** True where the output tells of it all the same: a search that found nothing, or a status that was printed. */
  showsInOutput: boolean;
}

const BROKEN_PIPE = 141;
const TEST_RUNNER = /^(?:--test|test(?::\S+)?|pytest|unittest|vitest|jest|mocha|rspec|phpunit|nextest|ctest|bats|tox)$/;
const TEST_FILE = /(?:^|\/)(?:tests?\/|test[_.])|[._](?:test|spec)\.\w+$/;
const INTERPRETER = /^(?:node|tsx|bun|deno|python[\d.]*|ruby|perl|php|bash|sh)$/;
const DISPLAY = /^(?:head|tail|cat|tee)$/;
const CLEAN_UP = /^(?:rm|rmdir|mkdir|kill|pkill|killall)$/;
const CONDITION = /^(?:test|\[\[?|command|which|type)$/;

/** Whether a command has a pipe or several statements. */
export function mayHideFailure(command: string): boolean {
  return /[;\n]|(?<!\|)\|(?!\|)/.test(withoutQuotes(command).trim());
}

/** The first failure in a shell's trace that the command neither handled nor looked for. */
export function findHiddenFailure(
  command: string,
  steps: readonly ShellStep[],
  stderr: string,
): HiddenFailure | undefined {
  for (const step of steps) {
    // Every stage of a pipeline, and every `$( )` in a command, sees the statuses from before it.
    const isSeenAgain = step.isRepeat && (step.next === "" || step.depth > 0 || followsPipe(command, step.next));
    if (isSeenAgain && !step.unchecked) continue;
    const failure = step.status === 0 ? behindPipe(command, step, stderr) : beforeSemicolon(command, step);
    if (failure) return failure;
  }
  return undefined;
}

function behindPipe(command: string, step: ShellStep, stderr: string): HiddenFailure | undefined {
  const { stages, recent, depth } = step;
  // With `! a | b`, a last stage that failed is what was asked for.
  if (stages.at(-1) !== 0 || command.includes("PIPESTATUS")) return undefined;
  const last = lastStage(recent[0] ?? "");
  const looksForText = isSearch(last) && last !== undefined && !hasFlag(last, "v", "invert-match");
  const wasCutOff = (last?.program === "head" || looksForText) && /EPIPE|Broken ?pipe/i.test(stderr);
  // Bash does not name a stage that is a loop or a group.
  const hasNames = !/(?:[)}]|\bdone|\bfi)(?: +\d?>\S+)* *\|(?!\|)|(?<!\|)\| *(?:[({]|while\b)/.test(outer(command));
  for (const [index, status] of stages.entries()) {
    if (status === 0 || status === BROKEN_PIPE || wasCutOff) continue;
    const text = hasNames ? recent[stages.length - 1 - index] : undefined;
    const stage = lastStage(text ?? "");
    // `tool --bad 2>&1 | grep -q Usage` checks a message, whatever the tool's status.
    if (looksForText && !runsTests(stage)) continue;
    const isAnswer = status === 1 && (isSearch(stage) || stage?.program === "diff");
    const isOnlyShown = depth === 0 && DISPLAY.test(last?.program ?? "");
    if (isAnswer && !isOnlyShown) continue;
    return describe(text, status, "behind a pipe", isAnswer);
  }
  return undefined;
}

function beforeSemicolon(command: string, step: ShellStep): HiddenFailure | undefined {
  const { status, stages, next, unchecked, recent } = step;
  if (next === "" || next === "exit") return undefined;
  const readsStatus = /\$\?|PIPESTATUS/.test(next);
  if (readsStatus && !/^(?:echo|printf) [^>]*$/.test(next)) return undefined;
  const text = unchecked || recent[0] || "";
  const stage = lastStage(text);
  if (!unchecked) {
    // `set -e` passes over `a && b` and `! a`. They count unless a branch may handle them, or `a` is a condition.
    const isCondition = stages.at(-1) !== 0 && (isSearch(stage) || CONDITION.test(stage?.program ?? ""));
    if (isCondition || /\|\||\b(?:else|elif|until)\b/.test(command)) return undefined;
  }
  if (CLEAN_UP.test(stage?.program ?? "")) return undefined;
  // `count=$(grep -c x file)` keeps the output to look at it.
  const captured = /^\w+="?\$\((.*)\)"?$/s.exec(text)?.[1];
  if (captured !== undefined && !pipelinesOf(captured).flat().some(runsTests)) return undefined;
  const name = stages.at(-1) === 0 ? `! ${text}` : text;
  return describe(name, status, "before its end", readsStatus || (status === 1 && isSearch(stage)));
}

function describe(text: string | undefined, status: number, where: string, showsInOutput: boolean): HiddenFailure {
  const name = text ? `\`${truncate(oneLine(text), 120)}\`` : "a command";
  return { status, description: `hid a failure ${where} (${name} exited ${status})`, showsInOutput };
}

function followsPipe(command: string, text: string): boolean {
  const [program = ""] = text.split(/\s/);
  return new RegExp(`(?<!\\|)\\|&?\\s*${escapeRegExp(program)}`).test(command);
}

/** Without quotations, `$( )` and `${ }`. */
function outer(command: string): string {
  return withoutQuotes(command).replace(/\$\([^()]*\)|\$\{[^{}]*\}/g, "Q");
}

function runsTests(stage: Stage | undefined): boolean {
  if (!stage || CONDITION.test(stage.program) || isSearch(stage)) return false;
  const [program = "", ...others] = stage.words;
  const script = INTERPRETER.test(stage.program) ? others.find((word) => !word.startsWith("-")) : program;
  return TEST_FILE.test(script ?? "") || [stage.program, ...others.slice(0, 3)].some((word) => TEST_RUNNER.test(word));
}
