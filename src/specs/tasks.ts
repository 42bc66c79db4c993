import type { ListItem, MarkdownDocument } from "../base/markdown/document.ts";
import { flattenItems } from "../base/markdown/query.ts";
import { withoutEmphasis } from "./forms/item.ts";
import { REQUIREMENTS } from "./titles.ts";

// What the ticked tasks of a document say is done. A reference counts once every task that makes it is ticked,
// since three tasks may share one requirement. A task marked optional (`- [ ]*`) holds nothing back.

export interface Tasks {
  /** Each finished reference, with the line of its last task: `1.2`, `fr-001`, `us1`, or `2` for all of requirement 2. */
  finished: Map<string, number>;
  /** The references that an open task makes. */
  open: Set<string>;
  /** The line of the last task, when all are ticked but those that follow the building. */
  allDoneAt?: number;
  /** What would be finished if one ticked task were enough, with the line of a task that is still open. */
  started?: Tasks;
}

const OPTIONAL = /^\[.\]\\?\* /;
const STORY = /\[US ?(\d+)\]/gi;
const LABEL = /\b([A-Z][A-Z\d]*(?:-[A-Z][A-Z\d]*)*?-?)(\d+)([a-z]?)\b(?: ?(?:[–—~-]|\.\.|to|through) ?\1(\d+)\b)?/g;
/** Kiro's `_Requirements: 1.1, 2.3_` and `**Validates: Requirements 1.1**`, in any language. */
const NUMBER_LIST = /(?:^|\s)[_*]{1,3}[^\n:：_*]{1,30}[:：][_* ]*(?:\p{L}{1,20} ?)?(\d[^_*\n]*)/gu;
const PLAIN_LIST = /^Requirements?:(.*)/gi;
const NUMBER = /(?<![\p{L}\d.-])(\d+)(?:\.(\d+)(?: ?[–—~-] ?(?:\1\.)?(\d+)(?![.\d]\d))?)?/gu;
/** BMAD's `(AC: 1, #3-5)`. */
const AC_LIST = /\bAC ?s?[ :#-]*((?:all\b|\d)(?:all\b|and\b|AC|[\d\s,#&–-])*)/g;
/** GSD's `Phase 2: Cart`, and its plan `02-01`. */
const PHASE = /^(?:Phase (\d+(?:\.\d+)?)|(\d{2}(?:\.\d+)?)-\d{2}\b)/;
/** Tasks that follow the building. While only these are open, the work is called done. */
const WRAP_UP =
  /^(?:T?[\d.]+[:)]? )?(?:\[.\] )?(?:(?:run|open|create|request|update|final) (?:an? |the )?)?`?(?:(?:openspec |\/opsx:)\w+|archiv(?:e|ing) (?:the |this )?(?:openspec )?(?:change|proposal|spec)|(?:archive|commit|merge|deploy|release|push)(?:$| (?:to|and|after|once|when|with|via|the (?:branch|PR|change))\b)|pull request|PR\b|(?:code )?review$|manual(?:ly)? (?:QA|test|verif|check)|changelog|readme|docs\b|documentation)|\bopenspec archive\b/i;
const LONGEST_RANGE = 200;

export function findTasks({ items }: MarkdownDocument): ListItem[] {
  return flattenItems(items).filter(isTask);
}

export function readTasks(document: MarkdownDocument, tasks = findTasks(document)): Tasks {
  const finished = new Map<string, number>();
  const open = new Map<string, number>();
  const required = tasks.filter((task) => isTicked(task) || !OPTIONAL.test(task.text));
  for (const task of required) {
    // spec-kit groups tasks under their story, and does not always tag each one.
    const heading = document.headings.findLast(
      ({ line, end, title }) => line < task.line && task.line <= end && /user story \d/i.test(title),
    );
    const story = /\[US ?\d/i.test(task.text) ? "" : `[US${/user story (\d+)/i.exec(heading?.title ?? "")?.[1]}]`;
    for (const reference of [story, ...ownLines(task)].flatMap(findReferences)) {
      if (isTicked(task)) finished.set(reference, task.line);
      else if (!open.has(reference)) open.set(reference, task.line);
    }
  }
  const begun = new Map([...open].filter(([reference]) => finished.has(reference)));
  for (const reference of open.keys()) finished.delete(reference);
  // A parent's box may be left open above its ticked subtasks.
  const next = required.find(
    (task) => !isTicked(task) && !task.children.some(isTask) && !WRAP_UP.test(withoutEmphasis(task.text)),
  );
  const last = required.findLast(isTicked);
  const started = {
    finished: new Map([...finished, ...begun]),
    open: new Set([...open.keys()].filter((reference) => !begun.has(reference))),
    allDoneAt: last && next?.line,
  };
  return { finished, open: new Set(open.keys()), allDoneAt: next ? undefined : last?.line, started };
}

/** `[-]` and `[~]` mark a task as under way, and `[ ]*` as optional. */
function isTask({ checked, text }: ListItem): boolean {
  return checked !== undefined || /^\[[ xX~-]\]\\?\*? /.test(text);
}

export function isTicked({ checked, text }: ListItem): boolean {
  return checked ?? /^\[x\]/i.test(text);
}

/** A task's words and the notes nested in it, without its subtasks. */
function ownLines(item: ListItem): string[] {
  return [item.text, ...item.children.filter((child) => !isTask(child)).flatMap(ownLines)];
}

export function phaseName(number: string): string {
  return `phase ${number.replace(/^0+(?=\d)/, "")}`;
}

export function findReferences(line: string): string[] {
  const stories = [...line.matchAll(STORY)].map(([, number]) => `us${Number(number)}`);
  const labels = [...line.matchAll(LABEL)].flatMap(([, series = "", first = "", letter, last = first]) => {
    // A story that is only mentioned, as in "after US1", is not the task's own.
    if (series === "US") return [];
    return countUp(first, last).map((number) => `${series}${number}${letter}`.toLowerCase());
  });
  const numbers = [...line.matchAll(NUMBER_LIST), ...line.matchAll(PLAIN_LIST)].flatMap(([whole, list = ""]) => {
    if (REQUIREMENTS.test(whole.replaceAll("_", " "))) return findNumbers(list);
    // In a language that we cannot tell, an italic list of dotted numbers is taken for one.
    return /^\s?_/.test(whole) && /^(?:\d+\.\d+[,、，\s–-]*)+$/.test(list) ? findNumbers(list) : [];
  });
  const accepted = [...line.replace(/\b(?:\d+\.)+(?=\d)/g, "").matchAll(AC_LIST)].flatMap(([, list = ""]) =>
    [...list.matchAll(/(all|\d+)(?: ?[–-] ?(?:AC|#)*(\d+))?/g)].flatMap(([, first = "", last]) =>
      last ? countUp(first, last) : first,
    ),
  );
  const [, phase, planned] = PHASE.exec(withoutEmphasis(line)) ?? [];
  const phases = [...(phase ? [phaseName(phase)] : []), ...(planned ? [`plans of ${phaseName(planned)}`] : [])];
  return [...stories, ...labels, ...numbers, ...accepted.map((number) => `ac${number}`), ...phases];
}

function findNumbers(list: string): string[] {
  return [...list.replace(/[(（].*?[)）]/g, "").matchAll(NUMBER)].flatMap(
    ([, requirement = "", first, last = first]) => {
      if (first === undefined) return requirement;
      return countUp(first, last ?? first).map((number) => `${requirement}.${number}`);
    },
  );
}

/** "001" to "003" gives all three, padded alike. */
function countUp(first: string, last: string): string[] {
  const length = Number(last) - Number(first) + 1;
  if (length < 1 || length > LONGEST_RANGE) return [first];
  return Array.from({ length }, (_, offset) => String(Number(first) + offset).padStart(first.length, "0"));
}
