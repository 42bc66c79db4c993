import type { Heading, MarkdownDocument, Span } from "../base/markdown/document.ts";
import { flattenItems, plainTitle } from "../base/markdown/query.ts";
import { storiesOf } from "./forms/acceptance.ts";
import { type Item, type Reading, withoutEmphasis } from "./forms/item.ts";
import { findReferences, findTasks, isTicked, phaseName, readTasks, type Tasks } from "./tasks.ts";

// The ways in which documents say that a criterion is done: a ticked box, a status, or a finished task or phase.

/** A document that keeps track of the work on a spec, such as its `tasks.md`. */
export interface Tracker {
  file: string;
  tasks: Tasks;
}

const DONE =
  /^[^\p{L}\p{N}]*(?:done|implemented|completed?|shipped|delivered)\b|^[*\s]*(?:[✅✔✓☑]\ufe0f?|\[x\])[*\s]*$/iu;
/** A BMAD agent ends its work by putting the story up for review. Elsewhere, it is the spec that is under review. */
const UP_FOR_REVIEW = /^[^\p{L}\p{N}]*(?:(?:ready[ -]for|in)[ -])?review\b/iu;
/** The status of a planning document says whether the document is finished, and not the product. */
const PLANNING_DOCUMENT = /(?:^|\/)(?:prd|epics)[^/]*\.md$|(?:^|\/)prd\//i;
const STATUS = /^[\s>#+-]*status\s*[:：](.*)/i;

export function isFinishedStatus(status: string, isStory: boolean): boolean {
  return DONE.test(status) || (isStory && UP_FOR_REVIEW.test(status));
}

/** The `file:line` that calls each item done, by the item's line. With `orStarted`, one ticked task is enough. */
export function findDoneMarks(
  reading: Reading,
  items: readonly Item[],
  trackers: readonly Tracker[],
  orStarted = false,
): Map<number, string> {
  const { document } = reading;
  const own = readOwnTasks(reading);
  const sections = findFinishedSections(reading, own.count > 0);
  const ticked = new Set(
    flattenItems(document.items)
      .filter(isTicked)
      .map(({ line }) => line),
  );
  const progress = readProgress(document);
  const here = (line: number | undefined): string | undefined => (line ? `${document.path}:${line}` : undefined);
  const references = referenceFinder(reading);
  const numbers = numberAcceptanceCriteria(document, items);
  const counted = (tasks: Tasks): Tasks => (orStarted ? (tasks.started ?? tasks) : tasks);

  const byTasks = [
    ...trackers.map(({ file, tasks }) => ({ file, lines: findClaimingLines(counted(tasks), items.map(references)) })),
    { file: document.path, lines: findClaimingLines(progress, items.map(references)) },
    {
      file: document.path,
      lines: findClaimingLines(
        counted(own),
        items.map((item, index) => [[...(references(item)[0] ?? []), `ac${numbers[index]}`, "acall"]]),
      ),
    },
  ];
  const finishedRows = new Set(progress.finished.values());
  const marks = new Map<number, string>();
  for (const [index, { line }] of items.entries()) {
    const tracked = byTasks.find(({ lines }) => lines[index] !== undefined);
    const at =
      here(ticked.has(line) || finishedRows.has(line) ? line : undefined) ??
      (tracked && `${tracked.file}:${tracked.lines[index]}`) ??
      here(sections.find((section) => section.line <= line && line <= section.end)?.at);
    if (at) marks.set(line, at);
  }
  return marks;
}

/**
 * Each criterion has groups of names. A group is finished when a ticked task uses one of its names and no open task
 * does. Tasks that refer to no criterion at all stand for the whole spec.
 */
function findClaimingLines(
  { finished, open, allDoneAt }: Tasks,
  criteria: readonly string[][][],
): (number | undefined)[] {
  const isAnyReferred = criteria.flat(2).some((name) => finished.has(name) || open.has(name));
  return criteria.map((groups) => {
    if (!isAnyReferred) return allDoneAt;
    const closed = groups.filter((names) => !names.some((name) => open.has(name))).flat();
    return closed.map((name) => finished.get(name)).find((line) => line !== undefined);
  });
}

/** The names by which a task may refer to an item: its own number, or that of the requirement, story or phase over it. */
function referenceFinder(reading: Reading): (item: Item) => string[][] {
  const userStories = new Set(storiesOf(reading));
  const fileName = reading.document.path.replace(/^.*\//, "");
  const [, filePhase] = /^(\d+(?:\.\d+)?)-SPEC\.md$/.exec(fileName) ?? [];
  const fileStory = /^(?:spec-|story-)?(\d+)[.-](\d+)\b/.exec(fileName);
  return ({ label = "", line }) => {
    const headings = reading.headingsOver(line);
    const match = (pattern: RegExp): RegExpExecArray | undefined =>
      headings.map(({ title }) => pattern.exec(title)).find((found) => found !== null);
    const userStory = /\d+/.exec(headings.find((heading) => userStories.has(heading))?.title ?? "");
    const requirement = /^\d+(?=\.)/.exec(label);
    const phase = filePhase ?? match(/^\W*phase (\d+(?:\.\d+)?)/i)?.[1];
    const story = fileStory ?? match(/^\W*story (\d+)\.(\d+)/i);
    return [
      [label.toLowerCase(), ...(requirement ?? []), ...(userStory ? [`us${Number(userStory[0])}`] : [])],
      ...(phase ? [[phaseName(phase)], [`plans of ${phaseName(phase)}`]] : []),
      ...(story ? [[`story ${story[1]}.${story[2]}`]] : []),
    ];
  };
}

/** What `(AC: 2)` means: the criterion with that number in its label or its list, or else the second. */
function numberAcceptanceCriteria(document: MarkdownDocument, items: readonly Item[]): number[] {
  let position = 0;
  let previous: Span | undefined;
  return items.map((item) => {
    const listed = document.items.find(({ line, end }) => line <= item.line && item.line <= end);
    if (!listed || listed !== previous) position++;
    previous = listed;
    return Number(/^AC-?(?:\d+\.)*(\d+)/i.exec(item.label ?? "")?.[1] ?? listed?.number ?? position);
  });
}

/** A BMAD story lists its tasks itself. */
function readOwnTasks(reading: Reading): Tasks & { count: number } {
  const criteria = new Set(reading.items.map(({ line }) => line));
  const tasks = findTasks(reading.document).filter(
    ({ line }) =>
      !criteria.has(line) &&
      reading.headingsOver(line).some(({ level, title }) => level > 1 && /^\W*tasks\b/i.test(title)),
  );
  return { ...readTasks(reading.document, tasks), count: tasks.length };
}

/** GSD's ticked phases and plans, and the rows of any table whose status is done. */
export function readProgress(document: MarkdownDocument): Tasks {
  const { finished, open } = readTasks(document);
  for (const name of [...finished.keys(), ...open]) {
    if (name.includes("phase ")) continue;
    finished.delete(name);
    open.delete(name);
  }
  for (const { header, rows } of document.tables) {
    const column = header.findIndex((name) => /^(?:status|done)\??$/.test(plainTitle(name)));
    for (const { line, cells } of rows.filter((row) => DONE.test(row.cells[column] ?? ""))) {
      const first = withoutEmphasis(cells[0] ?? "");
      const isPhase = plainTitle(header[0] ?? "") === "phase" && /^\d/.test(first);
      for (const name of [`row ${line}`, ...findReferences(isPhase ? `Phase ${first}` : first)]) {
        finished.set(name, line);
        open.delete(name);
      }
    }
  }
  return { finished, open };
}

/** A status covers the section that it stands in. In the front matter, or under "Status", it covers what holds that. */
function findFinishedSections(reading: Reading, hasTasks: boolean): (Span & { at: number })[] {
  const { path, lines, prose, headings, frontMatter } = reading.document;
  const whole = { line: 1, end: lines.length };
  const isStory =
    hasTasks || /^\W*story \d/i.test(headings[0]?.title ?? "") || /\/implementation-artifacts\//.test(path);
  const isStatusHeading = ({ title }: Heading): boolean => plainTitle(title) === "status";
  const frontMatterEnd = frontMatter === undefined ? 0 : frontMatter.split("\n").length + 1;
  const belowStatusHeadings = new Set(
    headings.filter(isStatusHeading).map(({ line }) => line + prose.slice(line).findIndex((text) => text.trim()) + 1),
  );
  const stated = prose.flatMap((text, index) => {
    const at = index + 1;
    const words = withoutEmphasis(at <= frontMatterEnd ? (/^\S.*/.exec(lines[index] ?? "")?.[0] ?? "") : text);
    const status = STATUS.exec(words)?.[1] ?? (belowStatusHeadings.has(at) ? words : "");
    if (!isFinishedStatus(status, isStory)) return [];
    const section = reading.headingsOver(at).find((heading) => heading.level > 1 && !isStatusHeading(heading));
    const holder = reading.items.find(({ line, end }) => line < at && at <= end) ?? section;
    if (holder) return [{ line: holder.line, end: holder.end, at }];
    return PLANNING_DOCUMENT.test(path) ? [] : [{ ...whole, at }];
  });
  const tickedOff = headings.filter(({ title }) => /\d.*(?:✅|\[x\])|^\[x\]/i.test(title));
  return [...stated, ...tickedOff.map(({ line, end }) => ({ line, end, at: line }))];
}
