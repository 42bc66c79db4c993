import markdownIt, { type MarkdownIt, type StateBlock, type Token } from "markdown-it";
import { once } from "../collections.ts";
import { Refusal } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { assertClosed } from "./unclosed.ts";

/** Lines count from 1, and both ends are included. */
export interface Span {
  line: number;
  end: number;
}

/** `end` closes the section: the last line before the next heading of this level or a higher one. */
export interface Heading extends Span {
  level: number;
  title: string;
}

export interface ListItem extends Span {
  /** The item's own paragraphs, unwrapped and joined by line ends, without its box, comments or nested blocks. */
  text: string;
  /** Present on a task item. */
  checked?: boolean;
  ordered: boolean;
  /** The number as written, in an ordered list. */
  number?: number;
  children: ListItem[];
}

export interface Paragraph extends Span {
  text: string;
}

export interface Fence extends Span {
  /** The first word after the opening marks, in lower case. */
  language: string;
  content: string;
}

export interface Table extends Span {
  header: string[];
  rows: { line: number; cells: string[] }[];
}

export interface MarkdownDocument {
  path: string;
  /** The file's lines as written. */
  lines: string[];
  /** The same lines, with front matter, fenced blocks and comment blocks blanked. */
  prose: string[];
  frontMatter?: string;
  headings: Heading[];
  /** Top-level items of all lists. */
  items: ListItem[];
  /** Paragraphs outside lists, unwrapped. */
  paragraphs: Paragraph[];
  fences: Fence[];
  tables: Table[];
}

export interface ParseOptions {
  /** Also read underlined headings. Off by default, as a `---` rule below a paragraph would turn it into one. */
  underlinedHeadings?: boolean;
  /** Accept a fence or comment that never closes. By default it is refused, as it would hide the criteria below. */
  allowUnclosed?: boolean;
}

/** Reads the block structure of LF text. Nothing in a fence, a comment or the front matter counts as structure. */
export function parseMarkdown(text: string, path: string, options: ParseOptions = {}): MarkdownDocument {
  const lines = text.split("\n", LIMITS.documentLines + 1);
  if (lines.length > LIMITS.documentLines) {
    throw new Refusal("TOO_LARGE", `${path} has too many lines; the limit is ${LIMITS.documentLines}. Split it.`);
  }
  const prose = [...lines];
  const frontMatter = takeFrontMatter(prose);
  const document: MarkdownDocument = {
    path,
    lines,
    prose,
    frontMatter,
    headings: [],
    items: [],
    paragraphs: [],
    fences: [],
    tables: [],
  };
  const parser = options.underlinedHeadings ? underlinedParser() : plainParser();
  // Pasted text brings no-break spaces, after which `##` and `-` would be plain words.
  const tokens = parser.parse(prose.join("\n").replace(/^([ \t]*(?:#{1,6}|[-*+]|\d+[.)]))\u00a0/gm, "$1 "), {});
  collectBlocks(tokens, document);
  closeSections(document);
  if (!options.allowUnclosed) assertClosed(tokens, lines, path);
  return document;
}

const plainParser = once(() => blockParser().disable("lheading"));
const underlinedParser = once(blockParser);

function blockParser(): MarkdownIt {
  // HTML blocks stay off, because `<details>` would swallow a heading on the next line. Only comments hide text.
  const parser = markdownIt({ html: false }).disable(["inline", "linkify", "replacements", "smartquotes", "reference"]);
  parser.block.ruler.before("heading", "comment", commentRule, { alt: ["paragraph", "blockquote"] });
  return parser;
}

function commentRule(state: StateBlock, start: number, limit: number, silent: boolean): boolean {
  const from = (state.bMarks[start] ?? 0) + (state.tShift[start] ?? 0);
  if (!state.src.startsWith("<!--", from)) return false;
  const close = state.src.indexOf("-->", from + 2);
  let end = start + 1;
  while (end < limit && (close < 0 || (state.bMarks[end] ?? 0) <= close)) end++;
  // With text after it, the comment is part of a paragraph.
  if (close >= 0 && end === start + 1 && state.src.slice(close + 3, state.eMarks[start]).trim()) return false;
  if (silent) return true;
  const token = state.push("comment", "", 0);
  token.map = [start, end];
  token.info = close < 0 ? "unclosed" : "";
  state.line = end;
  return true;
}

function takeFrontMatter(lines: string[]): string | undefined {
  const start = lines.findIndex((line) => line.trim() !== "");
  if (lines[start]?.trimEnd() !== "---") return undefined;
  const end = lines.findIndex((line, index) => index > start && /^(---|\.\.\.)\s*$/.test(line));
  const body = lines.slice(start + 1, end);
  // A file may also open with a rule.
  const first = body.find((line) => !/^\s*(#|$)/.test(line));
  if (end < 0 || (first !== undefined && !/^\s*["']?[\w -]+["']?:/.test(first))) return undefined;
  lines.fill("", 0, end + 1);
  return body.join("\n");
}

function collectBlocks(tokens: Token[], document: MarkdownDocument): void {
  const open: ListItem[] = [];
  for (const [index, token] of tokens.entries()) {
    const span = { line: (token.map?.[0] ?? 0) + 1, end: token.map?.[1] ?? 0 };
    const content = tokens[index + 1]?.content ?? "";
    const parent = open.at(-1);
    if (token.type === "heading_open") {
      document.headings.push({ ...span, level: Number(token.tag[1]), title: unwrap(content) });
    } else if (token.type === "list_item_open") {
      const item: ListItem = { ...span, text: "", ordered: token.info !== "", children: [] };
      if (item.ordered) item.number = Number(token.info);
      (parent?.children ?? document.items).push(item);
      open.push(item);
    } else if (token.type === "list_item_close") {
      open.pop();
    } else if (token.type === "paragraph_open") {
      if (parent) addParagraph(parent, unwrap(content));
      else document.paragraphs.push({ ...span, text: unwrap(content) });
    } else if (token.type === "table_open") {
      document.tables.push({ ...span, header: [], rows: [] });
    } else if (token.type === "tr_open" && tokens[index + 1]?.type === "td_open") {
      document.tables.at(-1)?.rows.push({ line: span.line, cells: [] });
    } else if (token.type === "th_open") {
      document.tables.at(-1)?.header.push(content);
    } else if (token.type === "td_open") {
      document.tables.at(-1)?.rows.at(-1)?.cells.push(content);
    } else if (token.type === "fence") {
      const language = token.info.trim().split(/\s/, 1)[0]?.toLowerCase() ?? "";
      document.fences.push({ ...span, language, content: token.content });
    }
    if (token.type === "fence" || token.type === "comment") document.prose.fill("", span.line - 1, span.end);
  }
}

function addParagraph(item: ListItem, text: string): void {
  const box = item.text === "" && item.checked === undefined ? /^\[([ xX]?)\](?:\s+|$)/.exec(text) : null;
  if (box) item.checked = /x/i.test(box[0]);
  item.text = [item.text, text.slice(box?.[0].length ?? 0)].filter(Boolean).join("\n");
}

function unwrap(text: string): string {
  const visible = text.includes("<!--") ? text.replace(/(`+)[^`]*?\1|<!--(?:(?!<!--).)*?-->/gs, keepCode) : text;
  return visible
    .split("\n")
    .map((line) => line.trim())
    .join(" ")
    .trim();
}

function keepCode(found: string): string {
  return found.startsWith("`") ? found : "";
}

function closeSections({ headings, lines }: MarkdownDocument): void {
  const open: Heading[] = [];
  for (const heading of headings) {
    for (let last = open.at(-1); last && last.level >= heading.level; last = open.at(-1)) {
      last.end = heading.line - 1;
      open.pop();
    }
    heading.end = lines.length;
    open.push(heading);
  }
}
