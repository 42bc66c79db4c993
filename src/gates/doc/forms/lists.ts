import type { ListItem, Span } from "../../../markdown/document.ts";
import { flattenItems } from "../../../markdown/query.ts";
import { type Reading, STEP, withoutEmphasis } from "./item.ts";
import { labelOf } from "./label.ts";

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

/** Reads each item as a criterion. Nested boxes are criteria of their own; other nested items belong to their parent. */
export function readList(reading: Reading, items: readonly ListItem[], parent?: string): void {
  for (const run of joinSteps(items.filter((item) => reading.isFree(item)))) {
    const [first, last] = [run[0], run.at(-1)];
    if (!first || !last) continue;
    const under = parent ?? reading.topicOf(first.line);
    if (run.length > 1) {
      const text = run.map((step) => itemText(reading, step)).join("\n");
      reading.add({ line: first.line, end: last.end, text, title: text, under, isScenario: true });
    } else readItem(reading, first, under, parent);
  }
}

function readItem(reading: Reading, item: ListItem, under: string, parent: string | undefined): void {
  const title = item.text.replace(/^\[[~-]\] /, "");
  const boxes = boxesIn(item.children);
  const text = itemText(reading, item, boxes);
  readList(reading, boxes, `${under}: ${title}`);
  const isCaption = boxes.length > 0 && !hasBox(item) && text === title && /^\*\*[^*]+\*\*$|:\**$/.test(title);
  if (isCaption) return;
  reading.add({
    ...{ line: item.line, end: item.end, text, title, under },
    label: labelOf(title),
    setting: parent && `It is listed under "${parent.replace(/^: /, "")}".`,
    isScenario: STEP.test(title) || /\b(?:given|when|if|unless)\b/i.test(parent ?? ""),
  });
}

/** The outermost items that have a box. */
export function boxesIn(items: readonly ListItem[]): ListItem[] {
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
