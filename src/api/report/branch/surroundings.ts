import { type Comparison, readOrEmpty } from "../../../repo/comparison.ts";
import type { Pin } from "../../../repo/git/pin.ts";
import { TestSources } from "../../../specs/bindings/sources.ts";

/** The start of a group, a line comment, or only closing brackets. */
const HARMLESS_LINE = /^(?:(?:test\.)?describe\(|\/\/|#(?![[!])|[)}\];,]*$)/;

/** Whether a test file is the same outside its tests. Even one new line there can mock or skip. */
export async function keepsSurroundings({ base, head }: Comparison, file: string): Promise<boolean> {
  return (await codeOutsideTests(base, file)) === (await codeOutsideTests(head, file));
}

async function codeOutsideTests(pin: Pin, file: string): Promise<string> {
  const [parsed] = await TestSources.open(pin).parse([file]);
  const text = await readOrEmpty(pin, file);
  let [outside, offset] = ["", 0];
  for (const { start, end } of parsed?.declarations.filter(({ isGroup }) => !isGroup) ?? []) {
    outside += text.slice(offset, Math.max(offset, start));
    offset = Math.max(offset, end);
  }
  const lines = (outside + text.slice(offset)).split("\n").map((line) => line.trim());
  return lines.filter((line) => !HARMLESS_LINE.test(line)).join("\n");
}
