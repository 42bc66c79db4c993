import { unique } from "../../base/collections.ts";
import { globMatcher } from "../../base/glob.ts";
import type { ListItem, MarkdownDocument, Span } from "../../base/markdown/document.ts";
import { codeSpans, fieldsOf, flattenItems } from "../../base/markdown/query.ts";
import { commandLikeness, runsAsWritten } from "../../execution/checks/shell.ts";

/** What a task's Files block says that it changes. */
export interface Claims {
  /** Files, folders and patterns. */
  files: string[];
  /** Files that list further files. */
  manifests: string[];
  /** Commands whose output is claimed, whatever it is. */
  generators: string[];
  /** Entries that claim files without naming them. */
  unnamed: string[];
}

const SPAN = "\ue000(\\d+)\ue000";
const SPANS = new RegExp(SPAN, "g");
const LABEL = /^([a-z][^:\ue000/.]{0,80}):(?!\d) ?/i;
const CHANGES = /^[*_]*(?:create|modify|delete|test|(?:re)?generated?)\b[^:`]{0,80}:/i;
const NO_CHANGE =
  /^(?:read\b|ref(?:erence)?s?\b|see\b|audit|inspect|unchanged|untouched|do not|don't|never|no\b|not\b)/i;
const LEADING_SPANS = new RegExp(`^${SPAN}(?:[ ,;+&]*(?:and |to |→ ?|-> ?)?${SPAN})*`);
const FOLDER_IN_PROSE = new RegExp(`\\b(?:under|in|inside) ${SPAN}`);
const MANIFEST = new RegExp(`\\blisted in ${SPAN}`);
const GENERATOR = new RegExp(`\\bfiles? (?:that )?${SPAN} (?:writes|rewrites|(?:re)?generates|emits|produces)\\b`);
const LINES_IN_PROSE = / (?:at )?lines? \d+(?:(?:[-–]|, ?| and )\d+)*/g;
const LINE_SUFFIX = /:~?L?\d[\d,\s–L+-]*(?:end)?$/;

export function claimsOfTask(document: MarkdownDocument, task: Span): Claims {
  const entries = fieldsOf(document, task)
    .filter(({ key }) => key === "files")
    .flatMap(({ value, line }) => [
      value.replace(/^none\b.*?(?:\bexcept(?: for)? |$)/i, ""),
      ...listBelow(document, line),
    ])
    .map(readEntry);
  const all = (key: keyof Claims): string[] => unique(entries.flatMap((entry) => entry[key] ?? []));
  return { files: all("files"), manifests: all("manifests"), generators: all("generators"), unnamed: all("unnamed") };
}

/** Tests whether a changed file is among the claimed files, folders and patterns. */
export function claimMatcher(claims: readonly string[]): (file: string) => boolean {
  const patterns = claims.filter((claim) => /[*<{]/.test(claim)).map((claim) => claim.replace(/<[^<>]*>/g, "*"));
  const matchesPattern = globMatcher(patterns);
  const plain = claims.map((claim) => claim.normalize().replace(/\/$/, ""));
  return (file) => matchesPattern(file) || plain.some((claim) => `${file.normalize()}/`.startsWith(`${claim}/`));
}

/** The block ends at a blank line, unless a formatter put that below the label or between labelled entries. */
function listBelow({ items, prose }: MarkdownDocument, line: number): string[] {
  const entries: ListItem[] = [];
  let next = line + 1;
  for (const item of flattenItems(items).filter((candidate) => candidate.line > line)) {
    if (item.line < next) continue;
    const isAdjacent = prose.slice(next - 1, item.line - 1).every((text) => text.trim() === "");
    const followsBlank = prose[item.line - 2]?.trim() === "";
    if (item.checked !== undefined || !isAdjacent) break;
    if (followsBlank && entries.length > 0 && !CHANGES.test(item.text)) break;
    entries.push(item);
    next = item.end + 1;
  }
  // Below a bare label, the nested items are its files. Elsewhere they are notes.
  return entries.flatMap(({ text, children }) =>
    /:[*_]*$/.test(text) ? children.map((child) => `${text} ${child.text}`) : [text.split("\n", 1)[0] ?? ""],
  );
}

/** Only the spans that open an entry are its files: a note may name any other file without claiming it. */
function readEntry(entry: string): Partial<Claims> {
  const spans = codeSpans(entry);
  const masked = spans
    .reduceRight(
      (text, { start, end }, index) => `${text.slice(0, start)}\ue000${index}\ue000${text.slice(end)}`,
      entry,
    )
    .replace(/\*\*|\([^()]*\)/g, "")
    .replace(LINES_IN_PROSE, "");
  const [labelled = "", label = ""] = LABEL.exec(masked) ?? [];
  if (NO_CHANGE.test(label)) return {};
  const body =
    masked
      .slice(labelled.length)
      .split(/ [—–-] /, 1)[0]
      ?.trim() ?? "";
  const pathsIn = (text = ""): string[] =>
    [...text.matchAll(SPANS)].flatMap(([, index]) => toPath(spans[Number(index)]?.code ?? ""));

  const leading = LEADING_SPANS.exec(body)?.[0];
  const manifests = pathsIn(MANIFEST.exec(body)?.[0]);
  const unnamed = /\bany other\b/i.test(masked) ? [entry] : [];
  const generator = spans[Number(GENERATOR.exec(body)?.[1])]?.code;
  if (generator && commandLikeness(generator) === "certain" && runsAsWritten(generator)) {
    return { files: pathsIn(leading), manifests, generators: [generator], unnamed: [entry] };
  }
  if (leading || manifests.length > 0) return { files: pathsIn(leading), manifests, unnamed };
  const folders = pathsIn(FOLDER_IN_PROSE.exec(body)?.[0]).filter((folder) => folder.endsWith("/"));
  const bare = body.split(/, | and /).filter((word) => /^[^\s\ue000]+$/.test(word));
  const files = [...folders, ...bare.flatMap(toPath)];
  return { files, unnamed: files.length === 0 && body !== "" ? [entry] : unnamed };
}

function toPath(written: string): string[] {
  const file = written
    .trim()
    .replace(LINE_SUFFIX, "")
    .replaceAll("\\", "/")
    .replace(/^\.?\//, "");
  // A bare placeholder or wildcard would claim every file there is.
  return /[\p{L}\p{N}]/u.test(file.replace(/<[^<>]*>/g, "")) ? [file] : [];
}
