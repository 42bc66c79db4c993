import path from "node:path";
import { unique } from "../../base/collections.ts";
import type { Snapshot } from "./snapshot.ts";

const DIFF = ["diff-tree", "-r", "-p", "-M", "-U0", "-w", "--no-ext-diff", "--no-textconv", "--no-prefix"];
const FILE_OR_HUNK = /^--- .*\n\+\+\+ (.*?)\t?$|^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm;

/** The numbers of the lines that the work added or rewrote, by file. A moved file has only those that changed. */
export async function changedLines(
  base: Snapshot,
  head: Snapshot,
  files: readonly string[],
): Promise<Map<string, number[]>> {
  const lines = new Map<string, number[]>();
  if (files.length === 0) return lines;
  // A rename is only seen when both of its names are compared, so files are chosen by their extension.
  const globs = unique(files.map((file) => `:(top)*${path.extname(file)}`));
  const diff = await head.git.text(["-c", "core.quotePath=false", ...DIFF, base.commit, head.commit, "--", ...globs]);
  let numbers: number[] = [];
  for (const [, file, start, count = "1"] of diff.matchAll(FILE_OR_HUNK)) {
    if (file === undefined) {
      for (let line = 0; line < Number(count); line++) numbers.push(Number(start) + line);
      continue;
    }
    numbers = [];
    if (files.includes(file)) lines.set(file, numbers);
  }
  return lines;
}
