import type { MarkdownDocument, Span } from "../../../base/markdown/document.ts";
import { codeSpans, type Field, fieldsOf, within } from "../../../base/markdown/query.ts";

/** A field with all that stands below it, up to the next field, heading or rule. */
export interface Block extends Field, Span {
  /** The value with its wrapped lines. */
  text: string;
  bullets: string[];
}

export function blocksOf(document: MarkdownDocument, span: Span): Block[] {
  const fields = fieldsOf(document, span);
  return fields.map((field, index) => {
    const below = document.prose.slice(field.line, (fields[index + 1]?.line ?? span.end + 1) - 1);
    const stop = below.findIndex((line) => /^\s*(?:#{1,6}\s|-{3,}\s*$)/.test(line));
    const own = stop < 0 ? below : below.slice(0, stop);
    const gap = own.findIndex((line) => /^\s*(?:$|[-*+]\s|\d+[.)]\s|\|)/.test(line));
    const text = [field.value, ...(gap < 0 ? own : own.slice(0, gap))].map((line) => line.trim()).join(" ");
    const block = { ...field, end: field.line + own.length, text: text.trim() };
    return { ...block, bullets: within(block, document.items).map((item) => item.text) };
  });
}

/** The first of the named fields that has a value, without the backticks round it. */
export function fieldValue(fields: readonly Field[], ...keys: string[]): string | undefined {
  const value = keys.map((key) => fields.find((field) => field.key === key)?.value).find(Boolean);
  if (value === undefined || /^(?:null|none|n\/a|[-—])$/i.test(value)) return undefined;
  const [span] = codeSpans(value);
  return span?.start === 0 && span.end === value.length ? span.code : value;
}

/** The fields above a document's first section. */
export function headerOf(document: MarkdownDocument): Field[] {
  const end = document.headings.find(({ level }) => level > 1)?.line ?? document.lines.length;
  return fieldsOf(document, { line: 1, end });
}

/** A time in milliseconds, if the value is one. */
export function timeOf(value: unknown): number | undefined {
  const time = typeof value === "string" ? Date.parse(value) : Number.NaN;
  return Number.isNaN(time) ? undefined : time;
}
