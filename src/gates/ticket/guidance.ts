import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../../base/errors.ts";
import { ifPresent, readText } from "../../base/files.ts";
import { type Heading, type MarkdownDocument, parseMarkdown } from "../../base/markdown/document.ts";
import { bodyOf, findSection } from "../../base/markdown/query.ts";
import { fenced } from "../../base/markdown/write.ts";
import { oneLine, truncate } from "../../base/text.ts";
import type { Project } from "../../repo/project.ts";

const CRITERIA_FILE = ".claude/references/review-criteria.md";
const LANGUAGE_FILE = ".claude/references/language.md";
const GOVERNANCE_FILE = "vault/_governance/PROJECT_RULES.md";
const RULES_FOLDER = ".claude/rules";
const SECTIONS = {
  spec: "Spec Compliance Criteria",
  craft: "Craft Review Criteria",
  challenger: "Challenger Criteria",
};
const NUMBERED = /^(?:rule ?#?(\d+)\b|(\d+)[.):])[ .):—–-]*(.*)/i;
const NAME_CHARACTERS = 60;

export interface Rule {
  number: number;
  name: string;
}

/** What a project tells one reviewer. */
export interface Guidance {
  /** Its own section of the review criteria. */
  criteria: string;
  ruleFiles: { path: string; text: string }[];
  /** The governance rules, on each of which a verdict file has a line. */
  rules: Rule[];
}

/** Reads from disk, since `.claude/` and the vault are often kept out of git. */
export function readGuidance(root: string, reviewer: keyof typeof SECTIONS): Guidance {
  const inFolder = ifPresent(() =>
    fs.readdirSync(path.join(root, RULES_FOLDER), { recursive: true, encoding: "utf8" }),
  );
  const scoped = (inFolder ?? []).filter((name) => name.endsWith(".md")).map((name) => `${RULES_FOLDER}/${name}`);
  const ruleFiles = [GOVERNANCE_FILE, "CLAUDE.md", ".claude/CLAUDE.md", ...scoped.sort()].flatMap((file) => {
    const text = readText(root, file)?.trim();
    return text ? [{ path: file, text }] : [];
  });
  const governance = ruleFiles.find((file) => file.path === GOVERNANCE_FILE);
  return {
    criteria: criteriaFor(parseMarkdown(readText(root, CRITERIA_FILE) ?? "", CRITERIA_FILE), SECTIONS[reviewer]),
    ruleFiles,
    rules: governance ? parseRules(governance.text) : [],
  };
}

function criteriaFor(document: MarkdownDocument, title: string): string {
  // People add to a heading, as in "Craft Review Criteria (Go)".
  const titled = (start: string): Heading | undefined => findSection(document, new RegExp(`^\\P{L}*${start}`, "iu"));
  const section = titled(title);
  if (!section) return "";
  // Another reviewer's section ends this one even if its heading is set a level too deep.
  const later = Object.values(SECTIONS)
    .flatMap((other) => titled(other)?.line ?? [])
    .filter((line) => line > section.line);
  return bodyOf(document, { line: section.line, end: Math.min(section.end, ...later.map((line) => line - 1)) });
}

/** The file has no fixed layout. Rules are its numbered headings, else its list items, else its sections, else all of it. */
export function parseRules(text: string): Rule[] {
  const { headings, items } = parseMarkdown(text, GOVERNANCE_FILE, { allowUnclosed: true });
  const titles = headings.map(({ title }) => title.replaceAll("**", ""));
  const names = [
    titles.filter((title) => NUMBERED.test(title)),
    items.map((item) => /^\*\*(.+?)\*\*/.exec(item.text)?.[1] ?? item.text),
    titles.filter((_, index) => headings[index]?.level === 2),
  ].find((found) => found.length > 0) ?? ["Project rules"];
  const rules = names.map((written, index) => {
    const [, ruleNumber, listNumber, rest] = NUMBERED.exec(oneLine(written)) ?? [];
    const name = truncate(oneLine(rest || written).replace(/[.:]$/, ""), NAME_CHARACTERS);
    return { number: Number(ruleNumber ?? listNumber ?? index + 1), name };
  });
  const isDistinct = new Set(rules.map(({ number }) => number)).size === rules.length;
  return isDistinct ? rules : rules.map(({ name }, index) => ({ number: index + 1, name }));
}

/** The operator's language; undefined for English. */
export function interfaceLanguage(root: string): string | undefined {
  const { lines } = parseMarkdown(readText(root, LANGUAGE_FILE) ?? "", LANGUAGE_FILE, { allowUnclosed: true });
  const line = lines
    .map((each) => oneLine(each.replace(/[*`"']/g, "")))
    .find((each) => /^(- )?interface ?:/i.test(each));
  const language = line?.replace(/^[^:]*:|(?:#|<!--).*/g, "").trim();
  if (!language || /^en(?:$|[-_]|glish$)/i.test(language)) return undefined;
  if (/^\p{L}[\p{L}\p{N} ()_-]{1,34}$/u.test(language)) return language;
  throw new Refusal("BAD_LANGUAGE", `${LANGUAGE_FILE} names no language. Write a tag, as in "interface: es".`);
}

/** A section of quoted material; nothing when there is none. */
export function quoted(title: string, text: string | undefined, lead?: string): string[] {
  return text ? [`## ${title}`, ...(lead ? [lead] : []), fenced(text, "text")] : [];
}

export function guidanceParts({ criteria, ruleFiles }: Guidance): string[] {
  return [
    ...quoted("This project's own review criteria", criteria),
    ...ruleFiles.flatMap(({ path, text }) => quoted(`Project rules in ${path}`, text)),
  ];
}

/** A spec or plan as it is on disk, by its path from the root. */
export function readDocument({ root }: Project, file: string): string {
  const text = readText(root, file);
  if (text === undefined) throw new Refusal("NO_DOCUMENT", `${file} does not exist. Name a spec or a plan.`);
  if (text.trim() === "") throw new Refusal("EMPTY_DOCUMENT", `${file} is empty. Name a spec or a plan.`);
  return text;
}
