import { Refusal } from "../../../base/errors.ts";
import { type MarkdownDocument, parseMarkdown } from "../../../base/markdown/document.ts";
import { bodyOf, findSection, flattenItems, plainTitle, within } from "../../../base/markdown/query.ts";
import { printable } from "../../../base/text.ts";
import { fieldValue, headerOf, timeOf } from "./fields.ts";

export interface Card {
  session?: string;
  lockedAt?: number;
  goal: string;
  target: string;
  /** Whether the task as a whole was locked as a breaking change. */
  isBreaking: boolean;
  /** The deliverable's type and the task's, as written. */
  kind: string;
  nonGoals: string[];
  clauses: Clause[];
}

/** One acceptance criterion, with its Given, When and Then lines. */
export interface Clause {
  number: number;
  text: string;
  /** Its text without the heading, whose number changes when the card is renumbered. */
  words: string;
  location: string;
}

export interface Scope {
  inside: string[];
  outside: string[];
}

const CLAUSE_HEADING = /^(?:AC|(?:acceptance )?criterion)?[\s#-]*(\d{1,4})(?!\w|\.\d)/i;

export function parseCard(text: string, file: string): Card {
  const document = parseMarkdown(printable(text), file);
  const header = headerOf(document);
  const goal = findSection(document, "goal");
  return {
    session: fieldValue(header, "session id"),
    lockedAt: timeOf(fieldValue(header, "locked at", "created")),
    goal: fieldValue(header, "goal") ?? (goal ? bodyOf(document, goal) : ""),
    target: fieldValue(header, "target") ?? "",
    isBreaking: /^breaking/i.test(fieldValue(header, "change class", "delta class") ?? ""),
    kind: fieldValue(header, "deliverable.type", "deliverable type", "deliverable", "task type") ?? "",
    nonGoals: bulletsOf(document, /^non[- ]?goals/),
    clauses: clausesOf(document),
  };
}

/** What a criterion promises: its Then lines and those that continue them, else its whole text. */
export function promisesOf(text: string): string[] {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  const first = lines.findIndex((line) => /^\W*then\b/i.test(line));
  return first < 0 ? [text] : lines.slice(first);
}

export function parseScope(text: string, file: string): Scope {
  const document = parseMarkdown(printable(text), file);
  return { inside: bulletsOf(document, /^in[- ]scope/), outside: bulletsOf(document, /^out[- ]of[- ]scope/) };
}

function bulletsOf(document: MarkdownDocument, title: RegExp): string[] {
  const section = findSection(document, title);
  if (!section) return [];
  const blocks = [...flattenItems(within(section, document.items)), ...within(section, document.paragraphs)];
  return blocks.map(({ text }) => text);
}

function clausesOf(document: MarkdownDocument): Clause[] {
  const section = findSection(document, /^acceptance criteri/);
  // A criterion whose heading slipped to the section's own level still counts.
  const slipped = document.headings.filter(({ title }) => /^(?:ac|criterion)[\s-]*\d/.test(plainTitle(title)));
  const all = document.headings.filter(
    (heading) => slipped.includes(heading) || (section && within(section, [heading]).length > 0),
  );
  const numberOf = (title: string): string | undefined => CLAUSE_HEADING.exec(title.replace(/[*_`]/g, ""))?.[1];
  const numbered = all.filter(({ title }) => numberOf(title));
  const clauses: Clause[] = [];
  for (const heading of all) {
    const location = `${document.path}:${heading.line}`;
    const number = Number(numberOf(heading.title));
    if (Number.isNaN(number)) {
      if (within(heading, numbered).length > 0 || numbered.some((outer) => within(outer, [heading]).length > 0))
        continue;
      if (!/^\W*then\b/im.test(bodyOf(document, heading))) continue;
      throw new Refusal("BAD_CRITERION", `${location}: this criterion has no number. Head it as in "### AC1 — title".`);
    }
    if (clauses.some((clause) => clause.number === number)) {
      throw new Refusal("DUPLICATE_CRITERION", `${location}: criterion ${number} appears twice. Renumber it.`);
    }
    const body = bodyOf(document, heading)
      .replace(/\n-{3,}$/, "")
      .trim();
    const words = body || heading.title.replace(/[*_`]/g, "").replace(CLAUSE_HEADING, "");
    clauses.push({ number, location, words, text: `${heading.title}\n${body}`.trim() });
  }
  if (clauses.length > 0) return clauses;
  const hint = 'Under "## Acceptance Criteria", head each as in "### AC1 — title".';
  throw new Refusal("NO_CRITERIA", `${document.path} has no acceptance criteria. ${hint}`);
}
