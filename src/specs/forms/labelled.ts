import { groupBy } from "../../base/collections.ts";
import type { Span } from "../../base/markdown/document.ts";
import { flattenItems } from "../../base/markdown/query.ts";
import { isCriteriaTitle, OUT_OF_SCOPE, REFERENCES, REQUIREMENTS } from "../titles.ts";
import { type Item, type Reading, withoutEmphasis } from "./item.ts";
import { isRequirementLabel, labelOf } from "./label.ts";
import { hasBox, itemText } from "./lists.ts";
import { isUnderRequirements } from "./requirements.ts";

// spec-kit's `FR-001` and `SC-001`, as list items, lines, headings or table rows.

const CITED = 4;

type Candidate = Span & { title: string; text: string; isRow?: boolean; isGroup?: boolean };

/** Reads each number where it is defined, and gives back its other mentions, which a list of criteria may yet hold. */
export function readLabelled(reading: Reading): Span[] {
  const isBoxed = flattenItems(reading.document.items).some(
    (item) => hasBox(item) && isOtherSeries(labelOf(item.text)) && isUnderRequirements(reading, item),
  );
  const found = candidates(reading).flatMap(({ title, isGroup, ...span }): (Item & { rank: number })[] => {
    const label = reading.isFree(span) ? labelOf(title) : undefined;
    if (!label) return [];
    const titles = reading.headingsOver(span.line).flatMap(({ level, title }) => (level > 1 ? title : []));
    const isDefining = isUnderRequirements(reading, span);
    // Other series, such as `SEC-001`, count where requirements are listed. Boxes are left to the list reader.
    const isListed = isBoxed || isGroup || titles.some(isCriteriaTitle);
    const counts = isDefining && isOtherSeries(label) && (/-\d{3}/.test(label) || !isListed);
    if (!isRequirementLabel(label) && !counts) return [];
    const rank = isCited(titles) ? CITED : (isDefining ? 0 : 2) + (span.isRow ? 1 : 0);
    return [{ ...span, title, label, rank, under: reading.topicOf(span.line) }];
  });
  return [...groupBy(found, ({ label }) => label?.toLowerCase()).values()].flatMap((namesakes) => {
    const best = Math.min(CITED - 1, ...namesakes.map(({ rank }) => rank));
    for (const item of namesakes) if (item.rank === best) reading.add(item);
    return namesakes.filter(({ rank }) => rank !== best);
  });
}

function isOtherSeries(label: string | undefined): boolean {
  return label !== undefined && !isRequirementLabel(label) && !/^AC(?![A-Z])/i.test(label);
}

/** A number under "Out of Scope" or "Dependencies" is another spec's, or is defined above. */
function isCited(titles: readonly string[]): boolean {
  if (titles.some((title) => OUT_OF_SCOPE.test(title))) return true;
  return REFERENCES.test(titles[0] ?? "") && !titles.some((title) => REQUIREMENTS.test(title));
}

function candidates(reading: Reading): Candidate[] {
  const { items, headings, paragraphs, tables, prose } = reading.document;
  reading.assertFew(prose.filter((text) => labelOf(text)).length, "numbered lines");
  const listed = flattenItems(items).map((item) => {
    const own = item.children.filter((child) => labelOf(child.text));
    return { line: item.line, end: item.end, title: item.text, text: itemText(reading, item, own) };
  });
  const titled = headings
    .filter(({ title }) => labelOf(title))
    .map(({ line, end: last, title }) => {
      // Its own list of acceptance criteria is read item by item.
      const list = prose
        .slice(line, last)
        .findIndex((text) => /^\W*acceptance \w+\W*$/i.test(text) || isCriteriaTitle(text));
      const end = list < 0 ? last : line + list;
      const body = reading.textOf({ line: line + 1, end });
      const isGroup = list >= 0 || prose.slice(line, last).some((text) => text.startsWith("#"));
      return { line, end, title, isGroup, text: `${withoutEmphasis(title)}\n${body}`.trim() };
    });
  const rows = tables.flatMap(({ rows }) =>
    rows.map(({ line, cells: [first = "", ...rest] }) => {
      const text = `${first}: ${rest.join(" | ")}`;
      return { line, end: line, title: text, text, isRow: true };
    }),
  );
  // One paragraph may hold several, a line each. A list right below belongs to the last.
  const lines = paragraphs.flatMap(({ line, end }) => {
    const starts = prose.slice(line - 1, end).flatMap((text, offset) => (labelOf(text) ? line + offset : []));
    return starts.map((start, index) => {
      const span = { line: start, end: (starts[index + 1] ?? withListBelow(reading, end) + 1) - 1 };
      const text = reading.textOf(span);
      return { ...span, title: text, text };
    });
  });
  return [...listed, ...titled, ...rows, ...lines];
}

function withListBelow({ document }: Reading, end: number): number {
  let last = end;
  for (const item of document.items) {
    if (item.line > last && item.line <= last + 2 && !labelOf(item.text)) last = item.end;
  }
  return last;
}
