import { inlineCode, tableCell } from "../../base/markdown/write.ts";
import { oneLine, plural, truncate } from "../../base/text.ts";
import type { Proof } from "../../generated/receipt.ts";

export const PROOF_HEADER = ["Proof", "The test failed", "On this assertion"];

// The sections of a summary together stay within the 65,536 characters of a GitHub comment.
const SECTION_CHARACTERS = 10_000;
const CELL_CHARACTERS = 300;
/** GitHub makes a link of such a word, or notifies someone, unless it stands in code. */
const LIVE_WORD = /[@#]\w|GH-\d|:\/\/|www\./i;

/** A heading and a table, as blocks. There are none for no rows. */
export function section(title: string, header: string[], rows: string[][], room = SECTION_CHARACTERS): string[] {
  if (rows.length === 0) return [];
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  const shown = takeFitting(rows.map(line), room);
  return [
    `### ${title} (${rows.length})`,
    [line(header), line(header.map(() => "---")), ...shown].join("\n"),
    ...leftOut(rows.length - shown.length, "row"),
  ];
}

/** The first texts, as many as fit in `room` characters. */
export function takeFitting(texts: readonly string[], room: number): string[] {
  let used = 0;
  return texts.filter(({ length }) => {
    used += length + 1;
    return used <= room;
  });
}

export function leftOut(count: number, noun: string): string[] {
  return count > 0 ? [`${plural(count, `more ${noun}`)} left out; \`--json\` gives them all.`] : [];
}

/** A pull request is read by people who did not write its text, so no link, mention or emphasis may take effect. */
export function text(words: string | undefined): string {
  const plain = (word: string): string => tableCell(word.replace(/[\\[\]`*_~&$]/g, "\\$&"));
  return truncate(oneLine(words ?? ""), CELL_CHARACTERS)
    .split(" ")
    .map((word) => (LIVE_WORD.test(word) ? code(word) : plain(word)))
    .join(" ");
}

export function code(words: string | undefined): string {
  return words ? inlineCode(truncate(words, CELL_CHARACTERS)).replace(/\\*\|/g, "\\|") : "";
}

/** Several lines in one cell. */
export function lines(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("<br>");
}

/** Two long texts start shortly before their first difference, so that cutting them cannot hide it. */
export function contrasted(before = "", now = ""): string[] {
  let shared = 0;
  while (shared < before.length && before[shared] === now[shared]) shared++;
  return [before, now].map((whole) => (shared > CELL_CHARACTERS / 2 ? `…${whole.slice(shared - 40)}` : whole));
}

/** The grade, the edit, and the assertion that caught it. Any other grade gives its reason. */
export function proofCells(proof: Proof | undefined): string[] {
  if (!proof) return ["not graded", "", ""];
  const { grade, summary, test, edit, failure } = proof;
  if (!edit || !failure) return [lines(`**${grade}**`, text(summary)), "", ""];
  return [
    grade,
    lines(text(edit.description), code(edit.location)),
    lines(code(failure.message), code(failure.location ?? test)),
  ];
}
