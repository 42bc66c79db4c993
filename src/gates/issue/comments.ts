import { unique } from "../../base/collections.ts";
import { codeSpans } from "../../base/markdown/query.ts";
import { oneLine, truncate } from "../../base/text.ts";
import type { Comment } from "./docket.ts";
import { parseCriteria } from "./parse.ts";

export interface Amendable {
  text: string;
  /** The comment that gave it this text. */
  amendedBy?: number;
  /** A later comment that may change it, in words that need a reader. */
  contestedBy?: number;
}

export interface Amended {
  criteria: Amendable[];
  /** The criteria that comments replaced, each as a sentence for the report. */
  replaced: string[];
  /** Comments that no rule here could apply. */
  unapplied: Comment[];
}

const ACCOUNT =
  /^[\s#*_]*(?:[Cc]ompleted[*_]*:|Verification:|(?:APPROVE|ACCEPT WITH CAVEATS|BLOCK)\b[*_]*(?:$|\s*[:—–-]))/;
const REPORT = /^#+ Verification: |^\s*[-*] \[[ x~]\] (?:PASS|FAIL|OUT-OF-SCOPE)\b/m;
const PROGRESS = /\bnow (?:pass\w*|green|works?|succeeds?)\b|\b(?:pass\w*|green|works?|succeeds?|done|met) now\b/gi;
const REPLACES = /^[\s#*_]*override\b|\b(?:revised|updated|replac|supersed)/i;
const LABEL_FIRST = /^[\s#*_]*acceptance criteria[\s*_:]*$/i;
const RESTATEMENT = /^override:\s*(?:AC[ -:]?|criterion )#?(\d+)(?::| is now:?| becomes:?)\s+(\S.*)$/is;
const CHANGES =
  /\b(?:override|bug found|now|no longer|instead|also|must|chang(?:e|ed)|replaced?|drop(?:ped)?|waived?|raised?|lower(?:ed)?|supersedes?|should|needs? to|rather than|correction|criteri\w+ (?:is|are) wrong)\b/i;
const LIMIT = /\b(?:limit|max(?:imum)?|min(?:imum)?|threshold|cap|budget)\b/i;
const TENTATIVE =
  /\?|n't\b|\b(?:if|could|would|might|maybe|perhaps|propose\w*|suggest\w*|never|do not|not be|reject\w*)\b/i;
const NEW_LIMITS = [
  /\b(?:is now|now) (?<to>\d+)(?: [a-z]+)?,? \(?(?:not|instead of|was|rather than) (?<from>\d+)\b/i,
  /\b(?:raised|lowered|changed)\b[a-z ]{0,40} from (?<from>\d+)(?: [a-z]+)? to (?<to>\d+)\b/i,
];
const BOUND = /(?<=(?:at most|at least|under|over|below|above|than|within|up to|[≤≥<>]=?) ?)\d+(?![.,]?\d)/gi;

/** Whether a comment can bear on the criteria. A verdict, ours or another's, and a claim of completion cannot. */
export function isDirection({ body }: Comment): boolean {
  return markerOf(body) === undefined && !ACCOUNT.test(body) && !REPORT.test(body);
}

/** Whether a comment has the words of a change to what is asked. */
export function seemsToChange({ body }: Comment): boolean {
  return CHANGES.test(body.replace(PROGRESS, ""));
}

/** Applies the comments in order. Only unmistakable forms change a criterion's text; a judge reads the others. */
export function amend(written: readonly string[], comments: readonly Comment[]): Amended {
  const amended: Amended = { criteria: written.map((text) => ({ text })), replaced: [], unapplied: [] };
  for (const comment of comments) {
    const before = amended.criteria;
    const after = restated(before, comment) ?? relisted(before, comment) ?? withNewLimit(before, comment);
    if (after) {
      const gone = before.filter(({ text }) => !after.some((criterion) => criterion.text === text));
      amended.replaced.push(...gone.map(({ text }) => `Comment ${comment.id} superseded: ${truncate(text, 300)}`));
      amended.criteria = after;
    } else {
      amended.unapplied.push(comment);
      amended.criteria = before.map((criterion, index) =>
        concerns(comment, criterion, index) ? { ...criterion, contestedBy: comment.id } : criterion,
      );
    }
  }
  return amended;
}

/** `Override: AC2: <its new text>`. */
function restated(criteria: readonly Amendable[], { id, body }: Comment): Amendable[] | undefined {
  const [, number, text] = RESTATEMENT.exec(body) ?? [];
  const index = Number(number) - 1;
  return text && criteria[index] ? criteria.with(index, { text, amendedBy: id }) : undefined;
}

/** A list of criteria replaces the old one if the comment says so or is nothing else; otherwise it adds to it. */
function relisted(criteria: readonly Amendable[], { id, body }: Comment): Amendable[] | undefined {
  if (!/criteri/i.test(body)) return undefined;
  const listed = parseCriteria(body.replace(/^override:\s*/i, ""), `comment ${id}`, "none").criteria.map(
    ({ text }) => criteria.find((old) => oneLine(old.text) === oneLine(text)) ?? { text, amendedBy: id },
  );
  if (listed.length === 0) return undefined;
  const [opening = ""] = body.split("\n", 1);
  // Ticked boxes report progress, and may well leave out what is not done.
  const replaces =
    (LABEL_FIRST.test(opening) || (REPLACES.test(opening) && /criteria|^override:\s*$/i.test(opening))) &&
    !/\b(?:add|also|extra|more|new criterion)/i.test(opening) &&
    !/^\s*[-*+] \[x\]/im.test(body);
  return replaces ? listed : [...criteria, ...listed.filter((criterion) => !criteria.includes(criterion))];
}

/** A comment of one sentence, such as "The size limit is now 60 lines, not 40", when just one bound is 40. */
function withNewLimit(criteria: readonly Amendable[], { id, body }: Comment): Amendable[] | undefined {
  if (!LIMIT.test(body) || TENTATIVE.test(body) || /[.;\n]\s*\S/.test(body)) return undefined;
  const { from, to = "" } = NEW_LIMITS.map((form) => form.exec(body)?.groups).find(Boolean) ?? {};
  const places = criteria.flatMap(({ text }, index) =>
    boundsIn(text).flatMap((bound) => (bound[0] === from ? [{ text, index, at: bound.index }] : [])),
  );
  const [place, ...others] = places;
  if (!place || !from || others.length > 0) return undefined;
  const text = place.text.slice(0, place.at) + to + place.text.slice(place.at + from.length);
  return criteria.with(place.index, { ...criteria[place.index], text, amendedBy: id });
}

function boundsIn(text: string): RegExpExecArray[] {
  const spans = codeSpans(text);
  return [...text.matchAll(BOUND)].filter(({ index }) => !spans.some(({ start, end }) => index > start && index < end));
}

/** Whether a comment changes a criterion that it names by number, code or bound. */
function concerns(comment: Comment, { text }: Amendable, index: number): boolean {
  const { body } = comment;
  const numbers: string[] = body.match(/(?<![\w#:-])\d+/g) ?? [];
  const bounds = boundsIn(text);
  // A bound beside another number needs no English to be a change.
  if (!seemsToChange(comment)) return unique(numbers).length > 1 && bounds.some(([bound]) => numbers.includes(bound));
  return (
    new RegExp(`\\b(?:AC[ -:]?|criterion )#?${index + 1}\\b`, "i").test(body) ||
    codeSpans(text).some(({ code }) => code.includes(" ") && body.includes(code)) ||
    bounds.some(([bound]) => numbers.includes(bound) || LIMIT.test(body))
  );
}

/** The last line of each comment that we post. */
export interface Marker {
  /** Stands for the subject: a branch and its issue may both post to the issue. */
  subject: string;
  /** Stands for the inputs and what was found. */
  verdict: string;
  receipt: string;
}

const MARKER = /\n<!-- verdict subject=(\w+) verdict=(\w+) receipt=(\w+) -->$/;

export function markerLine({ subject, verdict, receipt }: Marker): string {
  return `<!-- verdict subject=${subject} verdict=${verdict} receipt=${receipt} -->`;
}

export function markerOf(body: string): Marker | undefined {
  const [, subject, verdict, receipt] = MARKER.exec(body) ?? [];
  return subject && verdict && receipt ? { subject, verdict, receipt } : undefined;
}
