import type { Criterion } from "../../verify/deciding/criterion.ts";
import { runsNoProduct, withCommands } from "../named-commands.ts";
import { outsideCode } from "./wording.ts";

// The judge says what only a running product can show. These words stand in where no judge does.
const RENDERED_OR_DEPLOYED = [
  /\b(?:address bar|in (?:the|a|every|all) browsers?|on[ -]screen|screenshot|viewport|visually|mock-?ups?)\b/i,
  /\b(?:(?:renders?|looks?) (?:correct(?:ly)?|properly)|(?:once|when) deployed|(?:deployed|live) (?:app|site|service))\b/i,
  /\b(?:(?<!man |help )page(?! \d)|screen|UI|dashboard|dialog|button|banner)s?\b[^.;]{0,40}\b(?:shows?|displays?|renders?|appears?|visible)\b/i,
];

/** A criterion with every command that it names. */
export function toCriterion(id: string, text: string, location?: string): Criterion {
  const criterion = withCommands({ id, text, location });
  const { literal } = criterion;
  const prose = outsideCode(text);
  const isRuntime = RENDERED_OR_DEPLOYED.some((words) => words.test(prose));
  if (!isRuntime || (literal.settles && !literal.commands.every(({ command }) => runsNoProduct(command))))
    return criterion;
  const rest = literal.rest || "what the running product shows";
  return { ...criterion, literal: { ...literal, settles: false, rest }, presumedNeed: "product" };
}
