import { type ListItem, type MarkdownDocument, parseMarkdown, type Span } from "../../base/markdown/document.ts";
import { flattenItems, parseField, plainTitle } from "../../base/markdown/query.ts";
import { fenced } from "../../base/markdown/write.ts";
import { oneLine, truncate } from "../../base/text.ts";
import { findTitledCriteria } from "../../specs/blocks.ts";
import { parseWithLooseBullets } from "../../specs/bullets.ts";
import { isCriteriaTitle } from "../../specs/titles.ts";

export interface Written {
  text: string;
  line: number;
}

export interface Parsed {
  criteria: Written[];
  /** What might have been meant as criteria and was not read as such. */
  unread: string[];
}

/** The lines under one label or heading. `lines` starts on the label's own line, with whatever followed the label. */
interface Part {
  title: string;
  /** The title, reduced for comparison. */
  label: string;
  line: number;
  lines: string[];
  /** Of a heading. A label has none. */
  level?: number;
}

const CRITERIA =
  /^(?:[a-z]+ ){0,2}(?:acceptance criteri(?:a|on)|acs?\b(?! ?-?\d))|^(?:(?:additional|more|new|extra|success) )?criteri(?:a|on)$|^acceptance$/;
const CONTINUES = /criteri|^verif|^definition of done|^done when/;
const OTHER_MATTER =
  /^(?:what|where|why|estimated size|constraints|specs|claim ritual|notes?|context|background|non-goals|out of scope)$/;
const DEMAND = /\b(?:must|shall|should|never)\b|` (?:exits|succeeds|returns|prints|→)/i;
const OPENS_POINT = /^(?:[•◦‣–]\s|\(?[a-z]\)\s|\[[ x]\])/i;
const LEAD_IN = /:\W{0,2}$/;
const NOTHING = /^(?:none|n\/a|tbd)\.?$/i;
const LABEL_LEVEL = 7;
const NUMBERED = /^(?:\*\*)?AC[ -]?\d+\b/i;

/** The criteria in free Markdown. With no section of them, its task items count; in a file of criteria, all items. */
export function parseCriteria(text: string, name: string, unlabelled: "tasks" | "items" | "none"): Parsed {
  const whole = parseWithLooseBullets(text, name);
  const parts = partsOf(whole);
  const hasSection = parts.some(({ label }) => CRITERIA.test(label));
  const criteria: Written[] = [];
  const unread: string[] = [];
  let section: Part | undefined;
  for (const part of parts) {
    const open = section;
    // A note of one line interrupts the list, and does not end it.
    const isAside = section !== undefined && /^notes?$/.test(part.label) && part.lines[0] !== "";
    const isOther = !isAside && OTHER_MATTER.test(part.label);
    const isInside = section !== undefined && !isOther && !isAside && holds(section, part);
    if (CRITERIA.test(part.label) && !(isInside && section?.level)) section = part;
    else if (!isInside && (isOther || part.level) && (part.level ?? LABEL_LEVEL) <= (section?.level ?? LABEL_LEVEL))
      section = undefined;
    const document = parseMarkdown(dedent(part.lines).join("\n"), name, { allowUnclosed: true });
    const tasks = document.items.filter((item) => flattenItems([item]).some(isTask));
    let found: Written[] = [];
    if (isAside) found = document.items.flatMap((item) => fromItem(document, item));
    else if (section === part || isInside || (hasSection && CONTINUES.test(part.label))) {
      // In "**Speed**: under a second" the label is part of the criterion.
      const opening = section === part || !part.lines[0] ? "" : `${part.title}: `;
      found = everythingIn(document).map((each) => (each.line === 1 ? { ...each, text: opening + each.text } : each));
    } else if (hasSection ? !isOther : unlabelled !== "none") {
      const items = !hasSection && unlabelled === "items" && !isOther ? document.items : tasks;
      found = items.flatMap((item) => fromItem(document, item));
      if (open !== undefined && (part.level === undefined || open.level === undefined)) {
        if (DEMAND.test(part.lines[0] ?? "")) unread.push(`${part.title}: ${part.lines[0]}`);
        unread.push(...document.items.filter((item) => !tasks.includes(item)).map((item) => item.text));
      }
    } else unread.push(...tasks.map((item) => item.text));
    criteria.push(...found.map((written) => ({ ...written, line: written.line + part.line - 1 })));
    const scripts = document.fences.filter(({ language }) => /^(?:bash|sh|shell)$/.test(language));
    unread.push(
      ...scripts.map(({ content }) => content).filter((code) => !found.some((each) => each.text.includes(code))),
    );
  }
  const others = unlabelled === "none" ? [] : underOtherTitles(whole, criteria);
  const isRead = (skipped: string): boolean => others.some((each) => each.text.includes(skipped));
  return {
    criteria: [...criteria, ...others].filter((each) => /[\p{L}\p{N}]/u.test(each.text)),
    unread: unread.filter((skipped) => !isRead(skipped)).map((skipped) => truncate(oneLine(skipped), 120)),
  };
}

/** What stands under "Done when" or a translated title. It is numbered last, so that it moves no other id. */
function underOtherTitles(document: MarkdownDocument, read: readonly Written[]): Written[] {
  return findTitledCriteria(document, (title) => isCriteriaTitle(title) && !CRITERIA.test(labelOf(title)))
    .filter(({ line, end }) => !read.some((each) => line <= each.line && each.line <= end))
    .filter(({ text }) => !NOTHING.test(text) && !LEAD_IN.test(text))
    .map(({ text, line }) => ({ text, line }));
}

/** A heading holds what is below its level. A label with nothing of its own holds the labels and headings that follow it. */
function holds(section: Part, part: Part): boolean {
  if (section.level !== undefined) return (part.level ?? LABEL_LEVEL) > section.level;
  return section.lines.join("").trim() === "";
}

/** Labels are cut at first, since Markdown would join one that follows a list to the list's last item. */
function partsOf({ lines, prose, headings, frontMatter }: MarkdownDocument): Part[] {
  const parts: Part[] = [{ title: "", label: "", line: 1, lines: [] }];
  const start = frontMatter === undefined ? 0 : prose.findIndex((line) => line.trim() !== "");
  for (const [index, line] of lines.entries()) {
    const heading = headings.find((candidate) => candidate.line === index + 1);
    const label = heading ? { key: heading.title, value: "" } : labelOn(prose[index] ?? "");
    if (!label) parts.at(-1)?.lines.push(index < start ? "" : line);
    else if (NUMBERED.test(label.key)) parts.at(-1)?.lines.push(line.replace(/^#+\s*/, ""));
    else
      parts.push({
        title: label.key,
        label: labelOf(label.key),
        line: index + 1,
        lines: [label.value],
        level: heading?.level,
      });
  }
  return parts;
}

function labelOf(title: string): string {
  return plainTitle(title.replace(/\p{Extended_Pictographic}\ufe0f?/gu, ""));
}

function labelOn(line: string): { key: string; value: string } | undefined {
  const text = line.trim();
  const [, key = text, value = ""] = /^([^:]{1,80}):(?:\*\*|__)?(.*)$/.exec(text) ?? [];
  const title = labelOf(key);
  const isBold = /^(?:\*\*|__)/.test(text);
  const isKnown =
    OTHER_MATTER.test(title) || (CRITERIA.test(title) && (isBold || /(?:criteria| criterion|\)|^acs?)$/.test(title)));
  if (isKnown && !/^[-*+\d]+[.)]?\s/.test(text) && (!/^\s{2}/.test(line) || (isBold && CRITERIA.test(title))))
    return { key, value: value.trim() };
  if (!/^(?:\*\*|__)\p{L}/u.test(line)) return undefined;
  return parseField(text) || /^\*\*[^*]{1,80}\*\*$/.test(text)
    ? { key: key.replace(/[*_]{2}/g, ""), value: value.trim() }
    : undefined;
}

function dedent([first = "", ...rest]: readonly string[]): string[] {
  const depth = rest.find((line) => line.trim() !== "")?.search(/\S/) ?? 0;
  // An empty comment keeps a leading rule from being read as front matter.
  return [first || "<!-- -->", ...rest.map((line) => line.slice(Math.min(depth, Math.max(0, line.search(/\S/)))))];
}

/** Items, table rows, fences and prose alike: only a lead-in, which ends in a colon, is no criterion. */
function everythingIn(document: MarkdownDocument): Written[] {
  const { items, tables, fences, prose } = document;
  const blocks: Span[] = [...items, ...tables];
  const isLoose = (line: number): boolean => !blocks.some((block) => line >= block.line && line <= block.end);
  const sentences: Written[] = [];
  for (const [index, raw] of prose.entries()) {
    const text = raw.trim();
    if (!isLoose(index + 1) || text === "") continue;
    const last = sentences.at(-1);
    const above = prose[index - 1]?.trim();
    const opensOwn = NUMBERED.test(text) || OPENS_POINT.test(text) || (text[0] === "`" && above?.[0] === "`");
    if (last && isLoose(index) && above && !opensOwn) last.text += ` ${text}`;
    else sentences.push({ text: text.replace(OPENS_POINT, "").trim(), line: index + 1 });
  }
  const leadIns = sentences.filter(({ text }) => LEAD_IN.test(text));
  const scripts = fences
    .filter(({ line }) => isLoose(line))
    .map(({ line, language, content }) => {
      const leadIn = leadIns.find((lead) => lead.line < line && prose.slice(lead.line, line).join("").trim() === "");
      return { line, text: [leadIn?.text ?? [], fenced(content, language)].flat().join("\n") };
    });
  return [
    ...items.flatMap((item) => fromItem(document, item)),
    ...tables.flatMap(({ rows }) => rows.map(({ line, cells }) => ({ line, text: rowText(cells) }))),
    ...sentences.filter((sentence) => !leadIns.includes(sentence) && !NOTHING.test(sentence.text)),
    ...scripts,
  ].sort((a, b) => a.line - b.line);
}

function rowText(cells: readonly string[]): string {
  return cells.filter((cell, index) => cell !== "" && !(index === 0 && /^(?:AC[ -]?)?\d+\.?$/i.test(cell))).join(" — ");
}

/** Nested task items are criteria of their own, under their parent's lead-in. Other nested text belongs to the item. */
function fromItem(document: MarkdownDocument, item: ListItem, leadIn = ""): Written[] {
  const tasks = item.children.filter(isTask);
  const isOwn = (line: number): boolean =>
    line >= item.line && line <= item.end && !tasks.some((task) => line >= task.line && line <= task.end);
  const details = [
    ...flattenItems(item.children.filter((child) => !isTask(child))).map(({ line, text }) => ({
      line,
      text: `- ${text}`,
    })),
    ...document.tables.flatMap(({ rows }) => rows.map(({ line, cells }) => ({ line, text: `- ${rowText(cells)}` }))),
    ...document.fences.map(({ line, language, content }) => ({ line, text: fenced(content, language) })),
  ].filter(({ line }) => isOwn(line));
  const text = [leadIn + item.text, ...details.sort((a, b) => a.line - b.line).map((detail) => detail.text)].join("\n");
  const leadsIn = tasks.length > 0 && details.length === 0 && LEAD_IN.test(item.text);
  const nested = tasks.flatMap((task) => fromItem(document, task, leadsIn ? `${text} ` : leadIn));
  return leadsIn ? nested : [{ text: text.trim(), line: item.line }, ...nested];
}

function isTask({ checked }: ListItem): boolean {
  return checked !== undefined;
}
