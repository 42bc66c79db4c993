import type { ListItem, Span } from "../../base/markdown/document.ts";
import { flattenItems } from "../../base/markdown/query.ts";
import { findReferences } from "../tasks.ts";
import { BACKGROUND, OUT_OF_SCOPE, REFERENCES } from "../titles.ts";
import { isWholeScenario, storiesOf } from "./acceptance.ts";
import type { Reading } from "./item.ts";
import { labelOf } from "./label.ts";
import { hasBox } from "./lists.ts";
import { isUnderRequirements } from "./requirements.ts";

const DEMAND = /\b(?:SHALL|MUST)\b/;
const OUTCOME_COLUMN = /\b(?:expect\w*|behaviou?r|outcome|criteri(?:a|on)|acceptance|scenario)\b/i;

/** Notes what no form has read but a person might take for a criterion, so that none is dropped in silence. */
export function noteLeftovers(reading: Reading): void {
  const { paragraphs, headings, tables, prose } = reading.document;
  const isOpen = (block: { line: number }): boolean => reading.isFree(block) && !isBackground(reading, block);
  noteItems(reading);
  for (const paragraph of paragraphs.filter((each) => reading.isFree(each))) {
    if (isWholeScenario(paragraph)) reading.note(paragraph, "a scenario outside the criteria");
    else if (!isOpen(paragraph)) continue;
    else if (labelOf(paragraph.text)) reading.note(paragraph, "a numbered item outside the requirements");
    else if (DEMAND.test(paragraph.text)) reading.note(paragraph, "SHALL or MUST outside the criteria");
  }
  const holders = new Set(reading.items.flatMap(({ line }) => reading.headingsOver(line)));
  for (const story of storiesOf(reading)) {
    if (isOpen(story) && !holders.has(story)) reading.note(story, "a user story in which no criterion was found");
  }
  for (const heading of headings) {
    if (heading.level > 1 && labelOf(heading.title) && isOpen(heading) && !holders.has(heading))
      reading.note(heading, "a numbered item outside the requirements");
  }
  for (const { header, rows } of tables) {
    const hasOutcomes = header.some((name) => OUTCOME_COLUMN.test(name));
    for (const row of rows.filter((each) => reading.isFree(each))) {
      const mayBeRequired =
        labelOf(row.cells[0] ?? "") || isUnderRequirements(reading, row) || row.cells.some((cell) => DEMAND.test(cell));
      if (hasOutcomes || (mayBeRequired && isOpen(row))) reading.note(row, "a table outside the criteria");
    }
  }
  for (const [index, text] of prose.entries()) {
    const place = { line: index + 1 };
    if (reading.isFree(place) && /(?<!`)\[NEEDS CLARIFICATION:/.test(text))
      reading.note(place, "an open NEEDS CLARIFICATION outside the criteria");
  }
}

function noteItems(reading: Reading): void {
  const { items } = reading.document;
  const sectionOf = ({ line }: Span): number | undefined => reading.headingsOver(line)[0]?.line;
  const numbered = new Set(reading.items.filter(({ label }) => label).map(sectionOf));
  const outermost = new Set(items);
  const reasonToNote = (item: ListItem): string | undefined => {
    // A roadmap's phases and plans are read as claims.
    if (hasBox(item))
      return findReferences(item.text).some((name) => name.includes("phase "))
        ? undefined
        : "a checkbox outside the criteria";
    if (isWholeScenario(item)) return "a scenario outside the criteria";
    const label = labelOf(item.text);
    const isAside = isBackground(reading, item);
    if (label && (!isAside || /-\d{3}/.test(label))) return "a numbered item outside the requirements";
    if (!outermost.has(item) || !flattenItems(item.children).every((child) => reading.isFree(child))) return undefined;
    if (numbered.has(sectionOf(item))) return "an item with no number among numbered ones";
    return isAside ? undefined : "a list under a heading that names no criteria";
  };
  for (const item of flattenItems(items)) {
    const reason = reading.isFree(item) && reasonToNote(item);
    if (reason) reading.note(item, reason);
  }
}

/** Under a heading such as "Glossary" or "Out of Scope". */
function isBackground(reading: Reading, { line }: { line: number }): boolean {
  return reading
    .headingsOver(line)
    .some(({ level, title }) => level > 1 && [BACKGROUND, OUT_OF_SCOPE, REFERENCES].some((kind) => kind.test(title)));
}
