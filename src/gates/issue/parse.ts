import { oneLine, truncate } from "../../base/text.ts";
import { type ListItem, type MarkdownDocument, parseMarkdown, type Span } from "../../markdown/document.ts";
import { flattenItems, parseField, plainTitle } from "../../markdown/query.ts";
import { fenced } from "../../markdown/write.ts";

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
  label: string;
  line: number;
  lines: string[];
  /** Of a heading. A label has none. */
  level?: number;
}

const CRITERIA =
  /^(?:[a-z]+ ){0,2}(?:acceptance criteri(?:a|on)|acs?\b(?! ?-?\d))|^(?:(?:additional|more|success) )?criteria$/;
const CONTINUES = /criteri|^verif|^definition of done|^done when/;
const OTHER_MATTER =
  /^(?:what|where|why|estimated size|constraints|specs|claim ritual|notes?|context|background|non-goals|out of scope)$/;
const NUMBERED = /^(?:\*\*)?AC[ -]?\d+\b/i;

/** The criteria in free Markdown. With no section of them, its task items count; in a file of criteria, all items. */
export function parseCriteria(text: string, name: string, unlabelled: "tasks" | "items" | "none"): Parsed {
  const parts = partsOf(parseMarkdown(text, name));
  const hasSection = parts.some(({ label }) => CRITERIA.test(label));
  const parsed: Parsed = { criteria: [], unread: [] };
  let section: Part | undefined;
  for (const part of parts) {
    const isOther = OTHER_MATTER.test(part.label);
    const isNested = section?.level !== undefined && (part.level ?? 7) > section.level;
    const follows = section !== undefined && !isOther;
    const document = parseMarkdown(dedent(part.lines).join("\n"), name, { allowUnclosed: true });
    let found: Written[] = [];
    if (CRITERIA.test(part.label) || (follows && (isNested || CONTINUES.test(part.label)))) {
      found = everythingIn(document);
      if (!isNested) section = part;
    } else if (hasSection ? !isOther : unlabelled !== "none") {
      const takesAll = !hasSection && unlabelled === "items" && !isOther;
      const taken = document.items.filter((item) => takesAll || flattenItems([item]).some(isTask));
      found = taken.flatMap((item) => fromItem(document, item));
      if (follows)
        parsed.unread.push(...document.items.filter((item) => !taken.includes(item)).map(({ text }) => text));
    } else if (hasSection) {
      parsed.unread.push(
        ...flattenItems(document.items)
          .filter(isTask)
          .map(({ text }) => text),
      );
    }
    parsed.criteria.push(...found.map((written) => ({ ...written, line: written.line + part.line - 1 })));
    const stray = document.fences.filter(
      ({ language, content }) =>
        /^(?:bash|sh|shell)$/.test(language) && !found.some(({ text }) => text.includes(content)),
    );
    parsed.unread.push(...stray.map(({ content }) => content));
  }
  const unread = parsed.unread.map((skipped) => truncate(oneLine(skipped), 120));
  return { criteria: parsed.criteria.filter(({ text }) => /[\p{L}\p{N}]/u.test(text)), unread };
}

/** Labels are cut at first, since Markdown would join one that follows a list to the list's last item. */
function partsOf({ lines, prose, headings, frontMatter }: MarkdownDocument): Part[] {
  const parts: Part[] = [{ label: "", line: 1, lines: [] }];
  const start = frontMatter === undefined ? 0 : prose.findIndex((line) => line.trim() !== "");
  for (const [index, line] of lines.entries()) {
    const heading = headings.find((candidate) => candidate.line === index + 1);
    const label = heading ? { key: heading.title, value: "" } : labelOn(prose[index] ?? "");
    if (!label) parts.at(-1)?.lines.push(index < start ? "" : line);
    else if (NUMBERED.test(label.key)) parts.at(-1)?.lines.push(line.replace(/^#+\s*/, ""));
    else parts.push({ label: plainTitle(label.key), line: index + 1, lines: [label.value], level: heading?.level });
  }
  return parts;
}

function labelOn(line: string): { key: string; value: string } | undefined {
  const text = line.trim();
  const [, key = text, value = ""] = /^([^:]{1,80}):(?:\*\*|__)?(.*)$/.exec(text) ?? [];
  const title = plainTitle(key);
  const isBold = /^(?:\*\*|__)/.test(text);
  const isKnown =
    OTHER_MATTER.test(title) || (CRITERIA.test(title) && (isBold || /(?:criteria|\)|^acs?)$/.test(title)));
  if (isKnown && !/^[-*+\d]+[.)]?\s/.test(text) && (!/^\s{2}/.test(line) || (isBold && CRITERIA.test(title))))
    return { key, value: value.trim() };
  if (!/^(?:\*\*|__)\p{L}/u.test(line)) return undefined;
  return parseField(text) ?? (/^\*\*[^*]{1,80}\*\*$/.test(text) ? { key: text, value: "" } : undefined);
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
    if (last && isLoose(index) && prose[index - 1]?.trim() && !NUMBERED.test(text) && !/^\[[ x]\]/i.test(text))
      last.text += ` ${text}`;
    else sentences.push({ text: text.replace(/^\[[ x]\]\s*/i, ""), line: index + 1 });
  }
  const leadIns = sentences.filter(({ text }) => /:\W{0,2}$/.test(text));
  const scripts = fences
    .filter(({ line }) => isLoose(line))
    .map(({ line, language, content }) => {
      const leadIn = leadIns.find((lead) => lead.line < line && prose.slice(lead.line, line).join("").trim() === "");
      return { line, text: [leadIn?.text ?? [], fenced(content, language)].flat().join("\n") };
    });
  return [
    ...items.flatMap((item) => fromItem(document, item)),
    ...tables.flatMap(({ rows }) => rows.map(({ line, cells }) => ({ line, text: rowText(cells) }))),
    ...sentences.filter((sentence) => !leadIns.includes(sentence) && !/^(?:none|n\/a|tbd)\.?$/i.test(sentence.text)),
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
  const leadsIn = tasks.length > 0 && details.length === 0 && /:\W{0,2}$/.test(item.text);
  const nested = tasks.flatMap((task) => fromItem(document, task, leadsIn ? `${text} ` : leadIn));
  return leadsIn ? nested : [{ text: text.trim(), line: item.line }, ...nested];
}

function isTask({ checked }: ListItem): boolean {
  return checked !== undefined;
}
