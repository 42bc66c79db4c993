import type { Heading, ListItem, Span } from "../../base/markdown/document.ts";
import { flattenItems, parseField, within } from "../../base/markdown/query.ts";
import { isAcceptanceTitle, isSuccessTitle } from "../titles.ts";
import { hasBoldSteps } from "./feature.ts";
import { isGherkin } from "./gherkin.ts";
import { ACCEPTANCE, type Reading, STEP, withoutEmphasis } from "./item.ts";
import { labelOf } from "./label.ts";
import { hasBox, readList } from "./lists.ts";

// What stands under "Acceptance Criteria" or "Acceptance Scenarios", as a heading or as a bold lead-in.

const LEAD_IN = /^([^\p{L}\p{N}]{0,6}\p{L}[^:：(（]{0,50}?)(?: ?[(（][^)）]*[)）])? ?(?:$|[:：](.*))/u;
/** Kiro also writes a criterion's whole number, as in "1.2 WHEN …", which Markdown takes for prose. */
const DOTTED = /^\*{0,2}(\d+(?:\.\d+){1,2})\.?\*{0,2}:?\s/;
const NOT_CRITERIA = /^\W*(?:out of scope|non-goals?|notes?|open questions)\W*$/i;
const STORY = /\bstory \d|^US ?\d|[(（][^()（）]{1,20}[:：] ?P\d/i;
const BOLD_STEPS = /^(?:\*\*[\p{L}\p{M}' ]{1,16}\*\*(?![:：])[^*]+){3}/u;

export function readAcceptance(reading: Reading): void {
  const { headings } = reading.document;
  reading.assertFew(reading.document.prose.filter((text) => ACCEPTANCE.test(text)).length, "lists of criteria");
  for (const heading of headings) {
    // A title such as "Acceptance tests for the cart" does not make the whole file a list of criteria.
    const isTitle = heading.level === 1 && within(heading, headings).some(({ title }) => ACCEPTANCE.test(title));
    const isList = ACCEPTANCE.test(heading.title) || isAcceptanceTitle(heading.title);
    if (isList && !isTitle && reading.isFree(heading)) readSection(reading, heading);
  }
  for (const section of leadIns(reading, isAcceptanceTitle)) readSection(reading, section);
}

/** Kiro's `bugfix.md`. Its first section, numbered 1.x, describes the defect, and the other two what must hold. */
export function readBugfix(reading: Reading): void {
  const { path, headings, prose } = reading.document;
  if (!/(?:^|\/)bugfix\.md$/i.test(path) && !headings.some(({ title }) => /unchanged behaviou?r/i.test(title))) return;
  const numberAt = (text = ""): string | undefined => DOTTED.exec(text.replace(/^[-*+] /, ""))?.[1];
  for (const heading of headings.filter((each) => each.level > 1 && reading.isFree(each))) {
    const own = prose.slice(heading.line, (within(heading, headings)[0]?.line ?? heading.end + 1) - 1);
    const first = own.map(numberAt).find(Boolean) ?? "";
    if (/current behaviou?r/i.test(heading.title) || first.startsWith("1.")) reading.take(heading);
    else if (/(?:expected|unchanged) behaviou?r/i.test(heading.title) || first) {
      readSection(reading, heading);
      for (const item of within(heading, reading.items)) item.label ??= numberAt(item.text);
    }
  }
}

/** BMAD's "I/O & Edge-Case Matrix", and any table with a When and a Then column. */
export function readCaseTables(reading: Reading): void {
  for (const { line, header, rows } of reading.document.tables) {
    const steps = header.map((name) => STEP.exec(name)?.[1]?.toLowerCase());
    const isMatrix = /\bI\/O\b.*\bmatrix\b/i.test(reading.headingsOver(line)[0]?.title ?? "");
    if (!isMatrix && !(steps.includes("then") && (steps.includes("when") || steps.includes("given")))) continue;
    for (const row of rows) if (reading.isFree(row)) readRow(reading, row.line, header, row.cells);
  }
}

/** What stands under "Success Criteria", "Exit criteria" or "Done when", unless its items have numbers of their own. */
export function successSections(reading: Reading): Span[] {
  const { headings } = reading.document;
  const titled = headings.filter((heading) => isSuccessTitle(heading.title));
  reading.assertFew(titled.length, "lists of criteria");
  // Beside its requirements, a product brief lists user and business goals under this title. No test settles those.
  const own = titled.filter((heading) => reading.items.length === 0 || within(heading, headings).length < 2);
  return [...own, ...leadIns(reading, isSuccessTitle)].filter(
    (section) => reading.isFree(section) && within(section, reading.items).length === 0,
  );
}

/** Whether a section lists something besides boxes. */
export function hasPlainItems({ document }: Reading, section: Span): boolean {
  return outermostIn(section, document.items).some((item) => !flattenItems([item]).some(hasBox));
}

export function readStories(reading: Reading): void {
  for (const story of storiesOf(reading)) readStory(reading, story);
}

/** A story's scenarios, where their lead-in is missing or in another language. */
function readStory(reading: Reading, story: Heading): void {
  const { items, paragraphs } = reading.document;
  readList(reading, within(story, items).filter(isWholeScenario));
  for (const paragraph of within(story, paragraphs))
    if (reading.isFree(paragraph) && isWholeScenario(paragraph)) readParagraph(reading, paragraph);
}

/** Given to Then. A list item may have its three bold keywords in any language, unless they tell the story itself. */
export function isWholeScenario(block: { text: string }): boolean {
  if (/^given\b.*\bthen\b/is.test(withoutEmphasis(block.text)) || hasBoldSteps(block.text)) return true;
  return "children" in block && BOLD_STEPS.test(block.text) && !/^\*\*(?:as|como|als|en tant)\b/i.test(block.text);
}

/** spec-kit's `### User Story 1 - Title (Priority: P1)`, in any language. */
export function storiesOf({ document }: Reading): Heading[] {
  return document.headings.filter(({ title, level }) => level > 1 && STORY.test(title));
}

function leadIns(reading: Reading, isTitle: (words: string) => boolean): Span[] {
  const { prose, headings, items } = reading.document;
  const nested = flattenItems(items);
  const found = prose.flatMap((text, index) => {
    const line = index + 1;
    const leadIn = text.startsWith("#") || !reading.isFree({ line }) ? null : LEAD_IN.exec(withoutEmphasis(text));
    return leadIn && isTitle(leadIn[1] ?? "") ? [{ line, hasWords: Boolean(leadIn[2]?.trim()) }] : [];
  });
  reading.assertFew(found.length, "lists of criteria");
  return found.flatMap(({ line, hasWords }): Span[] => {
    if (hasWords) reading.note({ line }, "words on the line that introduces the criteria");
    const holder = nested.findLast((item) => item.line <= line && line <= item.end);
    if (holder && (holder.children.length > 0 || hasWords)) return [{ line, end: holder.end }];
    const limit = (headings.find((heading) => heading.line > line)?.line ?? prose.length + 1) - 1;
    const below = prose.slice(line, limit);
    const isField = (row: string): boolean =>
      row.startsWith("**") && parseField(row) !== undefined && !STEP.test(row) && !labelOf(row);
    // Where the list opens with a caption, the later captions are its own too.
    const endsList = (row: string): boolean => isField(row) || /^(?:plans|tasks):\s*$/i.test(row);
    const next = isField(below.find((row) => row.trim()) ?? "") ? -1 : below.findIndex(endsList);
    return [{ line, end: next < 0 ? limit : line + next }];
  });
}

export function readSection(reading: Reading, section: Span): void {
  const { headings, items, tables, paragraphs, fences } = reading.document;
  const inside = <T extends { line: number }>(blocks: readonly T[]): T[] =>
    within(section, blocks).filter((block) => reading.isFree(block));

  for (const heading of within(section, headings)) {
    if (!reading.isFree(heading) || ACCEPTANCE.test(heading.title)) continue;
    const isGroup = [headings, items, tables, reading.items].some((blocks) => within<Span>(heading, blocks).length > 0);
    const hasGherkin = within(heading, fences).some(isGherkin);
    if (NOT_CRITERIA.test(heading.title)) reading.passOver(heading, "a section that lists no criteria");
    else if (labelOf(heading.title) || /^AC ?:/i.test(heading.title) || !(isGroup || hasGherkin)) {
      const title = withoutEmphasis(heading.title);
      const text = `${title}\n${reading.textOf({ line: heading.line + 1, end: heading.end })}`.trim();
      const under = reading.topicOf(heading.line);
      reading.add({
        line: heading.line,
        end: heading.end,
        title,
        text,
        words: text.slice(title.length).trim() || undefined,
        under,
        label: labelOf(title),
        isScenario: true,
      });
    }
  }
  for (const paragraph of inside(paragraphs)) readCaptioned(reading, paragraph, section);
  const first = reading.items.length;
  readItems(reading, section);
  if (/scenario/i.test(reading.document.prose[section.line - 1] ?? ""))
    for (const item of reading.items.slice(first)) item.isScenario = true;
  for (const { header, rows } of within(section, tables)) {
    for (const { line, cells } of inside(rows)) readRow(reading, line, header, cells);
  }
  for (const { line, end, text } of inside(paragraphs)) {
    if (numberOf(text) || STEP.test(text) || hasBoldSteps(text)) readParagraph(reading, { line, end });
    else if (!/[:：][*_]*$|^\*\*[^*]+\*\*$/.test(text)) reading.passOver({ line, end }, "prose among the criteria");
  }
}

/** Markdown joins a field such as `**Plans**: 2` to the item above it, though it ends the criteria. */
function readItems(reading: Reading, section: Span): void {
  const items = outermostIn(section, reading.document.items);
  const last = items.at(-1);
  const field = reading.document.prose[section.end]?.trim();
  if (!last || last.end <= section.end || !field) {
    readList(reading, items);
    return;
  }
  const cut = last.text.lastIndexOf(field);
  const own: ListItem = { ...last, end: section.end, text: cut > 0 ? last.text.slice(0, cut).trim() : last.text };
  readList(reading, [...items.slice(0, -1), own]);
  const item = reading.items.at(-1);
  if (item?.line === last.line) item.formerly = { title: last.text };
}

/** A caption such as `**AC1 — Adding:**` and what stands below it, up to the next caption, are one criterion. */
function readCaptioned(reading: Reading, paragraph: Span, section: Span): void {
  const { prose, items } = reading.document;
  const line = paragraph.end;
  const caption = prose[line - 1]?.trim() ?? "";
  const label = labelOf(caption);
  if (!label || line !== paragraph.line) return;
  const below = prose.slice(line, section.end);
  const isCaption = /^\*\*[^*]+\*\*[:：]?$|[:：]\**$/.test(caption);
  if (!isCaption && !STEP.test(below.find((row) => row.trim()) ?? "")) return;
  const opensNext = (row: string): boolean =>
    row.startsWith("#") ||
    labelOf(row.replace(/^\s*(?:[-*+]|\d+[.)])\s+/, "")) !== undefined ||
    (/^\*\*[^*]+\*\*[:：]?\s*$/.test(row) && !STEP.test(row));
  const next = below.findIndex(opensNext);
  const span = { line, end: next < 0 ? section.end : line + next };
  if (flattenItems(within(span, items)).some(hasBox) || within(span, reading.items).length > 0) return;
  const text = reading.textOf(span);
  const isScenario = text !== caption;
  reading.add({ ...span, text, title: caption, label, under: reading.topicOf(line), isScenario });
}

function numberOf(text: string): string | undefined {
  return labelOf(text) ?? DOTTED.exec(text)?.[1];
}

function outermostIn<T extends Span & { children: T[] }>(span: Span, items: readonly T[]): T[] {
  return items.flatMap((item) => {
    if (item.line <= span.line) return outermostIn(span, item.children);
    return item.line <= span.end ? [item] : [];
  });
}

function readRow(reading: Reading, line: number, header: readonly string[], cells: readonly string[]): void {
  const label = labelOf(cells[0] ?? "");
  // A row's number and its status change while the criterion does not.
  const kept = cells.flatMap((cell, column) => {
    const name = withoutEmphasis(header[column] ?? "");
    const isAside = /^(?:#|no\.?|id|status|done|met|result|pass\W*fail)\??$/i.test(name) || !/\p{L}{2}/u.test(cell);
    return isAside && !(name && /\d/.test(cell) && column > 0) ? [] : [STEP.test(name) ? `${name} ${cell}` : cell];
  });
  const text = kept.join(" | ");
  reading.add({ line, end: line, text, title: text, label, under: reading.topicOf(line), isScenario: true });
}

/** A paragraph of steps, or of numbered lines. Steps in later paragraphs continue it until the next Given. */
function readParagraph(reading: Reading, span: Span): void {
  const lines = reading.document.prose.slice(span.line - 1, span.end);
  const starts = lines.flatMap((text, offset) => (offset === 0 || numberOf(text) ? span.line + offset : []));
  for (const [index, line] of starts.entries()) {
    const part = { line, end: (starts[index + 1] ?? span.end + 1) - 1 };
    const text = reading.textOf(part);
    const last = reading.items.at(-1);
    const step = STEP.exec(text)?.[1]?.toLowerCase();
    const goesOn = step === "when" ? !/\bthen\b/i.test(last?.text ?? "") : step !== undefined && step !== "given";
    if (last?.isScenario && last.end >= line - 2 && last.end < line && goesOn) {
      reading.items.pop();
      const joined = `${last.text}\n${text}`;
      reading.add({ ...last, end: part.end, text: joined, title: joined });
    } else {
      const label = numberOf(text);
      reading.add({ ...part, text, title: text, label, under: reading.topicOf(line), isScenario: !label });
    }
  }
}
