import { type Literal, readLiteral } from "../../checks/literal.ts";
import { commandLikeness } from "../../checks/shell.ts";
import type { Criterion } from "../../deciding/criterion.ts";
import { codeSpans } from "../../markdown/query.ts";
import { MARKER, type Spec } from "./spec.ts";

/** How the part of a goal that its own commands leave open could be observed. */
export type Observable = "commands" | "reading" | "suite" | "run" | "nothing";

export interface Goal extends Criterion {
  literal: Literal;
  observable: Observable;
}

const GOAL_ID = /^(.+)#goal:(\d+)$/;
const RUN_WORDS =
  /\b(?:exits?|prints?|outputs?|returns?|responds?|renders?|loads?|throws?|writes|gives|yields|produces|calling|(?<!to )pass(?:es|ing)?|fails?|succeeds?|crash(?:es)?|green|evals?|scenarios?|sessions?|transcripts?|assert(?:s|ions?)?|running|runs|a run|CI|(?<!pull )requests?|responses?|status \d+|log files?|logs|(?:error|log) messages?|by hand|manually|browsers?)\b/i;
const MEASURES =
  /\b(?:rates?|benchmarks?|latency|throughput|coverage|memory|measured|faster|slower|\d+ ?(?:ms|s|seconds?|minutes?|hours?|[KMG]i?B|fps))\b|\d ?%/i;
// What follows one of these is a file's wording, which may well speak of runs.
const QUOTING =
  /\b(?:states?|says?|records|requires|defines|mentions|documents|describes|explains|names|carries|compares|tells)\b/i;
const STATIC =
  /\b(?:is|are|has|have|exists?|contains?|holds?|includes?|lists?|shows?|places?|lacks?|touch(?:es)?|imports?|exports?|declares?|reads)\b/i;
const BEFORE_QUOTATION = /\b(?:contains?|includes?|lists?|lacks?) $/i;
const TEXT_WORDS = /\b(?:files?|sections?|tables?|lines?|headings?|paragraphs?|comments?)\b/i;
const DOCUMENTS = /\b(?:readme|changelog|docs?|documentation|diff)\b|\w\.md\b/i;
// A span that opens with a slash is a route or a command, and no file of the repository.
const TEXT_SPAN = /^#{1,6} |^[\w.@-]+\/[^\s]*$|^[\w.-]*\.[a-z]{1,5}$/i;
// A remark on how things stood is no condition.
const HISTORY = /^(?:run )?(?:today|previously|before this change)\b(?!.*\bnow\b)/i;
// A verb with no subject of its own carries on what a file is said to state.
const CLAUSE_END = /[.;] |, (?:and|but) (?!(?:runs|writes|gives|prints|returns|loads) )| and (?=the |an? |it |\ue000)/;
const WHOLE_SUITE =
  /^(?:(?:all|the|full|whole|entire|existing) )+(?:(?:test )?suite (?:still )?passes|tests (?:still )?pass)\.?$/i;
// Everything is run at HEAD, so these words set no condition.
const AT_HEAD = /(?<=\b(?:exits? \d+|pass|passes)) at HEAD(?=\.?$|\. )/gm;

export function goalsOf({ path, goals = [] }: Spec): Goal[] {
  return goals.map(({ number, text, line }) => {
    const plain = text.replace(AT_HEAD, "");
    const literal = readLiteral(plain);
    const observable = observableBy(plain, literal);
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
  if (literal.commands.length === 0 && WHOLE_SUITE.test(literal.rest)) return "suite";
  const criterion = criterionOf(text);
  const open = readLiteral(criterion).rest;
  if (literal.unrunnable.length > 0 || needsRun(open)) return "run";
  const isMarked = MARKER.test(text);
  if (literal.commands.length > 0)
    return namesFile(open) || TEXT_WORDS.test(open) || onlyRemarksRemain(criterion) ? "reading" : "run";
  // With no marker, "each file is easy to read" is an opinion, and points at nothing.
  const namesText = namesFile(open) || (isMarked && TEXT_WORDS.test(open));
  if (namesText && (QUOTING.test(open) || STATIC.test(open))) return "reading";
  return namesText || isMarked ? "run" : "nothing";
}

function namesFile(text: string): boolean {
  return DOCUMENTS.test(text) || codeSpans(text).some(({ code }) => TEXT_SPAN.test(code));
}

/** Whether the first sentence is a command that measures a document, so that the others speak of that document. */
function onlyRemarksRemain(criterion: string): boolean {
  const [first = ""] = criterion.slice(Math.max(0, criterion.search(MARKER))).split(". ", 1);
  return DOCUMENTS.test(first) && readLiteral(first).settles;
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
    const isRun = commandLikeness(code) === "certain" && !BEFORE_QUOTATION.test(condition.slice(0, start));
    masked = `${masked.slice(0, start)}\ue000${isRun ? " runs" : ""}${masked.slice(end)}`;
  }
  return masked
    .split(CLAUSE_END)
    .filter((clause) => !HISTORY.test(clause))
    .map((clause) => clause.split(QUOTING, 1)[0] ?? "")
    .some((clause) => RUN_WORDS.test(clause) || MEASURES.test(clause));
}
