import path from "node:path";
import { groupBy } from "../../base/collections.ts";
import type { Heading, ListItem, Span } from "../../base/markdown/document.ts";
import { flattenItems, within } from "../../base/markdown/query.ts";
import { isCriteriaTitle, OUT_OF_SCOPE, REFERENCES, REQUIREMENTS } from "../titles.ts";
import { readSection, storiesOf } from "./acceptance.ts";
import { ACCEPTANCE, type Reading, withoutEmphasis } from "./item.ts";
import { labelOf } from "./label.ts";
import { hasBox, readList } from "./lists.ts";

// Kiro's numbered requirements, and requirements that stand in plain lists.

const NUMBERED = /^([\p{L}\p{M} ]{0,24}?) ?(\d+)(\.\d+)?(?:\s*[:：.、)(（—–-]|\s|$)/u;
/** Guides and plans number their headings too. */
const NOT_A_REQUIREMENT =
  /^(?:phase|step|stage|task|option|part|chapter|section|example|day|week|sprint|milestone|epic|scenario|journey|test|version|v)$/i;

interface Numbered {
  heading: Heading;
  /** The word before the number, such as "Requirement". */
  word: string;
  number: string;
  isWhole: boolean;
}

/** Kiro's shape in any language: a numbered heading, then a caption, then a numbered list. */
export function readNumberedRequirements(reading: Reading): void {
  const hasOthers = reading.items.length > 0 || flattenItems(reading.document.items).some(hasBox);
  const numbered = numberedHeadings(reading).filter(({ word }) => word !== "");
  for (const series of groupBy(numbered, ({ word }) => word).values()) {
    const unread = series.filter(({ heading }) => within(heading, reading.items).length === 0);
    const lists = unread.flatMap(({ heading }) => captionedList(reading, heading) ?? []);
    const isKnown = unread.length < series.length || series.some((each) => isRequirement(reading, each));
    // With nothing but the shape to go by, it must hold throughout: a design's "Decision 2" may have a list too.
    const isRepeated = lists.length > 1 || lists.some(({ line }) => reading.document.prose[line - 1]?.startsWith("#"));
    if (!isKnown && (hasOthers || lists.length < series.length || !isRepeated)) continue;
    for (const list of lists) readSection(reading, list);
  }
}

/** Names the third criterion of requirement 1 `1.3`, as Kiro's tasks and tests do. */
export function numberCriteria(reading: Reading): void {
  const stories = new Set(storiesOf(reading));
  const itemAt = new Map(reading.items.map((item) => [item.line, item]));
  for (const each of numberedHeadings(reading)) {
    const { heading, number, isWhole } = each;
    const listed = within(heading, reading.document.items).filter(({ ordered, line }) => ordered && itemAt.has(line));
    const parent = listed[0] && reading.headingsOver(listed[0].line).find((over) => !isCaption(reading, over));
    if (!isWhole || stories.has(heading) || parent !== heading) continue;
    if (!isRequirement(reading, each) && (each.word === "" || isEnglishList(reading, heading))) continue;
    // A list that repeats its numbers, as in "1. 1. 1.", shows them counted.
    const isCounted = new Set(listed.map((item) => item.number)).size < listed.length;
    for (const [index, { line, number: written }] of listed.entries()) {
      const item = itemAt.get(line);
      if (!item || item.label) continue;
      item.formerly = { ...item.formerly, label: undefined };
      item.label = `${number}.${isCounted ? index + 1 : written}`;
    }
  }
}

/** Numbered boxes under a requirements heading, and the plain lists of a requirements section beside numbered ones. */
export function readRequirementLists(reading: Reading): void {
  const { headings, items } = reading.document;
  const required = items.filter((item) => reading.isFree(item) && isUnderRequirements(reading, item));
  const isNumberedBox = (item: ListItem): boolean => hasBox(item) && labelOf(item.text) !== undefined;
  readList(reading, required.filter(isNumberedBox));

  // Where the requirements are boxes, a list without them is put off for later, as in GSD's "v2 Requirements".
  const boxLines = new Set(items.filter(hasBox).map(({ line }) => line));
  const numbered = reading.items.filter(({ label, line }) => label && !boxLines.has(line));
  const holders = new Set(numbered.flatMap(({ line }) => reading.headingsOver(line)));
  const parentLine = (heading: Heading): number | undefined => reading.headingsOver(heading.line)[0]?.line;
  const parents = new Set([...holders].filter(namesRequirements).map(parentLine));
  const plain = headings.filter(
    (each) => namesRequirements(each) && !isCriteriaTitle(each.title) && !holders.has(each),
  );
  const sections = new Set(plain.filter((each) => parents.has(parentLine(each))));
  const isInSection = ({ line }: Span): boolean => reading.headingsOver(line).some((over) => sections.has(over));
  readList(reading, required.filter(isInSection));
}

export function isUnderRequirements(reading: Reading, { line }: { line: number }): boolean {
  const over = reading.headingsOver(line);
  if (over.some(({ title, level }) => level > 1 && OUT_OF_SCOPE.test(title))) return false;
  return over.some(namesRequirements) && !REFERENCES.test(over[0]?.title ?? "");
}

function namesRequirements({ title, level }: Heading): boolean {
  return level > 1 && REQUIREMENTS.test(title);
}

function numberedHeadings(reading: Reading): Numbered[] {
  const found = reading.document.headings.flatMap((heading): Numbered[] => {
    const title = withoutEmphasis(heading.title).replace(/^[^\p{L}\p{N}]+/u, "");
    const [, word = "", number, fraction] = NUMBERED.exec(title) ?? [];
    if (number === undefined || heading.level === 1 || NOT_A_REQUIREMENT.test(word.trim())) return [];
    return [{ heading, word: word.trim().toLowerCase(), number: String(Number(number)), isWhole: !fraction }];
  });
  reading.assertFew(found.length, "numbered headings");
  return found;
}

function isRequirement(reading: Reading, { heading, word }: Numbered): boolean {
  if (REQUIREMENTS.test(word)) return true;
  const isKiroFile = path.posix.basename(reading.document.path) === "requirements.md";
  return isKiroFile && (word !== "" || reading.headingsOver(heading.line).some(namesRequirements));
}

/** In English we can tell that "Feature 2" is no requirement of Kiro's. */
function isEnglishList({ document }: Reading, { line, end }: Heading): boolean {
  return document.prose.slice(line, end).some((text) => /criteri(?:a|on)\b|scenarios?\b|done when/i.test(text));
}

/** A heading that only introduces a list, and has no number. */
function isCaption(reading: Reading, heading: Heading): boolean {
  if (ACCEPTANCE.test(heading.title) || isCriteriaTitle(heading.title)) return true;
  return !/\d/.test(heading.title) && reading.headingsOver(heading.line).length > 0;
}

/** The first numbered list that stands right below a subheading or a bold line. */
function captionedList(reading: Reading, heading: Heading): Span | undefined {
  const { items, prose } = reading.document;
  const listed = within(heading, items);
  const first = listed.find(({ ordered }) => ordered);
  if (!first || !reading.isFree(first)) return undefined;
  const line = prose.findLastIndex((text, index) => index + 1 < first.line && text.trim() !== "") + 1;
  const caption = prose[line - 1] ?? "";
  const isOwn = line > heading.line && /^#+ \D+$|^\*\*[^*]+\*\*\s*[:：]?\s*$/.test(caption);
  if (!isOwn || (caption.startsWith("#") && reading.headingsOver(line)[0] !== heading)) return undefined;
  let { end } = first;
  for (const item of listed) if (item.ordered && item.line === end + 1) end = item.end;
  return { line, end };
}
