import { stripVTControlCharacters } from "node:util";
import { type MarkdownDocument, type ParseOptions, parseMarkdown } from "../base/markdown/document.ts";
import { labelOf, seriesOf } from "./forms/label.ts";

const BULLET = /^([ \t]*)(?:[•◦‣●▪・][ \t]*|[–—−][ \t]+|-(?=\p{Lu}|\p{Lo}|\[[ xX]\]|\*\*\S))(?=\S)/u;
const NUMBER = /^(\d{1,2})(?::[ \t]+|[、．）：][ \t]*)(?=\S)/;
/** "- # of orders" is an item, and must not end its section as a heading would. */
const NUMBER_SIGN = /^(\s*[-*+] )# /;
const LIST_ITEM = /^[ \t]*(?:[-*+]|\d+[.)])[ \t]+(?:\[.\] )?(.*)/;
/** What is left of a bullet or a number that was mistyped or forgotten. */
const BULLET_REMAINS = /^\s*(?:[-+]|\*(?!\*)|\d+[.)])?\s*/;
const LABEL_AND_COLON = /^[*_]*[\w.-]+[*_]* ?[:：]/;

/**
 * Parses a document, taking `• x`, `– x`, `-X` and `1: x` for the list items that they are meant as.
 * Markdown would fold such a line into the item above, whose test would then pass for both.
 */
export function parseWithLooseBullets(text: string, file: string, options: ParseOptions = {}): MarkdownDocument {
  const document = parseMarkdown(text, file, options);
  const { lines, prose } = document;
  const repaired = lines.map((line, index) =>
    prose[index] ? withMarkdownBullet(stripVTControlCharacters(line)) : line,
  );
  addMissingBullets(repaired, prose);
  const isSame = repaired.every((line, index) => line === lines[index]);
  return isSame ? document : parseMarkdown(repaired.join("\n"), file, options);
}

function withMarkdownBullet(line: string): string {
  const [bullet, indent] = BULLET.exec(line) ?? [];
  if (bullet === undefined) return line.replace(NUMBER, "$1. ").replace(NUMBER_SIGN, "$1\\# ");
  const words = line.slice(bullet.length);
  // An indented line continues its item, unless it has a number of its own.
  return indent && !labelOf(words) ? line : `${indent}- ${words}`;
}

/** `AC-2: …` right below the item `- AC-1: …` is the next item, whatever stands before it. */
function addMissingBullets(lines: string[], prose: readonly string[]): void {
  let openSeries: string | undefined;
  for (const [index, line] of lines.entries()) {
    const item = LIST_ITEM.exec(line)?.[1];
    const words = item ?? line.replace(BULLET_REMAINS, "");
    const label = labelOf(words);
    const series = label && seriesOf(label);
    if (!prose[index]?.trim() || line.startsWith("#")) openSeries = undefined;
    else if (item !== undefined) openSeries = series;
    else if (series && series === openSeries && LABEL_AND_COLON.test(words)) lines[index] = `- ${words}`;
  }
}
