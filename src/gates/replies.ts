import { isRecord } from "../base/collections.ts";
import { oneLine, truncate } from "../base/text.ts";

// The optional keys of a judge's reply are unchecked input. These read them whatever their shape.

const LONGEST_TEXT = 2_000;

export function textOf(value: unknown): string {
  const parts = isRecord(value) ? Object.values(value) : [value].flat();
  const words = parts.filter((part) => ["string", "number", "boolean"].includes(typeof part));
  return truncate(oneLine(words.join(" — ")), LONGEST_TEXT);
}

export function textsOf(value: unknown): string[] {
  return [value].flat().map(textOf).filter(Boolean);
}

/** A keyword in one spelling: `Ask Operator.` gives `ask-operator`. */
export function keywordOf(value: unknown): string {
  return textOf(value).toLowerCase().replace(/[*`.]/g, "").replace(/[ _]+/g, "-");
}
