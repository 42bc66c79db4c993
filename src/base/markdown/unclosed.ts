import type { Token } from "markdown-it";
import { Refusal } from "../errors.ts";

const HEADING_OR_ITEM = /^ {0,3}(?:#{1,6}|[-*+]|\d+[.)])\s/;
/** In code, a single `#` is a comment and an indented `*` continues one. */
const MARKDOWN_IN_CODE = /^(?:#{2,6}|[-*+]|\d+[.)])\s/m;
const QUOTES_MARKDOWN = /^\s*(?:markdown|md|mdx)\b/i;
const HAS_BULLETS = /^\s*(?:ya?ml|diff)\b/i;

/** Refuses a fence or comment that was left open, where that hides a heading or a list. */
export function assertClosed(tokens: readonly Token[], lines: readonly string[], path: string): void {
  const fences = tokens.filter(({ type, info }) => type === "fence" && !QUOTES_MARKDOWN.test(info));
  const last = tokens.at(-1);
  const open = last && runsToEnd(last, lines) ? last : undefined;
  const refuse = ({ map }: Token, problem: string): never => {
    throw new Refusal("UNCLOSED_BLOCK", `${path}:${(map?.[0] ?? 0) + 1}: ${problem}. Close it.`);
  };
  const overrun = fences.find(hidesTextAboveNextFence);
  if (overrun)
    refuse(overrun, "this code fence does not close before the next one opens, so it hides the text between");
  if (!open?.map) return;
  if (lines.slice(open.map[0] + 1).some((line) => HEADING_OR_ITEM.test(line)))
    refuse(open, `this ${open.type === "fence" ? "code fence" : "comment"} never closes, so it hides the rest`);
  if (open.type !== "fence" || open.info.trim() !== "") return;
  // With one closing mark missing, each later fence is inside out, and the last mark opens a block.
  const shifted = fences.find(({ info, content }) => !HAS_BULLETS.test(info) && MARKDOWN_IN_CODE.test(content));
  if (shifted) refuse(shifted, "a code fence never closes, probably this one, so it hides the text below it");
}

function runsToEnd({ type, info, map, markup }: Token, lines: readonly string[]): boolean {
  if (type !== "fence" || !map) return info === "unclosed";
  const closing = lines[map[1] - 1]?.trim() ?? "";
  return !(map[1] - map[0] > 1 && closing.startsWith(markup) && /^(`+|~+)$/.test(closing));
}

/** A line such as "```js" cannot close a fence, so the open one runs on to the end of that block. */
function hidesTextAboveNextFence({ content, markup }: Token): boolean {
  const next = content.search(new RegExp(`^[ \\t]*${markup}+[ \\t]*\\w[^\`\\n]*$`, "m"));
  return next >= 0 && MARKDOWN_IN_CODE.test(content.slice(0, next));
}
