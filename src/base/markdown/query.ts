import type { Heading, ListItem, MarkdownDocument, Span } from "./document.ts";

/** A `**Key:** value` line. `key` is in lower case, with single spaces for underscores and runs of space. */
export interface Field {
  key: string;
  value: string;
  line: number;
}

export interface CodeSpan {
  code: string;
  /** Offsets of the span in the text, backticks included. */
  start: number;
  end: number;
}

/** A title reduced for comparison: lower case, without emphasis, a leading number or a closing colon. */
export function plainTitle(title: string): string {
  return title
    .replace(/[*_`]/g, "")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^\d+(\.\d+)*[.)]? /, "")
    .replace(/ ?:$/, "")
    .toLowerCase();
}

/** The first heading whose plain title equals the name or matches the pattern. */
export function findSection(document: MarkdownDocument, title: string | RegExp): Heading | undefined {
  return document.headings.find((heading) =>
    typeof title === "string" ? plainTitle(heading.title) === plainTitle(title) : title.test(plainTitle(heading.title)),
  );
}

/** The blocks that start inside a span, after its first line. A section that was not found has none. */
export function within<T extends { line: number }>(span: Span | undefined, blocks: readonly T[]): T[] {
  return span ? blocks.filter((block) => block.line > span.line && block.line <= span.end) : [];
}

export function holdsLine(span: Span, line: number): boolean {
  return line >= span.line && line <= span.end;
}

/** The text below a span's first line, as written, fences included. */
export function bodyOf(document: MarkdownDocument, span: Span): string {
  return document.lines
    .slice(span.line, span.end)
    .map((line) => line.trimEnd())
    .join("\n")
    .trim();
}

/** Items and all that are nested in them, in document order. */
export function flattenItems(items: readonly ListItem[]): ListItem[] {
  return items.flatMap((item) => [item, ...flattenItems(item.children)]);
}

/** Reads `**Key:** value`, `**Key**: value` or `__Key:__ value`, in any case and spacing, alone or as a bullet. */
export function parseField(text: string): Omit<Field, "line"> | undefined {
  const match = /^\s{0,3}(?:[-*+]\s+)?(\*\*|__)([^*:\n]{1,80}?)(?::\s*\1|\1\s*:)(.*)$/.exec(text);
  if (!match) return undefined;
  return {
    key: (match[2] ?? "")
      .replace(/[_\s]+/g, " ")
      .trim()
      .toLowerCase(),
    value: (match[3] ?? "").trim(),
  };
}

/** The field lines of a span (by default the whole document), outside fences and comments. */
export function fieldsOf(document: MarkdownDocument, span: Span = { line: 1, end: document.lines.length }): Field[] {
  return document.prose.slice(span.line - 1, span.end).flatMap((text, offset) => {
    const field = parseField(text);
    return field ? [{ ...field, line: span.line + offset }] : [];
  });
}

/** Code spans by CommonMark's rule, with their positions, which markdown-it does not give. */
export function codeSpans(text: string): CodeSpan[] {
  const runs = [...text.matchAll(/`+/g)];
  const spans: CodeSpan[] = [];
  for (let index = 0; index < runs.length; index++) {
    const opening = runs[index];
    if (!opening || text[opening.index - 1] === "\\") continue;
    let closing = index + 1;
    while (closing < runs.length && runs[closing]?.[0] !== opening[0]) closing++;
    const closingAt = runs[closing]?.index;
    if (closingAt === undefined) continue;
    const inner = text.slice(opening.index + opening[0].length, closingAt).replace(/\n[ \t]*/g, " ");
    spans.push({ code: inner.replace(/^ (.*) $/, "$1"), start: opening.index, end: closingAt + opening[0].length });
    index = closing;
  }
  return spans;
}
