import type { ListItem, Span } from "../../base/markdown/document.ts";
import { flattenItems } from "../../base/markdown/query.ts";
import { type Reading, STEP, withoutEmphasis } from "./item.ts";
import { isRequirementLabel, labelOf, seriesOf } from "./label.ts";

/** A list item without its marker or its box, with what is nested in it but for `except`. */
export function itemText(reading: Reading, item: ListItem, except: readonly Span[] = []): string {
  const written = reading.document.lines[item.line - 1] ?? "";
  const indent = /^[\s>]*(?:[-*+]|\d+[.)]) ?/.exec(written)?.[0].length ?? 0;
  return reading
    .textOf(item, except)
    .replace(/^[\s>]*(?:[-*+]|\d+[.)])\s*(?:\[[ xX]\] )?/, "")
    .replace(new RegExp(`\\n {1,${Math.max(1, indent)}}`, "g"), "\n");
}

/** `[-]` and `[~]` are how people mark a box as under way. */
export function hasBox({ checked, text }: ListItem): boolean {
  return checked !== undefined || /^\[[~-]\] /.test(text);
}

/** Reads each item as a criterion. Nested boxes and numbers are criteria too; other nested items belong to their parent. */
export function readList(reading: Reading, items: readonly ListItem[], parents: readonly string[] = []): void {
  for (const run of joinSteps(items.filter((item) => reading.isFree(item)))) {
    const [first, last] = [run[0], run.at(-1)];
    if (!first || !last) continue;
    const numbered = run.flatMap(numberedChildren);
    const text = run.map((step) => itemText(reading, step, [...boxesIn(step.children), ...numbered])).join("\n");
    const title = run.length > 1 ? text : first.text.replace(/^\[[~-]\] /, "");
    const before = reading.items.length;
    for (const step of run) readBoxes(reading, step.children, [...parents, title]);
    readList(reading, numbered, [...parents, title]);
    const isCaption = !hasBox(first) && text === title && /^\*\*[^*]+\*\*$|:\**$/.test(title);
    if (isCaption && !(numbered.length > 0 && labelOf(title)) && reading.items.length > before) continue;
    const label = labelOf(title);
    reading.add({
      line: first.line,
      end: last.end,
      text,
      title,
      under: [...reading.topicOf(first.line), ...parents],
      // An item that only cites a requirement's number must not compete for it.
      label: label && isRequirementLabel(label) ? undefined : label,
      setting: parents.length > 0 ? `It is listed under "${parents.join('", "')}".` : undefined,
      isScenario: STEP.test(title) || /\b(?:given|when|if|unless)\b/i.test(parents.join(" ")),
    });
  }
}

/** An item that states its own check: BMAD's capability with `success:`, or GSD's requirement with `Acceptance:`. */
export function readCheckedItems(reading: Reading): void {
  const statesCheck = ({ text }: ListItem): boolean => /^(?:success|acceptance) ?: ?\S/i.test(withoutEmphasis(text));
  const isListed = ({ line }: Span): boolean =>
    /capabilit|requirement/i.test(
      reading
        .headingsOver(line)
        .map(({ level, title }) => (level > 1 ? title : ""))
        .join(),
    );
  readList(
    reading,
    reading.document.items.filter((item) => item.children.some(statesCheck) && isListed(item)),
  );
}

/** Reads the items that have a box, at any depth. */
export function readBoxes(reading: Reading, items: readonly ListItem[], parents: readonly string[] = []): void {
  readList(reading, items.filter(hasBox), parents);
  for (const item of items) {
    if (!hasBox(item) && reading.isFree(item)) readBoxes(reading, item.children, [...parents, item.text]);
  }
}

/** `AC-2` is no part of `AC-1` because it was indented. */
function numberedChildren(item: ListItem): ListItem[] {
  const series = ["AC", seriesOf(labelOf(item.text) ?? "AC")];
  return item.children.filter(({ text }) => series.includes(seriesOf(labelOf(text) ?? "")));
}

/** The outermost items that have a box. */
function boxesIn(items: readonly ListItem[]): ListItem[] {
  return items.flatMap((item) => (hasBox(item) ? [item] : boxesIn(item.children)));
}

/** Given, When and Then as separate items are one scenario. */
function joinSteps(items: readonly ListItem[]): ListItem[][] {
  const letters = items.map((item) => {
    const step = STEP.exec(item.text)?.[1]?.toLowerCase() ?? "";
    const isWhole =
      step !== "then" && flattenItems([item]).some(({ text }) => /\b(?:then|shall)\b/i.test(withoutEmphasis(text)));
    return step === "but" || step === "and" ? "a" : isWhole || step === "" ? "-" : step[0];
  });
  return [...letters.join("").matchAll(/(?:ga*(?:wa*)?|wa*)t[ta]*|./g)].map(({ 0: run, index }) =>
    items.slice(index, index + run.length),
  );
}
