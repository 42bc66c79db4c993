import { codeSpans } from "../../base/markdown/query.ts";
import { type Literal, readLiteral } from "../../execution/checks/literal.ts";
import { commandLikeness } from "../../execution/checks/shell.ts";
import type { EvidenceKind } from "../../generated/receipt.ts";
import { MARKER } from "./spec.ts";

// A judge says what evidence a goal calls for, and a `command` judge may leave that out. Its pass then stands only if
// the goal is plainly about what a file holds. These words never keep a goal from the judge, and never pass one.

const RUN_WORDS =
  /\b(?:exits?|prints?|outputs?|returns?|responds?|renders?|loads?|throws?|writes|gives|yields|produces|calling|(?<!to )pass(?:es|ing)?|fails?|succeeds?|crash(?:es)?|green|evals?|scenarios?|sessions?|transcripts?|assert(?:s|ions?)?|running|runs|a run|CI|(?<!pull )requests?|responses?|status \d+|log files?|logs|(?:error|log) messages?|by hand|manually|browsers?)\b/i;
const MEASURES =
  /\b(?:rates?|benchmarks?|latency|throughput|coverage|memory|measured|faster|slower|\d+ ?(?:ms|s|seconds?|minutes?|hours?|[KMG]i?B|fps))\b|\d ?%/i;
// What follows one of these is a file's wording, which may well speak of runs.
const QUOTING =
  /\b(?:states?|says?|records|requires|defines|mentions|documents|describes|explains|names|carries|compares|tells)\b/i;
// A bare "is" or "has" is not among these: "`a.js` is idempotent" names a file, and is no fact of its text.
const HOLDING =
  /\b(?:exists?|contains?|includes?|lists?|places?|lacks?|touch(?:es)?|imports?|exports?|declares?|(?:is|are) (?:replaced|removed|deleted|renamed|gone|absent|present|unchanged|listed|documented)|\d+ lines)\b|\b(?:has|have|holds?|shows?|reads) (?:\w+ ){0,3}(?:`|section|table|line|row|heading|paragraph|comment|example|entry)/i;
const BEFORE_QUOTATION = /\b(?:contains?|includes?|lists?|lacks?) $/i;
const TEXT_WORDS = /\b(?:files?|sections?|tables?|lines?|headings?|paragraphs?|comments?)\b/i;
const DOCUMENTS = /\b(?:readme|changelog|docs?|documentation|diff)\b|\w\.md\b/i;
// A span that opens with a slash is a route or a command, and no file of the repository.
const TEXT_SPAN = /^#{1,6} |^[\w.@-]+\/[^\s]*$|^[\w.-]*\.[a-z]{1,5}$/i;
// A remark on how things stood is no condition.
const HISTORY = /^(?:run )?(?:today|previously|before this change)\b(?!.*\bnow\b)/i;
// A verb with no subject of its own carries on what a file is said to state.
const CLAUSE_END = /[.;] |, (?:and|but) (?!(?:runs|writes|gives|prints|returns|loads) )| and (?=the |an? |it |\ue000)/;
const DEMAND = /\b(?:must|shall|should|needs?|has to|at least|at most|also)\b|\d ?%/i;

/** What the part of a goal that its commands leave open is taken to call for. */
export function presumeNeed(text: string, literal: Literal): EvidenceKind {
  const criterion = findCriterion(text);
  const open = readLiteral(criterion).rest;
  if (literal.unrunnable.length > 0 || needsRun(open)) return "measurement";
  if (literal.commands.length > 0) {
    return namesFile(open) || TEXT_WORDS.test(open) || onlyRemarksRemain(criterion) ? "text" : "measurement";
  }
  // With no marker, "each file is easy to read" is an opinion, and points at nothing.
  const isMarked = MARKER.test(text);
  const namesText = namesFile(open) || (isMarked && TEXT_WORDS.test(open));
  if (namesText && (QUOTING.test(open) || HOLDING.test(open))) return "text";
  return namesText || isMarked ? "measurement" : "opinion";
}

function namesFile(text: string): boolean {
  return DOCUMENTS.test(text) || codeSpans(text).some(({ code }) => TEXT_SPAN.test(code));
}

/** Whether the first sentence is a command that measures a document, so that the others speak of that document. */
function onlyRemarksRemain(criterion: string): boolean {
  const [first = ""] = criterion.slice(Math.max(0, criterion.search(MARKER))).split(". ", 1);
  return DOCUMENTS.test(first) && readLiteral(first).settles;
}

/** The paragraph that states the criterion, with any list or further demand below it. Other paragraphs give reasons. */
function findCriterion(text: string): string {
  const lines = text.split("\n");
  const marked = lines.findIndex((line) => MARKER.test(line));
  const [first = "", ...others] = lines.slice(Math.max(0, marked));
  return [first, ...others.filter((line) => /:[*_]*$/.test(first) || line.startsWith("- ") || DEMAND.test(line))].join(
    "\n",
  );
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
