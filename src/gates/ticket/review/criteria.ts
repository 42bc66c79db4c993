import { oneLine } from "../../../base/text.ts";
import { readLiteral } from "../../../checks/literal.ts";
import type { Criterion } from "../../../deciding/criterion.ts";
import { type MarkdownDocument, type Paragraph, parseMarkdown, type Span } from "../../../markdown/document.ts";
import { type Field, fieldsOf, flattenItems, parseField, plainTitle, within } from "../../../markdown/query.ts";
import { holdsLine } from "../documents.ts";

const TITLE = /^(?:acceptance criteria|exit criteria|done when)$/;

/** The exit criteria of a spec or plan: what stands under a heading or a bold label that names them. */
export function documentCriteria(text: string, file: string): Criterion[] {
  const document = parseMarkdown(text, file, { allowUnclosed: true });
  const sections = document.headings.filter(({ title }) => TITLE.test(plainTitle(title)));
  const labels = fieldsOf(document).filter(({ key }) => TITLE.test(key));
  const blocks = [
    ...sections.flatMap((section) => criteriaIn(document, section)),
    ...labels.flatMap((label) => labelledBy(document, label)),
  ];
  return [...new Map(blocks.map((block) => [block.line, block])).values()]
    .sort((a, b) => a.line - b.line)
    .map(({ text: words, line }, index) => ({
      id: `${file.replace(/[\s#]/g, encodeURIComponent)}#ac:${index + 1}`,
      text: words,
      location: `${file}:${line}`,
      literal: readLiteral(words),
    }));
}

/** Its list items, each with what is nested in it; else its paragraphs. */
function criteriaIn({ items, paragraphs }: MarkdownDocument, span: Span): Paragraph[] {
  const listed = within(span, items).map((item) => ({
    ...item,
    text: flattenItems([item])
      .map(({ text }) => text)
      .join("\n"),
  }));
  return (listed.length > 0 ? listed : within(span, paragraphs)).filter(({ text }) => text.trim() !== "");
}

/** The words after `**Done when:**`, and the list below it. A label inside a list belongs to one task, and is left out. */
function labelledBy(document: MarkdownDocument, { line, value }: Field): Paragraph[] {
  const paragraph = document.paragraphs.find((each) => holdsLine(each, line));
  if (!paragraph) return [];
  const below = document.lines.slice(line, paragraph.end);
  const nextLabel = below.findIndex((each) => parseField(each));
  const text = oneLine([value, ...(nextLabel < 0 ? below : below.slice(0, nextLabel))].join(" "));
  const own = text ? [{ line, end: paragraph.end, text }] : [];
  if (nextLabel >= 0) return own;
  const later = [...document.headings, ...document.paragraphs].filter((block) => block.line > line);
  const end = later.reduce((last, block) => Math.min(last, block.line - 1), document.lines.length);
  return [...own, ...criteriaIn(document, { line, end })];
}
