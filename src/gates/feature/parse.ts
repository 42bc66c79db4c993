import { Refusal } from "../../base/errors.ts";
import { type Heading, type MarkdownDocument, parseMarkdown } from "../../base/markdown/document.ts";
import { bodyOf, fieldsOf, findSection, within } from "../../base/markdown/query.ts";
import { listSome, plural, truncate } from "../../base/text.ts";
import type { Criterion } from "../../verify/deciding/criterion.ts";
import { featurePath } from "./paths.ts";

export interface Feature {
  slug: string;
  /** The first `**Status:**` line of the header, as written. */
  status: string | undefined;
  criteria: Criterion[];
  /** With no criteria: what stands in their place. */
  instead?: string;
}

const AC_HEADING = /^[*_`]*AC[*_`]*\s*:(.*)$/i;
const MISSPELT = /^(?:\d+[.)] )?AC(?:[- ]?\d| ?[:：;–—-]| [a-z\d]+-[a-z\d-]+(?:$| ?\())/i;
const AC_SLUG = /^[a-z0-9][\w.-]*$/i;

/** Reads a Feature's README. An AC that cannot be named is refused, never dropped. */
export function parseFeature(slug: string, text: string): Feature {
  const document = parseMarkdown(text, featurePath(slug));
  const headerEnd = document.headings.find(({ level }) => level === 2)?.line ?? document.lines.length;
  const status = fieldsOf(document, { line: 1, end: headerEnd }).find(({ key }) => key === "status")?.value;
  const headings = document.headings.filter(({ title }) => AC_HEADING.test(title));
  const criteria = headings.filter(({ level }) => level === 3).map((heading) => toCriterion(slug, document, heading));
  if (criteria.length === 0) return { slug, status, criteria, instead: describeInstead(document) };
  assertDistinct(criteria);
  const stray = headings.find(({ level }) => level !== 3) ?? misspeltIn(document) ?? lookalikeIn(document);
  if (stray) {
    const where = `${document.path}:${stray.line}`;
    throw new Refusal(
      "BAD_CRITERION",
      `${where}: this criterion would not be verified. Write its heading as "### AC: <slug>".`,
    );
  }
  return { slug, status, criteria };
}

function toCriterion(slug: string, document: MarkdownDocument, heading: Heading): Criterion {
  const location = `${document.path}:${heading.line}`;
  const named = (AC_HEADING.exec(heading.title)?.[1] ?? "").replace(/[*`]/g, "").trim();
  const name = named.split(/[\s(]/, 1)[0]?.replace(/(?<![.:,])[.:,]+$/, "") ?? "";
  if (!AC_SLUG.test(name)) {
    const hint = 'Name it with lower-case words joined by hyphens, as in "### AC: adds-item".';
    throw new Refusal("BAD_CRITERION", `${location}: "${truncate(heading.title, 60)}" has no usable slug. ${hint}`);
  }
  const text = bodyOf(document, heading).replace(FOOTER, "");
  const problem = text === "" ? `${location} has no text to verify. Say what must hold.` : undefined;
  return { id: `${slug}#ac:${name}`, text, location, problem };
}

// The last AC of a file runs into the footer that every SpecScore document ends with.
const FOOTER = /\n+-{3,}(?:\n+\*This document follows[^\n]*)?$/;

/** A heading among the criteria, such as `### AC-2: x` or `### AC adds-item`. `### AC format` is none. */
function misspeltIn(document: MarkdownDocument): Heading | undefined {
  const section = findSection(document, "Acceptance Criteria");
  return (section ? within(section, document.headings) : []).find(
    ({ level, title }) => level === 3 && !AC_HEADING.test(title) && MISSPELT.test(title.replace(/[*_`]/g, "")),
  );
}

/** A line that was meant as an AC heading but is not one to Markdown, such as `###AC: x`. */
function lookalikeIn({ prose, headings }: MarkdownDocument): { line: number } | undefined {
  const real = new Set(headings.map(({ line }) => line));
  const index = prose.findIndex((line, at) => /^\s*#{2,4}\s*AC\s*:/i.test(line) && !real.has(at + 1));
  return index < 0 ? undefined : { line: index + 1 };
}

function assertDistinct(criteria: readonly Criterion[]): void {
  const seen = new Map<string, Criterion>();
  for (const criterion of criteria) {
    const first = seen.get(criterion.id);
    if (first) {
      const message = `${criterion.location}: ${criterion.id} is already defined at ${first.location}. Rename one of them.`;
      throw new Refusal("DUPLICATE_CRITERION", message);
    }
    seen.set(criterion.id, criterion);
  }
}

function describeInstead(document: MarkdownDocument): string {
  const others = document.headings.filter(({ title }) => /^AC(?:-?\d|\s*:)/i.test(title));
  if (others.length > 0) {
    const examples = others.map(({ level, title }) => `"${"#".repeat(level)} ${truncate(title, 40)}"`);
    return `${plural(others.length, "heading")} in another form: ${listSome(examples, 2)}`;
  }
  const section = findSection(document, "Acceptance Criteria");
  if (!section) return "no Acceptance Criteria section";
  const bullets = within(section, document.items).length;
  if (bullets > 0) return `${plural(bullets, "bullet")} under "Acceptance Criteria"`;
  const opening = bodyOf(document, section).split("\n", 1)[0];
  return opening ? `"${truncate(opening, 80)}" under "Acceptance Criteria"` : 'an empty "Acceptance Criteria" section';
}
