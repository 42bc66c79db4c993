import { type Literal, readLiteral } from "../../execution/checks/literal.ts";
import { pipelinesOf } from "../../execution/checks/shell.ts";
import type { Criterion } from "../../verify/deciding/criterion.ts";
import { findNamedCommands } from "./named-commands.ts";
import { outsideCode } from "./wording.ts";

// The judge says what only a running product can show. These words stand in where no judge does.
const RENDERED_OR_DEPLOYED = [
  /\b(?:address bar|in (?:the|a|every|all) browsers?|on[ -]screen|screenshot|viewport|visually|mock-?ups?)\b/i,
  /\b(?:(?:renders?|looks?) (?:correct(?:ly)?|properly)|(?:once|when) deployed|(?:deployed|live) (?:app|site|service))\b/i,
  /\b(?:(?<!man |help )page(?! \d)|screen|UI|dashboard|dialog|button|banner)s?\b[^.;]{0,40}\b(?:shows?|displays?|renders?|appears?|visible)\b/i,
];
const READS_FILES = /^(?:test|\[\[?|ls|stat|cat|find|wc|head|tail|[ef]?grep|rg|jq|tsc)$/;

/** A criterion with every command that it names. */
export function toCriterion(id: string, text: string, location?: string): Criterion {
  const stated = readLiteral(text);
  const literal = { ...stated, commands: [...stated.commands, ...findNamedCommands(text, stated).toRun] };
  const prose = outsideCode(text);
  const isRuntime = RENDERED_OR_DEPLOYED.some((words) => words.test(prose));
  if (!isRuntime || (literal.settles && !isStaticProxy(literal))) return { id, text, location, literal };
  const rest = literal.rest || "what the running product shows";
  return { id, text, location, literal: { ...literal, settles: false, rest }, presumedNeed: "product" };
}

/** A file that exists, or a build that succeeds, shows nothing of the running product. */
function isStaticProxy({ commands }: Literal): boolean {
  return commands
    .flatMap(({ command }) => pipelinesOf(command).flat())
    .every(({ program, words }) => READS_FILES.test(program) || words.includes("build"));
}
