import { parseMarkdown } from "../../base/markdown/document.ts";
import { codeSpans } from "../../base/markdown/query.ts";
import type { Literal, LiteralCommand } from "../../execution/checks/literal.ts";
import { commandLikeness, isSearch, lastStage, runsAsWritten } from "../../execution/checks/shell.ts";

export interface NamedCommands {
  toRun: LiteralCommand[];
  /** Commands that are quoted, forbidden, never end, or cannot run as written. */
  notRun: string[];
}

// Running these would do harm, such as `npm publish` in "the README mentions `npm publish`", or would never end.
const QUOTED_OR_FORBIDDEN =
  /\b(?:(?:mention|document|contain|list|suggest|recommend|say|print|show)s?(?: the command| to run| running)?|(?:never|not|no longer) (?:run|call|use|need|invoke)s?|without(?: running)?|instead of):? $/i;
const SERVER = /^(?:npm|pnpm|yarn|bun) (?:run )?(?:start|dev|serve|watch|preview)$|\s--watch(?:\s|$)/;
const EXPECTS_FAILURE =
  /^ (?:must |should |still )?(?:fail|reject|refuse|abort|(?:print|report|show)s? (?:an?|the) (?:\w+ )?(?:error|usage))|(?<!not |never )\bexit\w* (?:with )?(?:an? )?(?:code |status )?(?:[1-9]|non-?zero)/i;
const EXPECTS_NO_MATCH = /\b(?:no|none|not|nothing|zero|0|empty)\b/i;
const ANY_EXIT = Array.from({ length: 126 }, (_, code) => code);

/** The commands that a criterion names besides those whose expectation `stated` has read, whatever the sentence. */
export function findNamedCommands(text: string, stated: Literal): NamedCommands {
  const { prose } = parseMarkdown(text, "criterion", { allowUnclosed: true });
  const words = prose.join(" ").replace(/~~[^~]*~~|<!--.*?-->/g, "");
  const known = new Set(stated.commands.flatMap(spansUsed));
  const named: NamedCommands = { toRun: [], notRun: [] };
  for (const { code, start, end } of codeSpans(words)) {
    const command = code.trim();
    if (known.has(command) || commandLikeness(command) !== "certain") continue;
    if (QUOTED_OR_FORBIDDEN.test(words.slice(0, start)) || SERVER.test(command) || !runsAsWritten(command)) {
      named.notRun.push(command);
      continue;
    }
    known.add(command);
    const [clause = ""] = words.slice(end).split(/[.;](?: |$)/, 1);
    named.toRun.push({ command, ...expectedExit(command, clause) });
  }
  return named;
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
