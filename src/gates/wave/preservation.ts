import { unique } from "../../base/collections.ts";
import { parseMarkdown } from "../../base/markdown/document.ts";
import { codeSpans } from "../../base/markdown/query.ts";
import { oneLine, truncate } from "../../base/text.ts";
import { missingFrom } from "../files.ts";
import { filesUnder } from "./files.ts";
import { fieldValue } from "./read/fields.ts";
import type { Output } from "./read/outputs.ts";
import type { Context, Fault } from "./sheet.ts";

export const DOCUMENT = /\.(?:md|mdx|markdown|txt|rst|adoc)$/i;
const TRANSFORMS = /\b(?:polish|compress|translat|rewrit|rewrote)/i;
const DOCUMENT_KINDS = /^(?:document|reference|changelog|spec)$/i;

/** A document that is polished, compressed, translated or rewritten must keep what is not prose. */
export async function checkPreservation(context: Context): Promise<void> {
  const { run, sheet, wave, snapshot, base } = context;
  const files = await snapshot.files();
  const rewritten = wave.outputs
    .filter((output) => isRewritten(context, output))
    .flatMap(({ path }) => filesUnder(files, path));
  for (const file of unique(rewritten).filter((name) => DOCUMENT.test(name))) {
    const subject = { id: `preservation:${file}`, description: `${file} keeps its structure`, tier: 1 } as const;
    const before = base && (await run.project.snapshots.commit(base).read(file));
    const after = (await snapshot.read(file)) ?? "";
    if (!before || before === after) {
      sheet.skip(subject, "git holds no earlier version to compare with");
      continue;
    }
    const { losses, warnings } = compareDocuments(before, after);
    const fault = (severity: Fault["severity"], text: string): Fault => ({
      severity,
      location: file,
      summary: `${file}: ${text}.`,
      fix: `A rewrite should keep every heading, code block, URL and code span. Restore it from commit ${base?.slice(0, 7)}.`,
    });
    const faults = [...losses.map((text) => fault("P1", text)), ...warnings.map((text) => fault("P2", text))];
    sheet.record(subject, `headings, code blocks, URLs and code spans of ${base?.slice(0, 7)} are all there`, faults);
  }
}

function isRewritten({ wave, task }: Context, { note }: Output): boolean {
  const declared = fieldValue(wave.fields, "preserve");
  if (declared) return /^(?:true|yes)/i.test(declared);
  if (TRANSFORMS.test(note) || DOCUMENT_KINDS.test(task.card.kind)) return true;
  // "Rewrite the parser" says nothing about the README that the same wave patches.
  const title = [wave.name, fieldValue(wave.fields, "label"), task.card.kind].join(" ");
  return TRANSFORMS.test(title) && wave.outputs.every(({ path }) => DOCUMENT.test(path) || !/\.\w+$/.test(path));
}

export function compareDocuments(beforeText: string, afterText: string): { losses: string[]; warnings: string[] } {
  const [before, after] = [partsOf(beforeText), partsOf(afterText)];
  const quote = (text: string): string => `"${truncate(oneLine(text), 80)}"`;
  const losses: string[] = [];
  const warnings = lacking(unique(after.urls), before.urls).map((url) => `the URL ${url} was added`);
  if (before.headings.length !== after.headings.length) {
    const lost = lacking(before.headings, after.headings).map(quote).join(", ");
    losses.push(
      `it had ${before.headings.length} headings and has ${after.headings.length}${lost && `; gone: ${lost}`}`,
    );
  } else if (before.headings.join("\n") !== after.headings.join("\n")) warnings.push("heading text or order changed");
  if (JSON.stringify(before.blocks) !== JSON.stringify(after.blocks)) {
    const lost = lacking(before.blocks, after.blocks).map(
      (block) => `the code block ${quote(block)} was lost or changed`,
    );
    losses.push(...(lost.length > 0 ? lost : ["its code blocks differ in number or order"]));
  }
  losses.push(
    ...lacking(unique(before.urls), after.urls).map((url) => `the URL ${url} was lost`),
    ...lacking(before.spans, after.spans).map((code) => `the inline code ${quote(code)} was lost`),
  );
  return { losses, warnings };
}

function partsOf(text: string): Record<"headings" | "blocks" | "urls" | "spans", string[]> {
  const { headings, fences, prose } = parseMarkdown(text, "document", { allowUnclosed: true });
  const paragraphs = prose.join("\n").split(/\n\s*\n/);
  return {
    headings: headings.map(({ title }) => title),
    blocks: fences.map(({ content }) => content),
    urls: text.match(/https?:\/\/[^\s<>()[\]"'`]*[^\s<>()[\]"'`.,;:!?*]/g) ?? [],
    spans: paragraphs.flatMap(codeSpans).map(({ code }) => code),
  };
}

/** The items that occur less often in `after`, each once. */
function lacking(before: readonly string[], after: readonly string[]): string[] {
  return unique(missingFrom(after, before));
}
