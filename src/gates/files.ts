import { groupBy } from "../base/collections.ts";
import { unlessRefused } from "../base/errors.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";

/** Files that do their job by existing. */
const MARKER_FILE = /(?:keep|__init__\.py|py\.typed)$/;

/** Whether a file is there and holds nothing but white space. */
export async function isBlankFile(snapshot: Snapshot, file: string): Promise<boolean> {
  const text = MARKER_FILE.test(file) ? undefined : await unlessRefused(() => snapshot.read(file));
  return text?.trim() === "";
}

const PATH = /`[^`]*`|[\w@./*{}[\]-]*(?:\/[\w@.*{}[\]-]*|\w\.[a-z]\w*)/gi;
const LEAVE_ALONE =
  /\b(?:do|don't|not?|never|any\w*|the|to|of|in|under|inside|at|all|itself|files?|folder|is|are|stays?|remains?|(?:un)?(?:chang|modif|edit|touch|rewrit|refactor|updat|alter)\w*)\b/gi;

/**
 * Whether a line that rules something out forbids any change to a file: "Changes to store.js" does, and "Cron wiring
 * for store.js" does not. `namesFile` tells whether some words name that file.
 */
export function forbidsChanges(rule: string, namesFile: (words: string) => boolean): boolean {
  if (/\b(?:except|other than|beyond|apart from|unless|only)\b/i.test(rule)) return false;
  const items = rule
    .replace(/\*\*(?![/*])(.+?)\*\*/g, "$1")
    .replace(/(?:\s+[—–-]+\s|\(|:\s).*/s, "")
    .split(/,|\s(?:and|or)\s/);
  const isBare = (item = ""): boolean => !/\w/.test(item.replace(PATH, "").replace(LEAVE_ALONE, ""));
  // In "Cron wiring for a.js and b.js", the second name is no item of its own.
  return isBare(items[0]) && items.some((item) => isBare(item) && namesFile(item));
}

/** The words of a text that look like paths. */
export function pathsNamedIn(text: string): string[] {
  const names = (text.match(PATH) ?? []).map((name) => name.replace(/^`?(?:\.\/)?|(?::\d.*)?`?$/g, ""));
  return names.filter((name) => /\w/.test(name) && /[./]/.test(name));
}

/** The items that `others` lacks, counting repeats. */
export function missingFrom(
  others: readonly string[],
  items: readonly string[],
  keyOf = (item: string): string => item,
): string[] {
  const unmatched = groupBy(others, keyOf);
  return items.filter((item) => unmatched.get(keyOf(item))?.pop() === undefined);
}
