import { readLiteral } from "../../checks/literal.ts";
import type { Criterion } from "../../deciding/criterion.ts";
import { codeSpans } from "../../markdown/query.ts";

// Words for what only a running or rendered product can show. A judge may name further criteria as such.
const RUNTIME_ONLY = [
  /\b(?:address bar|in (?:the|a|every|all) browsers?|on[ -]screen|screenshot|screen reader|viewport|visually|pixel[ -]perfect)\b/i,
  /\b(?:(?:in|on) (?:production|staging)(?! code| build)|(?:once|when|after being) deployed|after deploy\w*)\b/i,
  /\b(?:(?:deployed|live|running) (?:app|application|site|service|environment|server)|deployed (?:endpoint|api|url)|rendered (?:page|screen)|runtime[ -]only|manually (?:verif|test|check)\w*)\b/i,
  /\b(?:(?<!man |help )page(?! \d)|screen|UI|dashboard|dialog|modal|button|banner|tooltip|spinner|menu|sidebar|layout|chart)s?\b[^.;]{0,40}\b(?:shows?|shown|displays?|displayed|renders?|rendered|appears?|looks?|visible|animates?)\b/i,
  /\b(?:(?:renders?|looks?) (?:correct(?:ly)?|properly|well|right|good)|match(?:es)? the mock-?ups?|users? (?:can )?sees?|(?:clicking|hovering|tapping)|on (?:hover|click))\b/i,
];

/** A criterion with its commands read. No judge may pass one that is runtime-only. */
export function toCriterion(id: string, text: string, location?: string): Criterion {
  const literal = readLiteral(text);
  const prose = codeSpans(text).reduceRight((rest, { start, end }) => rest.slice(0, start) + rest.slice(end), text);
  const isRuntimeOnly = !literal.settles && RUNTIME_ONLY.some((words) => words.test(prose));
  return { id, text, location, literal, judge: isRuntimeOnly ? false : undefined };
}
