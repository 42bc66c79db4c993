import type { Declaration, Span } from "./declarations.ts";
import { readDirective, readLooseIds, readTargets } from "./ids.ts";
import type { Tokens } from "./tokens.ts";

// The comments that name a criterion, and which test each is about.

export interface Directive {
  ids: string[];
  start: number;
  /** It can only be meant for a test. */
  explicit: boolean;
  loose?: true;
}

const LOOP_HEAD = /^(?:for \(|[\w.]+\.forEach\()[^\n]*(?:\n\s*)?$/;
/** How a test starts in each language, and a comment inside a comment. */
const COMMENTED_CODE = [
  /(?:await )?(?:t\.)?(?:[xf]?(?:it|test|describe)|suite|context|specify|Run)(?:\.\w+)*\(\s*(?:["'`[]|$)/,
  /(?:async )?def test|class Test\w*[(:]/,
  /func (?:\(.*\) )?(?:Test|Fuzz|Example)/,
  /\[(?:\w+::)?\w*test[\](]|@\w*Test\b/,
  /(?<=(?:\/\/|#)[ \t]+(?:\/\/|#) ?)(?:specscore:)?verifies/,
];
const COMMENTED_TEST = new RegExp(`^[ \\t/#*]*(?:${COMMENTED_CODE.map(({ source }) => source).join("|")})`, "m");

/** A list of targets that ends in a comma goes on in the next line. A docstring holds only the plain forms. */
export function findDirectives(text: string, { comments, docstrings }: Tokens): Directive[] {
  const directives: Directive[] = [];
  let open: Directive | undefined;
  for (const line of splitLines(text, comments)) {
    const strict = readDirective(line.text);
    const directive = strict ? { ...strict, start: line.start } : (readLoose(line) ?? (open && readRest(line, open)));
    if (directive) directives.push(directive);
    const goesOn = /(?:#\S+|\d),$/.test(line.text.trimEnd().slice(-200));
    open = directive?.ids.length && goesOn ? directive : undefined;
  }
  return [...directives, ...splitLines(text, docstrings).flatMap((line) => readLoose(line) ?? [])];
}

interface Line {
  text: string;
  start: number;
}

function splitLines(text: string, spans: readonly Span[]): Line[] {
  return spans.flatMap(({ start, end }) =>
    [...text.slice(start, end).matchAll(/.+/g)].map((line) => ({ text: line[0], start: start + line.index })),
  );
}

function readLoose({ text, start }: Line): Directive | undefined {
  const ids = readLooseIds(text);
  return ids.length > 0 ? { ids, start, explicit: true, loose: true } : undefined;
}

function readRest({ text, start }: Line, open: Directive): Directive {
  const rest = text.replace(/^[\s/#*]+/, "");
  return { ...open, start, ids: open.loose ? readLooseIds(`verifies: ${rest}`) : readTargets(rest) };
}

/** The test that a comment at this offset is about. `code` is the file's text with its comments blanked. */
export function findMarkedTest(
  offset: number,
  { text, code }: { text: string; code: string },
  declarations: readonly Declaration[],
): Declaration | undefined {
  const lineStart = code.lastIndexOf("\n", offset) + 1;
  const followsCode = code.slice(lineStart, offset).trim() !== "";
  if (!followsCode) {
    const next = offset + code.slice(offset).search(/\S|$/);
    // The comment of a test that was commented out must not pass to the next one.
    return COMMENTED_TEST.test(text.slice(offset, next)) ? undefined : findTestBelow(offset, next, code, declarations);
  }
  const onLine = declarations.find(({ start }) => lineStart <= start && start < offset);
  return onLine ?? declarations.findLast(({ start, end, isGroup }) => !isGroup && start < offset && lineStart < end);
}

/** The test that starts at `next`, the first code after a comment. Failing that, the one that the comment is inside. */
function findTestBelow(
  offset: number,
  next: number,
  code: string,
  declarations: readonly Declaration[],
): Declaration | undefined {
  const first = declarations.find(({ start }) => start >= next);
  const isBelow = first && (first.start === next || LOOP_HEAD.test(code.slice(next, first.start)));
  const below = isBelow ? first : undefined;
  const around = declarations.findLast(({ start, end }) => start < offset && offset < end);
  // Between a group's decorators and its body, the comment is still above the group.
  const isInHead = around && !/[{:]\s*\n/.test(code.slice(around.start, offset));
  return below ?? (around?.isGroup && !isInHead ? undefined : around);
}
