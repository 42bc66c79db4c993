import type { ListItem, MarkdownDocument, Span } from "../base/markdown/document.ts";
import { type Field, fieldsOf, flattenItems, holdsLine, parseField, within } from "../base/markdown/query.ts";
import { fenced } from "../base/markdown/write.ts";
import { oneLine } from "../base/text.ts";

// For the gates that number criteria by their place: what a section holds, and which sections hold criteria.

export interface Block extends Span {
  kind: "item" | "row" | "paragraph" | "fence";
  text: string;
}

/** The list items, each with what is nested in it, and the table rows, paragraphs and fences of a section, in order. */
export function listBlocks(document: MarkdownDocument, section: Span): Block[] {
  const { items, paragraphs, tables, fences } = document;
  const listed = within(section, items);
  const rows = tables.flatMap((table) => within(section, table.rows));
  const loose = within(section, fences).filter((fence) => !listed.some((item) => holdsLine(item, fence.line)));
  const blocks = [
    ...listed.map((item) => toBlock("item", item, itemText(document, item))),
    ...rows.map(({ line, cells }) => toBlock("row", { line, end: line }, cells.join(" — "))),
    ...within(section, paragraphs).map((paragraph) => toBlock("paragraph", paragraph, paragraph.text)),
    ...loose.map((fence) => toBlock("fence", fence, fenced(fence.content, fence.language))),
  ];
  return blocks.filter(({ text }) => text !== "").sort(byLine);
}

/** What stands under the headings and bold labels with such a title: list items, else paragraphs, and table rows. */
export function findTitledCriteria(document: MarkdownDocument, isTitle: (title: string) => boolean): Block[] {
  const sections = document.headings.filter(({ title }) => isTitle(title));
  const labels = fieldsOf(document).filter(({ key }) => isTitle(key));
  const blocks = [
    ...sections.flatMap((section) => sectionCriteria(document, section)),
    ...labels.flatMap((label) => labelCriteria(document, label)),
  ];
  return [...new Map(blocks.map((block) => [block.line, block])).values()].sort(byLine);
}

function sectionCriteria(document: MarkdownDocument, section: Span): Block[] {
  const blocks = listBlocks(document, section);
  const main = blocks.some(({ kind }) => kind === "item") ? "item" : "paragraph";
  return blocks.filter(({ kind }) => kind === main || kind === "row");
}

/** The words after `**Done when:**`, and the list below it. A label inside a list belongs to one task, and is left out. */
function labelCriteria(document: MarkdownDocument, { line, value }: Field): Block[] {
  const paragraph = document.paragraphs.find((each) => holdsLine(each, line));
  if (!paragraph) return [];
  const below = document.lines.slice(line, paragraph.end);
  const nextLabel = below.findIndex((each) => parseField(each));
  const text = oneLine([value, ...(nextLabel < 0 ? below : below.slice(0, nextLabel))].join(" "));
  const own = text ? [toBlock("paragraph", { line, end: paragraph.end }, text)] : [];
  if (nextLabel >= 0) return own;
  const later = [...document.headings, ...document.paragraphs].filter((block) => block.line > line);
  const end = later.reduce((last, block) => Math.min(last, block.line - 1), document.lines.length);
  return [...own, ...sectionCriteria(document, { line, end })];
}

function itemText({ fences }: MarkdownDocument, item: ListItem): string {
  return [
    item.text,
    ...flattenItems(item.children).map(({ text }) => `- ${text}`),
    ...within(item, fences).map(({ content, language }) => fenced(content, language)),
  ]
    .join("\n")
    .trim();
}

function toBlock(kind: Block["kind"], { line, end }: Span, text: string): Block {
  return { kind, line, end, text };
}

export function byLine(a: { line: number }, b: { line: number }): number {
  return a.line - b.line;
}
