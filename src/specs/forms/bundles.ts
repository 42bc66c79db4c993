import { type Item, type Reading, STEP, withoutEmphasis } from "./item.ts";
import { withoutLabel } from "./label.ts";

// One test would pass all that is read as one criterion, so a block that holds several is split, or else reported.

const BULLET = /^(\s*)(?:[-*+]|\d+[.)]|[a-z]\)) /;

/** Splits a run of untitled scenarios. What has a number or a title is its author's unit, and stays whole. */
export function splitScenarios(item: Item): Item[] {
  if (item.label || (item.words !== undefined && item.words !== item.text) || !STEP.test(item.text)) return [item];
  const lines = item.text.split("\n");
  const opensWithWhen = STEP.exec(item.text)?.[1]?.toLowerCase() === "when";
  const starts = findRestarts(lines).filter(
    (index) => opensWithWhen || /^\W*given/i.test(lines[index] ?? "") || lines[index - 1]?.trim() === "",
  );
  if (starts.length === 0) return [item];
  return [0, ...starts].map((start, index) => {
    const end = starts[index] ?? lines.length;
    const text = lines.slice(start, end).join("\n").trim();
    const span = { line: item.line + start, end: item.line + end - 1 };
    return { ...item, ...span, text, title: text, words: undefined, formerly: undefined, isScenario: true };
  });
}

/** Whether an item has several scenarios, or is only a title over a list of statements. */
export function holdsSeveral({ document }: Reading, { text, words = text, line }: Item): boolean {
  const lines = words.replace(/```.*?```/gs, (fence) => (/^[ \t]*Then /m.test(fence) ? fence : "")).split("\n");
  if (findRestarts(lines).length > 0) return true;
  if (lines.some((each) => /^\W*(?:given|when|then)\b/i.test(each))) return false;
  const indents = lines.flatMap((each) => BULLET.exec(each)?.[1]?.length ?? []);
  const statements = lines.filter((each) => BULLET.exec(each)?.[1]?.length === Math.min(...indents));
  if (statements.some((each) => /^\W*(?:success|acceptance)\W*:/i.test(each))) return false;
  const first = lines[0] ?? "";
  const isTitle =
    document.prose[line - 1]?.startsWith("#") ||
    /^\*\*[^*]+\*\*:?$|^[^.]{0,40}\*\*:?$/.test(first) ||
    withoutLabel(first) === "";
  return statements.filter((each) => isTitle || /\b(?:SHALL|MUST)\b/.test(each)).length > 1;
}

/** The lines at which a Given or a When follows an outcome. */
function findRestarts(lines: readonly string[]): number[] {
  let hasOutcome = false;
  return lines.flatMap((line, index) => {
    const words = withoutEmphasis(line.replace(BULLET, ""));
    // In lower case, the word is most likely in the middle of a wrapped sentence.
    const isRestart =
      hasOutcome &&
      /^(?:Given|GIVEN|When|WHEN)\b/.test(words) &&
      /\b(?:then|shall)\b/i.test(lines.slice(index).join(" "));
    hasOutcome = (hasOutcome && !isRestart) || /\b(?:then|shall)\b/i.test(words);
    return isRestart ? index : [];
  });
}
