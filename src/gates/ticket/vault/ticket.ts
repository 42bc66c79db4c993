import path from "node:path";
import { isRecord, stringsIn } from "../../../base/collections.ts";
import { Refusal } from "../../../base/errors.ts";
import { listFolder, readText } from "../../../base/files.ts";
import { type MarkdownDocument, parseMarkdown } from "../../../base/markdown/document.ts";
import { frontMatterOf } from "../../../base/markdown/front-matter.ts";
import { bodyOf, holdsLine, plainTitle } from "../../../base/markdown/query.ts";
import { hasConflictMarkers } from "../../../base/markdown/write.ts";
import { didYouMean, oneLine } from "../../../base/text.ts";
import { withCommands } from "../../../execution/checks/named-commands.ts";
import type { Criterion } from "../../../verify/deciding/criterion.ts";
import { readSteps, type Step } from "./steps.ts";

export const TICKETS = "vault/tickets";
// An id names files. One that ends like a stage file would overwrite another ticket's.
const ID = /^(?!template$|readme$|.*-(?:spec-compliance|craft-quality)$)[a-z0-9][\w.-]{0,99}$/i;
const WORKER_SECTIONS = /^(?:judge?ment calls|notes from prior attempts)$/;
const YAML_NULL = /^(?:null|~|)$/i;

export interface Ticket {
  title: string;
  status: string;
  criteria: Criterion[];
  /** All that the ticket asks for, without the fields and sections that change while it is worked on. */
  requirements: string;
  producedFiles: string[];
  steps: Step[];
  /** What the worker noted in it. */
  notes: string[];
}

export function ticketPath(id: string): string {
  return `${TICKETS}/${id}.md`;
}

export function ticketIds(root: string): string[] {
  return listFolder(path.join(root, TICKETS))
    .flatMap(({ name }) => (name.endsWith(".md") ? [name.slice(0, -".md".length)] : []))
    .filter((id) => ID.test(id))
    .sort();
}

/** The id as the vault spells it. A ticket's path will do too. */
export function ticketIdOf(root: string, word: string): string {
  const typed = word.trim().replace(/^(?:(?:.*\/)?tickets\/)?([^/]+)\.md$/, "$1");
  if (!ID.test(typed)) throw new Refusal("BAD_TICKET_ID", `"${word}" is no ticket id. Name one such as TCK-1-003.`);
  const ids = ticketIds(root);
  return ids.includes(typed) ? typed : (ids.find((id) => id.toLowerCase() === typed.toLowerCase()) ?? typed);
}

/** Reads from disk, since a vault may be untracked or ignored. */
export function readTicket(root: string, id: string): Ticket {
  const file = ticketPath(id);
  const text = readText(root, file);
  if (text !== undefined) return parseTicket(text, id);
  const hint = didYouMean(id, ticketIds(root)) || ' Check the id, or use "verdict review" for work with no ticket.';
  throw new Refusal("NO_TICKET", `There is no ticket ${id}: ${file} does not exist.${hint}`);
}

export function parseTicket(text: string, id: string): Ticket {
  const file = ticketPath(id);
  if (hasConflictMarkers(text)) throw malformed(file, "holds a merge conflict. Resolve it");
  const document = parseMarkdown(text, file, { allowUnclosed: true });
  if (document.frontMatter === undefined) {
    throw malformed(file, 'has no front matter. Put its id, title and exit_criteria between two "---" lines');
  }
  const fields = frontMatterOf(document);
  const scalar = (key: string): string => oneLine(stringsIn(fields[key]).join(" ")).replace(YAML_NULL, "");
  if (scalar("id") && scalar("id").toLowerCase() !== id.toLowerCase()) {
    throw malformed(file, `says that its id is ${scalar("id")}. Make the id and the file's name agree`);
  }
  const title = scalar("title") || id;
  const criteria = criteriaOf(fields.exit_criteria ?? fields["exit-criteria"], id, document);
  const producedFiles = stringsIn(fields.produced_files).filter((name) => !YAML_NULL.test(name));
  const noted = document.headings.filter((heading) => WORKER_SECTIONS.test(plainTitle(heading.title)));
  const omitted = [{ line: 1, end: frontMatterEnd(document) }, ...noted];
  const body = document.lines.filter((_, index) => !omitted.some((span) => holdsLine(span, index + 1)));
  const bodyText = body.map((line) => line.trimEnd()).join("\n");
  const criteriaTexts = criteria.map((criterion) => criterion.text);
  const requirements = [
    `${id}: ${title}`,
    listed("Exit criteria", criteriaTexts),
    listed("Files to produce", producedFiles),
    listed("Acceptance tests", stringsIn(fields.acceptance_tests)),
    bodyText.trim(),
  ];
  return {
    title,
    criteria,
    producedFiles,
    status: scalar("status").toLowerCase(),
    requirements: requirements.filter(Boolean).join("\n\n"),
    steps: readSteps([...stringsIn(fields.acceptance_tests), ...body].join("\n")),
    notes: noted.map((section) => bodyOf(document, section)).filter(Boolean),
  };
}

function criteriaOf(given: unknown, id: string, { path: file, lines }: MarkdownDocument): Criterion[] {
  const isAbsent = given === undefined || (typeof given === "string" && YAML_NULL.test(given.trim()));
  const items = isAbsent ? [] : [given].flat();
  if (items.length === 0) throw malformed(file, "has no exit_criteria, so nothing could be verified. List some");
  if (isRecord(given) || (typeof given === "string" && given.trim().includes("\n"))) {
    throw malformed(file, 'has exit_criteria that are no list. Write each on a line of its own, after "- "');
  }
  const line = lines.findIndex((each) => /^\s*["']?exit[_-]criteria/i.test(each)) + 1;
  return items.map((item, index) => {
    const text = wordsOf(item).trim();
    if (YAML_NULL.test(text)) throw malformed(file, `has no text in exit criterion ${index + 1}. Write it in quotes`);
    return withCommands({ id: `${id}#ac:${index + 1}`, text, location: `${file}:${line}` });
  });
}

/** YAML reads an unquoted `- Output: a slug` as a mapping. */
function wordsOf(item: unknown): string {
  if (typeof item === "string") return item;
  const [pair, ...others] = isRecord(item) ? Object.entries(item) : [];
  return pair && others.length === 0 && typeof pair[1] === "string" ? `${pair[0]}: ${pair[1]}` : "";
}

function frontMatterEnd({ lines, frontMatter = "" }: MarkdownDocument): number {
  return lines.findIndex((line) => line.trim() !== "") + frontMatter.split("\n").length + 2;
}

function listed(title: string, items: readonly string[]): string {
  const lines = items.filter((item) => !YAML_NULL.test(item)).map((item) => `- ${item}`);
  return lines.length === 0 ? "" : [`${title}:`, ...lines].join("\n");
}

function malformed(file: string, problem: string): Refusal {
  return new Refusal("BAD_TICKET", `${file} ${problem}, then verify again.`);
}
