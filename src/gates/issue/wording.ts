import { codeSpans } from "../../base/markdown/query.ts";
import { inlineCode, inlineText } from "../../base/markdown/write.ts";
import { oneLine } from "../../base/text.ts";

// A report may hold no placeholder and no word of confidence. Other people's words are made to fit as they are quoted,
// so that they cannot cost a finished run its receipt, which keeps them as they were.

export const PLACEHOLDER = /\{(?:Issue ID|count|evidence)\}|TBD|TODO/g;
export const CONFIDENCE = /\b(?:clearly|obviously|should work|definitely|guaranteed)\b|100%/gi;

/** A private-use character that stands in for a code span while the text around it is escaped. */
const SPAN = "\ue002";

/** Quoted words on one line, with their code spans intact and any placeholder set as code. */
export function quote(text: string): string {
  const line = oneLine(text.replaceAll(SPAN, ""));
  const spans = codeSpans(line).map(({ code }) => code);
  // A stray backtick would pair with one in the next quotation on the line.
  const prose = inlineText(outsideCode(line).replaceAll("`", "'"));
  const pieces = prose.split(new RegExp(`(${SPAN}|${PLACEHOLDER.source})`));
  return pieces.reduce((quoted, piece, index) => {
    // The split keeps its separators, so prose is at the even places and code at the odd ones.
    if (index % 2 === 0) return quoted + piece;
    const code = piece === SPAN ? (spans.shift() ?? "") : piece;
    return `${quoted}${/[\\`]$/.test(quoted) ? " " : ""}${code.trim() ? inlineCode(code) : "''"}`;
  }, "");
}

/** The same for evidence, which also loses its words of confidence. */
export function quoteEvidence(text: string): string {
  const quoted = quote(text);
  const spans = codeSpans(quoted);
  return quoted.replace(CONFIDENCE, (word, at: number) => {
    if (spans.some(({ start, end }) => at > start && at < end)) return word;
    return word === "100%" ? "100 percent" : "[…]";
  });
}

/** The line with each code span replaced by one character, so that a search sees only its prose. */
export function outsideCode(line: string): string {
  return codeSpans(line).reduceRight((rest, { start, end }) => rest.slice(0, start) + SPAN + rest.slice(end), line);
}
