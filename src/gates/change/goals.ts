import { type Literal, readLiteral } from "../../checks/literal.ts";
import { commandLikeness } from "../../checks/shell.ts";
import type { Criterion } from "../../deciding/criterion.ts";
import { codeSpans } from "../../markdown/query.ts";
import { MARKER, type Spec } from "./spec.ts";

/** How the part of a goal that its own commands leave open could be observed. */
export type Observable = "commands" | "reading" | "suite" | "run" | "nothing";

export interface Goal extends Criterion {
  observable: Observable;
}

const GOAL_ID = /^(.+)#goal:(\d+)$/;
const RUN_WORDS =
  /\b(?:exits?|prints?|outputs?|returns?|responds?|renders?|loads?|throws?|writes|gives|yields|calling|(?<!to )pass(?:es)?|fails?|succeeds?|green|evals?|scenarios?|rates?|benchmarks?|latency|measured|sessions?|transcripts?|assert(?:s|ions?)?|running|runs|a run|CI|\d+ ?(?:ms|seconds?))\b/i;
// What follows one of these is a file's wording, which may well speak of runs.
const QUOTING =
  /\b(?:states?|says?|records|requires|defines|mentions|documents|describes|explains|names|carries|compares|tells)\b/i;
const STATIC =
  /\b(?:is|are|has|have|exists?|contains?|holds?|includes?|lists?|shows?|places?|lacks?|touch(?:es)?|imports?|exports?|declares?|reads)\b/i;
const TEXT_WORDS =
  /\b(?:files?|sections?|tables?|lines?|headings?|paragraphs?|comments?|readme|changelog|docs?|documentation|diff)\b|\w\.md\b/i;
const TEXT_SPAN = /^#{1,6} |^[\w.@-]*\/[^\s]*$|^[\w.-]*\.[a-z]{1,5}$/i;
// A remark on how things stood is no condition.
const HISTORY = /^(?:run )?(?:today|previously|before this change)\b(?!.*\bnow\b)/i;
const CLAUSE_END = /[.;] |,? and (?=the |an? |it |\ue000)/;
const WHOLE_SUITE =
  /^(?:the (?:full |whole |existing )?(?:test )?suite (?:still )?passes|all tests (?:still )?pass)\.?$/i;

export function goalsOf({ path, goals = [] }: Spec): Goal[] {
  return goals.map(({ number, text, line }) => {
    const literal = readLiteral(text);
    const observable = observableBy(text, literal);
    const id = `${path.replace(/[\s%#]/g, encodeURIComponent)}#goal:${number}`;
    return { id, text, location: `${path}:${line}`, literal, observable, judge: observable === "reading" };
  });
}

export function specOfGoal(id: string): string | undefined {
  return GOAL_ID.exec(id)?.[1]?.replace(/(?:%[0-9A-F]{2})+/g, (code) =>
    Buffer.from(code.replaceAll("%", ""), "hex").toString(),
  );
}

export function numberOfGoal(id: string): string {
  return GOAL_ID.exec(id)?.[2] ?? id;
}

/** A judge gets a goal only when its words point at text to read, and nothing in them points at a run. */
function observableBy(text: string, literal: Literal): Observable {
  if (literal.settles) return "commands";
  const open = readLiteral(criterionOf(text)).rest;
  if (literal.commands.length === 0 && WHOLE_SUITE.test(literal.rest)) return "suite";
  if (literal.unrunnable.length > 0 || needsRun(open)) return "run";
  const namesText = TEXT_WORDS.test(open) || codeSpans(open).some(({ code }) => TEXT_SPAN.test(code));
  if (literal.commands.length > 0 || (namesText && (QUOTING.test(open) || STATIC.test(open)))) return "reading";
  return namesText || MARKER.test(text) ? "run" : "nothing";
}

/** The paragraph that states the criterion, with any list below it. Further paragraphs give reasons. */
function criterionOf(text: string): string {
  const lines = text.split("\n");
  const marked = lines.findIndex((line) => MARKER.test(line));
  const [first = "", ...others] = lines.slice(Math.max(0, marked));
  return [first, ...others.filter((line) => /:[*_]*$/.test(first) || line.startsWith("- "))].join("\n");
}

function needsRun(condition: string): boolean {
  let masked = condition;
  for (const { code, start, end } of codeSpans(condition).reverse()) {
    masked = `${masked.slice(0, start)}\ue000${commandLikeness(code) === "certain" ? " runs" : ""}${masked.slice(end)}`;
  }
  return masked
    .split(CLAUSE_END)
    .some((clause) => !HISTORY.test(clause) && RUN_WORDS.test(clause.split(QUOTING, 1)[0] ?? ""));
}
