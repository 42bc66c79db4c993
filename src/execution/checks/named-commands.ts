import { parseMarkdown } from "../../base/markdown/document.ts";
import { codeSpans } from "../../base/markdown/query.ts";
import type { Literal, LiteralCommand } from "./literal.ts";
import { readLiteral } from "./literal.ts";
import { commandLikeness, isSearch, lastStage, pipelinesOf, runsAsWritten } from "./shell.ts";

export interface NamedCommands {
  /** Commands that cannot be run as written, or never end. */
  notRun: string[];
  literal: Literal;
  /** Commands that the text only quotes, or forbids. */
  quoted: string[];
}

// Running these would do harm, such as `npm publish` in "the README mentions `npm publish`", or would never end.
const QUOTED_OR_FORBIDDEN =
  /\b(?:(?:mention|document|contain|list|suggest|recommend|say|print|show)s?(?: the command| to run| running)?|(?:never|not|no longer) (?:run|call|use|need|invoke)s?|without(?: running)?|instead of):? $/i;
const SERVER = /^(?:npm|pnpm|yarn|bun) (?:run )?(?:start|dev|serve|watch|preview)$|\s--watch(?:\s|$)/;
const EXPECTS_FAILURE =
  /^ (?:must |should |still )?(?:fail|reject|refuse|abort|(?:print|report|show)s? (?:an?|the) (?:\w+ )?(?:error|usage))|(?<!not |never )\bexit\w* (?:with )?(?:an? )?(?:code |status )?(?:[1-9]|non-?zero)/i;
const EXPECTS_NO_MATCH = /\b(?:no|none|not|nothing|zero|0|empty)\b/i;
const ANY_EXIT = Array.from({ length: 126 }, (_, code) => code);

const CLAUSE_BEFORE_EXPECTATION =
  /(?<=^|[.;:,] |\n| and )(?:(?!(?<!\.)[.;:,] | and )[^`\n]){1,200}?(?= (?:must |should |still )?(?:(?:exit|print|return|succeed)s?\b|pass(?:es)?\b|→))/g;
// Without backticks, "npm run smoke exits 0" is a command and "the test run exits 0" is English. A command is a task
// runner with its task, a test program that opens its clause, or words that start and end with a flag or a path.
const BARE_COMMAND = new RegExp(
  [
    String.raw`(?:npm|pnpm|yarn|bun|cargo|go|make|dotnet) (?:run \S+|test|build|check|lint|vet)(?: (?:.* )?\S*[-./]\S*)?`,
    String.raw`^(?:make \S+|pytest|tsc)`,
    String.raw`(?:\.\/\S+|\w+ --?\w\S*|(?:node|npx|python3?|pytest|ruby|(?:ba)?sh) \S*[./]\w\S*)(?: (?:.* )?\S*[-./]\S*)?`,
  ]
    .map((form) => `(?<!\\S)${form}$`)
    .join("|"),
);

/** Sets the commands that were written without backticks as code. */
export function markBareCommands(text: string): string {
  const spans = codeSpans(text);
  return text.replace(CLAUSE_BEFORE_EXPECTATION, (clause, at: number) => {
    if (text.includes("```") || spans.some(({ start, end }) => at >= start && at < end)) return clause;
    // Any word before a flag looks like a program, so the first word is tested with a plain argument.
    const isProgram = (words: string): boolean => commandLikeness(`${words.split(" ")[0]} x`) === "certain";
    return clause.replace(BARE_COMMAND, (words) => (isProgram(words) ? `\`${words}\`` : words));
  });
}

/** Every command that a criterion names, whatever the sentence around it. */
export function readNamedCommands(written: string): NamedCommands {
  const text = markBareCommands(written);
  const stated = readLiteral(text);
  const { prose } = parseMarkdown(text, "criterion", { allowUnclosed: true });
  const words = prose.join(" ").replace(/~~[^~]*~~|<!--.*?-->/g, "");
  const known = new Set(stated.commands.flatMap(spansUsed));
  const commands = [...stated.commands];
  const quoted: string[] = [];
  const notRun = new Set(stated.unrunnable);
  for (const { code, start, end } of codeSpans(words)) {
    const command = code.trim();
    if (known.has(command) || commandLikeness(command) !== "certain") continue;
    known.add(command);
    notRun.delete(command);
    const [clause = ""] = words.slice(end).split(/[.;](?: |$)/, 1);
    if (QUOTED_OR_FORBIDDEN.test(words.slice(0, start))) quoted.push(command);
    else if (SERVER.test(command) || !runsAsWritten(command)) notRun.add(command);
    else commands.push({ command, ...expectedExit(command, clause) });
  }
  return { literal: { ...stated, commands }, notRun: [...notRun], quoted };
}

/** A criterion whose commands are run. One that cannot be run keeps a judge's reading from passing it. */
export function withCommands<C extends { text: string }>(criterion: C): C & Omit<NamedCommands, "quoted"> {
  const { literal, notRun } = readNamedCommands(criterion.text);
  return { ...criterion, literal, notRun };
}

const FILE_READERS = /^(?:test|\[\[?|ls|stat|cat|find|wc|head|tail|[ef]?grep|rg|jq|tsc|cd|echo|git)$/;

/** Whether a command only looks at files or builds them, and so shows nothing of how the product behaves. */
export function runsNoProduct(command: string): boolean {
  return pipelinesOf(command)
    .flat()
    .every(({ program, words }) => FILE_READERS.test(program) || words.includes("build"));
}

function spansUsed({ command, after, expectations }: LiteralCommand): string[] {
  const texts = expectations.flatMap((expectation) => (expectation.kind === "text" ? expectation.text : []));
  return [command, after ?? command, ...texts];
}

/** Exit 0, unless the words after the command expect otherwise. The judge is then told how it ended. */
function expectedExit(command: string, clause: string): Omit<LiteralCommand, "command"> {
  const allowing = (codes: number[], expected: string): Omit<LiteralCommand, "command"> => ({
    expectations: [{ kind: "exit", codes }],
    expected,
  });
  if (EXPECTS_FAILURE.test(clause)) return allowing(ANY_EXIT, "runs");
  if (isSearch(lastStage(command)) && EXPECTS_NO_MATCH.test(clause)) return allowing([0, 1], "exits 0 or 1");
  return allowing([0], "exits 0");
}
