import { parse } from "shell-quote";

/** One program of a command line, as far as it can be told without running a shell. */
export interface Stage {
  /** The program's name without its folder. */
  program: string;
  /** The program as written, then its arguments. Assignments and redirections are left out. */
  words: string[];
  /** Whether a pipe or a redirection feeds it. */
  hasInput: boolean;
}

const PROGRAMS = new Set(
  `[ [[ awk bash biome bun bunx bundle cargo cat cd cmake cmp composer ctest curl dart deno diff docker docket dotnet echo
  egrep env eslint fgrep find flutter git go gofmt golangci-lint gradle grep head java jest jq just ls make mix mvn mypy
  node nox npm npx perl php pnpm poetry prettier printf pytest python python3 rake rg rspec ruby ruff sed sh shellcheck
  sort stat swift tail test timeout tox tsc tsx uv vitest vorpal wc yarn yq zig`.split(/\s+/),
);
// Alone in a span, the other names are as likely to be a function or a folder.
const WHOLE_COMMANDS = /^(make|pytest|tsc|jest|vitest|tox|nox|rspec|rake|ctest|mypy|true|false)$/;
const DATA_FILE = /\.(md|txt|json|ya?ml|toml|html|css|xml|lock)$|\.(test|spec)\.[cm]?[jt]sx?$|\/$/;
const QUOTED = /\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs;
const OPTION_WITH_VALUE = /^-[A-Za-z]*[ABCmefd]$|^--(regexp|file|include|exclude|exclude-dir|max-count)$/;

/** The pipelines of a command line, in order. */
export function pipelinesOf(command: string): Stage[][] {
  const pipelines: Stage[][] = [];
  let stage: Stage | undefined;
  let [piped, redirected] = [false, false];
  for (const token of tokensOf(command)) {
    const operator = typeof token === "object" && "op" in token && token.op !== "glob" ? token.op : undefined;
    if (operator && /^[<>]/.test(operator)) {
      redirected = true;
      if (stage && operator.startsWith("<")) stage.hasInput = true;
    } else if (operator) {
      [stage, piped] = [undefined, operator === "|" || operator === "|&"];
    } else if (redirected) {
      redirected = false;
    } else {
      const word = typeof token === "string" ? token : "pattern" in token ? token.pattern : undefined;
      if (word === undefined || (!stage && /^(!$|\$$|\w+=)/.test(word))) continue;
      if (!stage) {
        stage = { program: word.slice(word.lastIndexOf("/") + 1), words: [], hasInput: piped };
        if (!piped || pipelines.length === 0) pipelines.push([]);
        pipelines.at(-1)?.push(stage);
      }
      stage.words.push(word);
    }
  }
  return pipelines;
}

function tokensOf(command: string): ReturnType<typeof parse> {
  try {
    return parse(command.replace(/(?<=\s)\d(?=>)/g, ""), (name) => `$${name}`);
  } catch {
    return command.split(/\s+/);
  }
}

/** `certain` for a well-known program or a script; `possible` for any other word with arguments, such as `tool run`. */
export function commandLikeness(code: string): "certain" | "possible" | "no" {
  if (/^[\w.$]+\(|^[\w.]+ (=|==|===|=>|:=) /.test(code)) return "no";
  if (/^(for|while|if) .*; *(do|then) /.test(code)) return "certain";
  const stages = pipelinesOf(code).flat();
  const [first = "", ...others] = stages[0]?.words ?? [];
  const alone = others.length === 0 && stages.length === 1 && !code.includes("<");
  if (PROGRAMS.has(first) || WHOLE_COMMANDS.test(first)) return !alone || WHOLE_COMMANDS.test(first) ? "certain" : "no";
  if (!/^[\w.~/][\w.~/+@-]*$/.test(first) || DATA_FILE.test(first)) return "no";
  if (/^(\.\.?|~|\.claude)\/|(^|\/)s?bin\/|\/.*\.sh$/.test(first)) return "certain";
  if (alone || !/^[a-z]/.test(first)) return "no";
  return others.some((word) => /^--?[a-z]/i.test(word)) ? "certain" : "possible";
}

/** The command with each quotation replaced by a letter, and without its comments. */
export function withoutQuotes(command: string): string {
  return command.replace(QUOTED, "Q").replace(/(^|\s)#.*/g, "");
}

/** False for a command with a placeholder, a broken quotation, or a `grep` or `wc` that is given nothing to read. */
export function runsAsWritten(command: string): boolean {
  const bare = withoutQuotes(command);
  if (/['"`…]|<[A-Za-z](?:[\w ./-]{0,60}\w)?>|(?<![$%@^])\{+[A-Za-z][\w-]*\}|(^|\s)\.\.\.(\s|$)/.test(bare))
    return false;
  return !pipelinesOf(command).flat().some(lacksInput);
}

function lacksInput(stage: Stage): boolean {
  if (stage.hasInput || !/^([ef]?grep|wc)$/.test(stage.program)) return false;
  const words = stage.words.slice(1);
  if (stage.program === "wc") return words.every((word) => word.startsWith("-"));
  if (hasFlag(stage, "[rR]", "recursive")) return false;
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const operands = words.filter(
    (word, index) => index > end || (!word.startsWith("-") && !OPTION_WITH_VALUE.test(words[index - 1] ?? "")),
  );
  return operands.length < (hasFlag(stage, "[ef]", "regexp|file") ? 1 : 2);
}

/** Whether a stage has a short flag, alone or in a cluster, or its long form. Both are patterns. */
export function hasFlag({ words }: Stage, short: string, long: string): boolean {
  const flag = new RegExp(`^-(?=[A-Za-z]+$).*${short}|^--(${long})(=|$)`);
  return words.some((word) => flag.test(word));
}

/** A search, which exits 1 when it finds nothing. */
export function isSearch(stage: Stage | undefined): boolean {
  return /^([ef]?grep|rg)$/.test(stage?.program ?? "") || (stage?.program === "git" && stage.words[1] === "grep");
}

/** Whether a stage prints how many things it found, in place of the things. */
export function isCounter(stage: Stage | undefined): boolean {
  if (!stage) return false;
  return stage.program === "wc" || (isSearch(stage) && hasFlag(stage, "c", "count|count-matches"));
}

/** The stage whose output and exit status are the command's. */
export function lastStage(command: string): Stage | undefined {
  return pipelinesOf(command).at(-1)?.at(-1);
}
