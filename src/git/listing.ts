import type { Cache } from "../base/cache.ts";
import type { Git } from "./git.ts";

export interface TreeEntry {
  mode: string;
  id: string;
}

/** The mode of an entry that is another repository's commit. */
export const SUBMODULE = "160000";

export type Listing = Map<string, TreeEntry>;

/** How to list a commit without the ledger and its views, which grow without end. */
export interface ListingRules {
  /** True for a path to leave out. */
  isRecord(path: string): boolean;
  cache: Cache;
  /** Changes whenever `isRecord` may answer differently. */
  key: string;
}

const CACHE_NAME = "listing";
const ABSENT = "000000";

/** The files of a commit, or those below one folder of it. */
export async function listTree(git: Git, commit: string, folder?: string): Promise<Listing> {
  const only = folder === undefined ? [] : ["--", `${folder}/`];
  const files: Listing = new Map();
  const list = ["ls-tree", "-r", "-z", "--full-tree", commit, ...only];
  for (const record of await git.records(list, { env: { GIT_LITERAL_PATHSPECS: "1" } })) {
    const tab = record.indexOf("\t");
    files.set(record.slice(tab + 1), { mode: record.slice(0, 6), id: record.slice(record.indexOf(" ", 7) + 1, tab) });
  }
  return files;
}

/** The same without records, from the last commit that was listed and git's account of what differs from it. */
export async function listWithoutRecords(
  git: Git,
  commit: string,
  rules: ListingRules,
  keep: boolean,
): Promise<Listing> {
  const cached = rules.cache.get<{ commit: string; entries: string[] }>(CACHE_NAME, rules.key);
  const known = cached && decode(cached.entries);
  if (known && cached.commit === commit) return known;
  const files = (known && (await update(git, known, cached.commit, commit))) ?? (await listTree(git, commit));
  for (const file of files.keys()) if (rules.isRecord(file)) files.delete(file);
  if (keep) {
    const entries = [...files].map(([file, { mode, id }]) => `${mode}${id} ${file}`);
    rules.cache.set(CACHE_NAME, rules.key, { commit, entries });
  }
  return files;
}

function decode(entries: readonly string[]): Listing {
  const files: Listing = new Map();
  for (const entry of entries) {
    const space = entry.indexOf(" ");
    files.set(entry.slice(space + 1), { mode: entry.slice(0, 6), id: entry.slice(6, space) });
  }
  return files;
}

/** Undefined when the earlier commit no longer exists. */
async function update(git: Git, files: Listing, from: string, to: string): Promise<Listing | undefined> {
  const output = await git.attempt([
    "diff-tree",
    "-r",
    "-z",
    "--no-renames",
    "--no-abbrev",
    "--ignore-submodules=none",
    from,
    to,
  ]);
  const records = output?.split("\0") ?? [];
  for (let index = 1; index < records.length; index += 2) {
    const [, mode = ABSENT, , id = ""] = records[index - 1]?.split(" ") ?? [];
    const file = records[index] ?? "";
    if (mode === ABSENT) files.delete(file);
    else files.set(file, { mode, id });
  }
  return output === undefined ? undefined : files;
}
