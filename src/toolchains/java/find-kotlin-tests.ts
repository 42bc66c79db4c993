import type { Declared } from "../source/declarations.ts";
import { blankOut, type Tokens } from "../source/tokens.ts";
import { SKIP_ANNOTATION, TEST_ANNOTATION } from "./find-tests.ts";

// Kotlin has no grammar here, as it would be larger than any other. Its tests are found by their layout.

const TOKEN = /(\/\/.*|\/\*[\s\S]*?(?:\*\/|$))|"""[\s\S]*?(?:"""|$)|"((?:[^"\\\n]|\\.)*)"|`.*?`|'\\?.'|\w+|\S/g;
const MEMBER = /^([ \t]*)((?:[\w@][\w.:]*(?:\(.*\))? +){0,8})(class|fun) +(?:`(.+?)`|([\p{L}\p{N}_]+))/dgmu;

export function readKotlinTokens(text: string): Tokens {
  const tokens: Tokens = { code: [], comments: [], strings: [], docstrings: [] };
  for (const { 0: token, 1: comment, 2: content, index: start } of text.matchAll(TOKEN)) {
    const span = { start, end: start + token.length };
    if (comment) tokens.comments.push(span);
    else tokens.code.push({ text: token, start });
    if (token.startsWith('"')) tokens.strings.push({ ...span, text: content ?? token.slice(3, -3) });
  }
  return tokens;
}

export function findKotlinTests(text: string, { comments, strings }: Tokens): Declared[] {
  const code = blankOut(blankOut(text, comments), strings);
  return [...code.matchAll(MEMBER)].flatMap((member) => {
    const [, indent = "", modifiers = "", keyword, quoted, plain] = member;
    const name = quoted ?? plain ?? "";
    const [nameStart = 0, nameEnd = 0] = member.indices?.[quoted ? 4 : 5] ?? [];
    const start = findAnnotations(code, member.index + indent.length);
    const annotations = (code.slice(start, member.index) + modifiers).replaceAll("@", "\n@");
    const isGroup = keyword === "class";
    if (!isGroup && !TEST_ANNOTATION.test(annotations) && !name.startsWith("test")) return [];
    const display = /@DisplayName\(\s*"(.*)"/.exec(text.slice(start, nameStart));
    return {
      start,
      end: findEnd(code, nameEnd, indent),
      name,
      written: display?.[1] ?? name,
      isGroup,
      expects: SKIP_ANNOTATION.test(annotations) ? "skip" : undefined,
      nameSpans: [{ start: nameStart - (quoted ? 1 : 0), end: nameEnd }],
    };
  });
}

/** The start of the annotations on the lines above a member. One may end on a later line, with its `)`. */
function findAnnotations(code: string, offset: number): number {
  const from = Math.max(0, offset - 2000);
  const above = /^[ \t]*((?:@[\w.:]+(?:\((?:[^()]|\([^()]*\))*\))?\s+)+)(?![\s\S])/m.exec(code.slice(from, offset));
  return offset - (above?.[1]?.length ?? 0);
}

/** A member ends before the next line that is indented no further and closes nothing of its own. */
function findEnd(code: string, offset: number, indent: string): number {
  const outdented = new RegExp(`\\n(?!${indent}(?:[ \\t)}{]))[ \\t]*\\S`, "g");
  outdented.lastIndex = offset;
  return code.slice(0, outdented.exec(code)?.index).trimEnd().length;
}
