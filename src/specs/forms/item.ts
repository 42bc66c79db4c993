import { remember } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Heading, MarkdownDocument, Span } from "../../base/markdown/document.ts";

/** A criterion as a document writes it, before it has an id. */
export interface Item extends Span {
  text: string;
  /** `text` without its title, where it has one. */
  words?: string;
  /** The words that name it: a scenario's title, or a list item without what is nested in it. */
  title: string;
  /** The author's own number, such as `FR-001`. */
  label?: string;
  /** Where release 0.1 read it differently. The id that this gave still names it. */
  formerly?: Partial<Pick<Item, "label" | "title" | "under">>;
  /** What it stands under, outermost first: a requirement, or headings and parent items. */
  under: string[];
  /** The file's title and the paragraph above it. They tell apart items that are otherwise the same. */
  nearby?: string;
  /** What a judge needs besides `text`. It is kept with the text, so that editing it voids an earlier pass. */
  setting?: string;
  /** The part of `setting` that is itself a demand: its requirement's statement, or a Background. */
  premise?: string;
  /** Commands in a scenario describe a situation; they are never run. */
  isScenario?: boolean;
}

/** A document, with what has been read from it so far. Each line goes to one reader. */
export class Reading {
  readonly document: MarkdownDocument;
  readonly items: Item[] = [];
  /** What looks like a criterion but is not read as one, by the reason. */
  readonly passedOver = new Map<string, number[]>();
  readonly #taken: Uint8Array;
  readonly #headingAt: (Heading | undefined)[] = [];

  constructor(document: MarkdownDocument) {
    this.document = document;
    this.#taken = new Uint8Array(document.lines.length + 2);
    this.#headingAt.length = this.#taken.length;
    for (const heading of document.headings) this.#headingAt.fill(heading, heading.line + 1, heading.end + 1);
  }

  isFree({ line }: { line: number }): boolean {
    return this.#taken[line] === 0;
  }

  take({ line, end }: Span): void {
    this.#taken.fill(1, line, end + 1);
  }

  add(item: Item): void {
    this.assertFew(this.items.push(item), "criteria");
    this.take(item);
  }

  /** Each of these costs a pass over the document, so too many are refused before that work. */
  assertFew(count: number, what: string): void {
    if (count > LIMITS.criteria)
      throw new Refusal("TOO_LARGE", `${this.document.path} has more than ${LIMITS.criteria} ${what}. Split it.`);
  }

  note({ line }: { line: number }, reason: string): void {
    remember(this.passedOver, reason, () => []).push(line);
  }

  passOver(span: Span, reason: string): void {
    this.note(span, reason);
    this.take(span);
  }

  /** The headings that a line stands under, innermost first. */
  headingsOver(line: number): Heading[] {
    const heading = this.#headingAt[line];
    return heading ? [heading, ...this.headingsOver(heading.line)] : [];
  }

  /** The headings that say what a line is about, outermost first. The document's own title says nothing. */
  topicOf(line: number): string[] {
    const isTopic = ({ level, title }: Heading): boolean => level > 1 && !ACCEPTANCE.test(title);
    return this.headingsOver(line)
      .filter(isTopic)
      .map(({ title }) => title)
      .reverse();
  }

  nearby(line: number): string {
    const headings = this.headingsOver(line);
    const from = headings.find(({ title }) => !ACCEPTANCE.test(title))?.line ?? 0;
    const above = this.document.paragraphs.findLast(
      ({ end, text }) => end < line && !/^\W*acceptance \w+\W*$/i.test(text),
    );
    return `${headings.at(-1)?.title ?? ""}\n${above && above.line > from ? above.text : ""}`;
  }

  /** Lines as written, without comments, boxes or a closing rule. Ticking a box must change nothing. */
  textOf({ line, end }: Span, except: readonly Span[] = []): string {
    const { lines } = this.document;
    return lines
      .slice(line - 1, end)
      .filter((_, offset) => !except.some((span) => line + offset >= span.line && line + offset <= span.end))
      .map((text) => text.replace(/^(\s*(?:[-*+]|\d+[.)])\s+)\[[ xX~-]?\](?:\s+|$)/, "$1").trimEnd())
      .join("\n")
      .replace(/```(?:(?!```).)*```|`[^`\n]*`|<!--(?:(?!<!--).)*?-->/gs, (found) => (found[0] === "`" ? found : ""))
      .trim()
      .replace(/(?:^|\n)(?:-{3,}|\*{3,}|_{3,})$/, "")
      .trim();
  }
}

export const ACCEPTANCE = /\bacceptance[\s_-]+(?:criteri(?:a|on)|scenarios?|tests?)\b|^[\W\d]*acceptance\W*$/i;
export const STEP = /^[\s>*_+-]*(given|when|then|and|but)(?![a-z])/i;

export function withoutEmphasis(text: string): string {
  return text.replace(/\*+|(?<![\p{L}\p{N}_])_+|(?<!_)_+(?![\p{L}\p{N}_])/gu, "").trim();
}
