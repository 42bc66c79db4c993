const WINDOW = 100;
const END_OF_FILE = "\uffff";

/**
 * GitHub's `primaryLocationLineHash`, by which an alert follows its line: a hash of the next 100 characters that are
 * not blank, and how many lines so far began the same way. Its upload step warns of any other value.
 * `text` has LF line ends.
 */
export function lineHash(text: string, line: number): string {
  const dense = text.replace(/[ \t]/g, "") + END_OF_FILE;
  const starts = [0];
  while (starts.length < line) starts.push(dense.indexOf("\n", starts.at(-1)) + 1);
  const windows = starts.map((start) => dense.slice(start, start + WINDOW));
  const own = windows.at(-1) ?? "";
  let hash = 0n;
  for (let index = 0; index < WINDOW; index++) {
    hash = BigInt.asUintN(64, hash * 37n + BigInt(own.charCodeAt(index) || 0));
  }
  return `${hash.toString(16)}:${windows.filter((window) => window === own).length}`;
}
