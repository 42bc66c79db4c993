import { children, type Node, readSyntaxAs } from "../../toolchains/source/grammars.ts";

// A shell keeps only the last status of a command line. `set -e -o pipefail` would change what the line means, and
// bash 3.2 loses PIPESTATUS in a trap. So the line is parsed, and each of its steps is wrapped to log its own status.

/** What a command line does with the failure of one of its steps. */
export interface Fate {
  /** The line acts on it, with `||`, `if`, `while`, `!` or `$?`. */
  isHandled?: boolean;
  /** The line only prints something about it, as in `a || echo failed`. */
  isPrinted?: boolean;
  /** The line sees the status of every stage of the pipeline, by PIPESTATUS. */
  coversStages?: boolean;
  /** It skips what follows `&&`. */
  isGuard?: boolean;
  /** The step's output is taken by `$( )`. */
  isCaptured?: boolean;
  /** The last stage of the pipeline that the step's output goes into. */
  reader?: Step;
}

/** A simple command, a subshell, a stage of a pipeline or a negated pipeline. */
export interface Step {
  text: string;
  fate: Fate;
}

export interface LoggingCommand {
  /** Calls `__verdict_log <status> <index of the step>` after each step. That function must return the status. */
  script: string;
  steps: Step[];
  /** The stages of the line's last pipeline. */
  lastPipeline: Step[];
}

interface Pipeline {
  /** `end` takes in the redirections. */
  stages: { node: Node; end: number }[];
  /** Where its `!` stands. */
  negatedAt?: number;
  /** The `&&` or `||` before it. */
  operator?: string;
}

export const ONLY_PRINTS = /^(?:echo|printf|cat|head|tail|tee)$/;
const READS_STATUS = /\$\{?\?|PIPESTATUS/;
const STATEMENT =
  /^(?:command|list|pipeline|subshell|variable_assignments?|function_definition|\w+_(?:statement|command))$/;
const BLOCK = /^(?:program|subshell|do_group|case_item|(?:compound|if|while)_statement|\w+_(?:clause|substitution))$/;
/** These change how the shell reads or runs a step, so a wrapped one could do something else. */
const CHANGES_SHELL = /\b(?:expand_aliases|lastpipe|BASH_SUBSHELL)\b|(?:^|[;&|\n])\s*(?:alias |trap ?\(\))/;
/** A function that is handed to another shell would not find the logger there. */
const SHARES_FUNCTIONS = /\b(?:export|declare|typeset) -\w*f|\bset -\w*a|allexport/;
const HANDLED: Fate = { isHandled: true };

/** Undefined for a line that cannot be parsed, or whose steps cannot be wrapped without changing what they do. */
export async function addStatusLogging(command: string): Promise<LoggingCommand | undefined> {
  if (CHANGES_SHELL.test(command)) return undefined;
  const lineEnd = await readSyntaxAs("bash", command, (root) => findMissedLineEnd(root, command));
  if (lineEnd !== undefined) return addStatusLogging(`${command.slice(0, lineEnd)};${command.slice(lineEnd)}`);
  return readSyntaxAs("bash", command, (root) => {
    if (root.hasError) return undefined;
    const wrapper = new StepWrapper(SHARES_FUNCTIONS.test(command));
    wrapper.visit(root, {});
    let script = command;
    for (const [at, text] of wrapper.insertions.sort(([a], [b]) => a - b).reverse()) {
      script = script.slice(0, at) + text + script.slice(at);
    }
    return { script, steps: wrapper.steps, lastPipeline: wrapper.lastPipeline };
  });
}

/** The grammar sometimes reads the next line as more words of a command, as after a long pipeline. A `;` corrects it. */
function findMissedLineEnd(root: Node, command: string): number | undefined {
  const types = ["command", "declaration_command", "file_redirect", "redirected_statement"];
  for (const node of root.descendantsOfType(types)) {
    const words = node.children.filter(({ type }) => type !== "comment");
    const last = words.slice(0, -1).find(({ endIndex }) => /^(?:[ \t]*|[ \t]+#.*)\n/.test(command.slice(endIndex)));
    if (last && !/[;&|]$/.test(last.text)) return last.endIndex;
  }
  return undefined;
}

class StepWrapper {
  readonly steps: Step[] = [];
  readonly insertions: [at: number, text: string][] = [];
  lastPipeline: Step[] = [];
  hasPipefail = false;
  /** Setting a trap resets `$?`, which a function may begin by reading. */
  #mayTrap = true;
  readonly #sharesFunctions: boolean;

  constructor(sharesFunctions: boolean) {
    this.#sharesFunctions = sharesFunctions;
  }

  /** `fate` is that of the node's own status, which its last statement gives it. */
  visit(node: Node, fate: Fate): void {
    if (node.type === "command" && /^set .*-\w*o pipefail/.test(node.text)) this.hasPipefail = true;
    // The grammar takes two substitutions in backticks, side by side, for one.
    if (node.type === "command_substitution" && /^\s*`.*`.*`/s.test(node.text)) return;
    if (node.type === "function_definition") {
      if (/^[^;\n]*\$\{?\?/.test(node.childForFieldName("body")?.firstNamedChild?.text ?? "")) this.#mayTrap = false;
      if (this.#sharesFunctions) return;
      fate = HANDLED;
    }
    if (node.type.endsWith("_substitution")) fate = { ...fate, isCaptured: true };
    const all = children(node);
    const statements = BLOCK.test(node.type) ? all.filter(({ type }) => STATEMENT.test(type)) : [];
    const then = node.children.find(({ type }) => type === "then")?.startIndex ?? 0;
    const isCondition = (each: Node): boolean => node.type === "while_statement" || each.startIndex < then;
    const branches = all.filter((each) => !isCondition(each));
    const onlyReports = branches.at(-1)?.type === "else_clause" && branches.every(onlyPrints);
    for (const child of all) {
      const index = statements.indexOf(child);
      const next = statements[index + 1];
      if (index < 0) this.visit(child, fate);
      else if (child.nextSibling?.type === "&") continue;
      else if (isCondition(child)) this.#visitStatement(child, onlyReports ? { ...fate, isPrinted: true } : HANDLED);
      else if (!next) this.#visitStatement(child, fate);
      else if (!READS_STATUS.test(next.text)) this.#visitStatement(child, {});
      else {
        const isPrinted = onlyPrints(next);
        this.#visitStatement(child, {
          isPrinted,
          isHandled: !isPrinted,
          coversStages: next.text.includes("PIPESTATUS"),
        });
      }
    }
  }

  #visitStatement(statement: Node, fate: Fate): void {
    const pipelines = listPipelines(statement);
    const fateAt = (index: number): Fate => {
      const next = pipelines[index + 1];
      if (!next) return fate;
      // In `grep -q bad file && exit 1`, a failure is what the line hopes for.
      if (next.operator === "&&" && /^exit [1-9]/.test(next.stages[0]?.node.text ?? "")) return HANDLED;
      const fallback = pipelines.findIndex(({ operator }, at) => at > index && operator === "||");
      if (fallback < 0) return { ...fate, isGuard: true };
      const isPrinted = pipelines[fallback]?.stages.every(({ node }) => onlyPrints(node));
      return isPrinted ? { ...fateAt(fallback), isPrinted } : HANDLED;
    };
    for (const [index, pipeline] of pipelines.entries()) this.#visitPipeline(pipeline, fateAt(index));
  }

  #visitPipeline({ stages, negatedAt }: Pipeline, fate: Fate): void {
    const last = stages.at(-1);
    if (!last) return;
    const reader = { text: last.node.text, fate: negatedAt === undefined ? fate : HANDLED };
    const negation = { text: `! ${stages.map(({ node }) => node.text).join(" | ")}`, fate };
    const closeNegation = negatedAt === undefined ? undefined : this.#open(negation, negatedAt, false);
    const coversStages = fate.coversStages || (fate.isHandled && this.hasPipefail);
    const steps = stages.map(({ node, end }) => {
      const step = node === last.node ? reader : { text: node.text, fate: { ...(coversStages && fate), reader } };
      const isSubshell = stages.length > 1 || node.type === "subshell";
      const isSimple = /^(?:test_)?command$/.test(node.type);
      const isStep = (isSubshell || isSimple || node.text.startsWith("((")) && !needsOwnShell(node);
      const byTrap = isSubshell && this.#mayTrap && !READS_STATUS.test(node.text);
      const close = isStep ? this.#open(step, node.startIndex, byTrap) : undefined;
      // The status of a `$( )` among a command's arguments is lost.
      this.visit(node, isSimple || node.type === "declaration_command" ? {} : step.fate);
      close?.(end);
      return step;
    });
    closeNegation?.(last.end);
    this.lastPipeline = steps;
  }

  /**
   * A subshell logs from a trap, as `exit` or `set -e` may end it early. Elsewhere the last word keeps `$_` as it was,
   * and the `&&` keeps the logger's own status from setting off `set -e` or a trap on ERR.
   */
  #open(step: Step, start: number, byTrap: boolean): (end: number) => void {
    const log = `__verdict_log $? ${this.steps.push(step) - 1}`;
    this.insertions.push([start, byTrap ? ` ( trap '${log}' EXIT; ` : " { "]);
    return (end) => this.insertions.push([end, byTrap ? " )" : `; ${log} "\${_-}" && : "\${_-}"; }`]);
  }
}

/** The grammar lets a redirection or a `!` bind too widely or too narrowly, so the operators are read from left to right. */
function listPipelines(statement: Node): Pipeline[] {
  let pipeline: Pipeline = { stages: [] };
  const pipelines = [pipeline];
  const read = (node: Node): void => {
    const stage = pipeline.stages.at(-1);
    if (/^(?:list|pipeline|redirected_statement|negated_command|heredoc_redirect)$/.test(node.type)) {
      node.children.forEach(read);
    } else if (node.type === "&&" || node.type === "||") {
      pipeline = { stages: [], operator: node.type };
      pipelines.push(pipeline);
    } else if (node.type === "!") {
      pipeline.negatedAt = node.startIndex;
    } else if (STATEMENT.test(node.type)) {
      pipeline.stages.push({ node, end: node.endIndex });
    } else if (stage && node.type.endsWith("_redirect") && node.parent?.type !== "heredoc_redirect") {
      stage.end = node.endIndex;
    }
  };
  read(statement);
  return pipelines;
}

/** A group around `exec 3<<END` would undo the redirection, and one around `jobs` in a pipeline would list none. */
function needsOwnShell(node: Node): boolean {
  return node.text === "exec" || node.descendantsOfType("command_name").some(({ text }) => text === "jobs");
}

function onlyPrints(node: Node): boolean {
  const programs = node.descendantsOfType(["command_name", "test_command", "variable_assignment"]);
  return programs.length > 0 && programs.every(({ text }) => ONLY_PRINTS.test(text));
}
