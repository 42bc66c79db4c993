import { sha256 } from "../../base/digest.ts";
import type { Span } from "./declarations.ts";
import type { Node } from "./grammars.ts";

/** A file's text, told apart into code, comments and strings. */
export interface Tokens {
  /** In order, without what a formatter may add or take away. */
  code: { text: string; start: number }[];
  comments: Span[];
  /** Each with its content as written. */
  strings: (Span & { text: string })[];
  /** Python's documentation strings, which are not among `code`. */
  docstrings: Span[];
}

const STRINGS = new Set([
  "string",
  "template_string",
  "string_literal",
  "raw_string_literal",
  "interpreted_string_literal",
]);
const QUOTED = /^([a-zA-Z]{0,2}#*)("""|'''|["'`])([\s\S]*)\2#*$/;
const CLOSING = /^[)\]}>]$/;
// Where a block ends shows only in Python's indentation, and where a statement ends may show only in a line break.
const ENDS_MATTER = /^block$|_statement$/;

export function readTokens(root: Node, text: string, hasDocstrings = false): Tokens {
  const tokens: Tokens = { code: [], comments: [], strings: [], docstrings: [] };
  const cursor = root.walk();
  const above: string[] = [];
  for (;;) {
    const type = cursor.nodeType;
    const isWhole = STRINGS.has(type) || type.endsWith("comment");
    if (!isWhole && cursor.gotoFirstChild()) {
      above.push(type);
      continue;
    }
    const span = { start: cursor.startIndex, end: cursor.endIndex };
    if (type.endsWith("comment") && cursor.nodeIsNamed) tokens.comments.push(span);
    else if (hasDocstrings && type === "string" && above.at(-1) === "expression_statement")
      tokens.docstrings.push(span);
    else addToken(tokens, type, text.slice(span.start, span.end), span);

    while (!cursor.gotoNextSibling()) {
      if (!cursor.gotoParent()) {
        cursor.delete();
        return tokens;
      }
      const last = tokens.code.at(-1);
      const ended = above.pop() ?? "";
      const isDocstring = ended === "expression_statement" && tokens.docstrings.at(-1) === span;
      if (last && !isDocstring && ENDS_MATTER.test(ended)) tokens.code.push({ text: "\n", start: cursor.endIndex - 1 });
    }
  }
}

function addToken({ code, strings }: Tokens, type: string, source: string, span: Span): void {
  const [, prefix, , content] = (STRINGS.has(type) && QUOTED.exec(source)) || [];
  if (content !== undefined) {
    strings.push({ ...span, text: content });
    const quote = type === "template_string" && content.includes("${") ? "`" : '"';
    code.push({ text: prefix + quote + content.replace(/\\(["'])/g, "$1"), start: span.start });
    return;
  }
  const text = type === "jsx_text" ? source.replace(/\s+/g, " ").trim() : source;
  if (CLOSING.test(text) && code.at(-1)?.text === ",") code.pop();
  if (text !== "" && text !== ";") code.push({ text, start: span.start });
}

export function sliceCode({ code }: Tokens, span: Span): Tokens["code"] {
  const [from, to] = [span.start, span.end].map((offset) => bisect(code, ({ start }) => start >= offset));
  return code.slice(from, to);
}

/** Names the code in a span, less the parts to leave out. */
export function digestCode(tokens: Tokens, span: Span, leftOut: readonly Span[] = []): string {
  const texts = sliceCode(tokens, span)
    .filter((token) => !leftOut.some(({ start, end }) => start <= token.start && token.start < end))
    .map(({ text }) => text);
  // The statement around a call ends with it only where there is no semicolon.
  while (texts.at(-1) === "\n") texts.pop();
  return sha256(texts.join("\0")).slice(0, 16);
}

/** Binary search, in a list where `test` holds from some item on. */
export function bisect<T>(items: readonly T[], test: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle] as T)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The text with spaces in place of these spans, so that offsets and lines stay. */
export function blankOut(text: string, spans: readonly Span[]): string {
  let [result, offset] = ["", 0];
  for (const { start, end } of spans) {
    result += text.slice(offset, start) + text.slice(start, end).replace(/[^\n]/g, " ");
    offset = end;
  }
  return result + text.slice(offset);
}
