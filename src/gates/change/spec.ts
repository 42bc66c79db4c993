import path from "node:path";
import { type MarkdownDocument, parseMarkdown, type Span } from "../../base/markdown/document.ts";
import { plainTitle, within } from "../../base/markdown/query.ts";
import { listSome } from "../../base/text.ts";
import { readLiteral } from "../../execution/checks/literal.ts";
import { type Block, byLine, findTitledCriteria, listBlocks } from "../../specs/blocks.ts";
import { parseWithLooseBullets } from "../../specs/bullets.ts";
import { isCriteriaTitle } from "../../specs/titles.ts";

/** A goal or a non-goal. Specs give them no ids, so `number` is the place in the section. */
export interface Statement {
  number: number;
  text: string;
  line: number;
}

export interface SpecHeader {
  title: string;
  status: string | undefined;
  /** `YYYY-MM-DD`, or empty. */
  date: string;
}

export interface Spec extends SpecHeader {
  path: string;
  /** Undefined when there is no such section. */
  goals: Statement[] | undefined;
  nonGoals: Statement[];
  /** What stands in those sections and is not walked. */
  notes: string[];
}

export const MARKER = /\bobservable(?: success criterion)?[*_ ]{0,3}:/i;
const GOALS = /^goals?(?: \(.*\))?$/;
const NON_GOALS = /^(?:non[-‐‑– ]?goals?|out[ -]of[ -]scope|not in scope)(?: \(.*\))?$/;
const NOT_APPLICABLE = /^[*_]*(?:n\/a\b|none[*_]*(?:[.:]|$| [—–-]))/i;
const WITHDRAWN = /^[*_]*~~[^~]+~~[\s*_.:(—–-]*(?:$|withdrawn|dropped|removed|retracted)/i;

/** Enough to choose among specs. A fault further down in an old spec must not stand in the way of a new one. */
export function parseSpecHeader(text: string, file: string): SpecHeader {
  return headerOf(parseMarkdown(text, file, { allowUnclosed: true }));
}

export function parseSpec(text: string, file: string): Spec {
  const document = parseWithLooseBullets(text, file);
  const [goalSections, nonGoalSections] = [sectionsOf(document, GOALS), sectionsOf(document, NON_GOALS)];
  const nested = goalSections.flatMap((section) => within(section, nonGoalSections));
  const nestedLines = new Set(blocksIn(document, nested).map(({ line }) => line));
  const goalBlocks = blocksIn(document, goalSections).filter(({ line }) => !nestedLines.has(line));
  const goals = statementsIn(file, "Goal", goalBlocks, statesCriterion);
  const nonGoals = statementsIn(file, "Non-goal", blocksIn(document, nonGoalSections), () => true);
  return {
    ...headerOf(document),
    path: file,
    goals: goalSections.length > 0 ? goals.statements : undefined,
    nonGoals: nonGoals.statements,
    notes: [...goals.notes, ...nonGoals.notes, ...criteriaOutside(document, goalBlocks)],
  };
}

function headerOf({ frontMatter = "", headings, path: file }: MarkdownDocument): SpecHeader {
  // Read by line, since a title such as `fix: slugs` is seldom quoted and would make all of it invalid YAML.
  const field = (key: string): string | undefined =>
    [...frontMatter.matchAll(new RegExp(`^${key}[ \\t]*:(.*)$`, "gim"))]
      .at(-1)?.[1]
      ?.trim()
      .replace(/^(["'])(.*)\1$/, "$2");
  const name = path.posix.basename(file, ".md");
  const heading = headings.find(({ level }) => level === 1)?.title.replace(/(?: [—–-]|:) design$/i, "");
  return {
    title: field("title") || heading || name,
    status: field("status")?.split(" #")[0]?.replace(/["']/g, "").trim().toLowerCase(),
    date: [name, field("date") ?? ""].flatMap((text) => /^\d{4}-\d\d-\d\d/.exec(text) ?? [])[0] ?? "",
  };
}

function sectionsOf({ headings }: MarkdownDocument, title: RegExp): Span[] {
  const found = headings.filter((heading) => title.test(plainTitle(heading.title)));
  // A deeper heading of the same name belongs to another section, such as an alternative that was turned down.
  const top = Math.max(2, Math.min(...found.map(({ level }) => level)));
  return found.filter(({ level }) => level <= top);
}

/** A table's row and a heading with nothing below it count as items. */
function blocksIn(document: MarkdownDocument, sections: readonly Span[]): Block[] {
  const hasNoBody = ({ line, end }: Span): boolean => document.prose.slice(line, end).every((text) => !text.trim());
  const blocks = sections.flatMap((section): Block[] => [
    ...listBlocks(document, section).map((block): Block => (block.kind === "row" ? { ...block, kind: "item" } : block)),
    ...within(section, document.headings)
      .filter((heading) => heading.title !== "" && hasNoBody(heading) && !NON_GOALS.test(plainTitle(heading.title)))
      .map((heading): Block => ({ ...heading, kind: "item", text: heading.title })),
  ]);
  return [...new Map(blocks.map((block) => [block.line, block])).values()].sort(byLine);
}

/** Only goals are walked, so criteria that stand elsewhere must not pass for verified. */
function criteriaOutside(document: MarkdownDocument, walked: readonly Block[]): string[] {
  const lines = findTitledCriteria(document, isCriteriaTitle)
    .filter(({ line }) => !walked.some((block) => block.line <= line && line <= block.end))
    .map(({ line }) => String(line));
  if (lines.length === 0) return [];
  return [`The criteria at ${document.path}:${listSome(lines, 8)} are not under Goals, so they were not walked.`];
}

/** Every item is a statement. So is a paragraph, if there is no list or if `standsAlone` says so. */
function statementsIn(
  file: string,
  noun: string,
  blocks: readonly Block[],
  standsAlone: (text: string) => boolean,
): { statements: Statement[]; notes: string[] } {
  const hasList = blocks.some(({ kind }) => kind === "item");
  const all: Statement[] = [];
  const notes: string[] = [];
  for (const [index, { kind, text, line }] of blocks.entries()) {
    const last = all.at(-1);
    const isLeadIn = kind === "paragraph" && text.endsWith(":") && blocks[index + 1]?.kind === "item";
    if ((isLeadIn && !statesCriterion(text)) || (blocks.length === 1 && NOT_APPLICABLE.test(text))) continue;
    if (last && continues(last, kind, text)) last.text += `\n${text}`;
    else if (kind === "item" || (kind === "paragraph" && (!hasList || standsAlone(text)))) {
      all.push({ number: all.length + 1, text, line });
    } else notes.push(`The ${kind} at ${file}:${line} was not read as a ${noun.toLowerCase()}.`);
  }
  const withdrawn = all.filter(({ text }) => WITHDRAWN.test(text));
  return {
    statements: all.filter((statement) => !withdrawn.includes(statement)),
    notes: [...notes, ...withdrawn.map(({ number }) => `${noun} ${number} is struck through, so it was not walked.`)],
  };
}

/** A criterion that lost its indent still belongs to the claim above it. */
function continues(last: Statement, kind: Block["kind"], text: string): boolean {
  if (kind === "fence") return /:[*_]*$/.test(last.text);
  return kind === "paragraph" && text.replace(/^[*_]+/, "").search(MARKER) === 0 && !MARKER.test(last.text);
}

function statesCriterion(text: string): boolean {
  const { commands, unrunnable } = readLiteral(text);
  return MARKER.test(text) || commands.length + unrunnable.length > 0 || /\b(?:must|shall)\b/i.test(text);
}
