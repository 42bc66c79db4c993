import type { Cache } from "../../base/cache.ts";
import { sha256 } from "../../base/digest.ts";
import type { Git } from "./git.ts";

export interface TreeEntry {
  mode: string;
  id: string;
}

/** The mode of an entry that is another repository's commit. */
export const SUBMODULE = "160000";
/** The mode of a symbolic link. */
export const SYMLINK = "120000";

export type Listing = Map<string, TreeEntry>;

/** How to list a commit without its records, such as the ledger and its views, which grow without end. */
export interface ListingRules {
  /** True for a path to leave out. */
  isRecord(path: string): boolean;
  /** Without one, each commit is listed whole. */
  cache?: Cache;
  /** The entry in the cache. */
  name: string;
  /** Changes whenever `isRecord` may answer differently. */
  key: string;
}

export interface PartListing {
  files: Listing;
  /** The first two levels of every path that was left out. It may also name folders that no longer hold one. */
  recordFolders: string[];
}

/** The commit to list. */
interface Listed {
  git: Git;
  commit: string;
  /** `diffTrees` to this commit, which several listings can share. */
  diffFrom(earlier: string): Promise<string | undefined>;
}

interface Cached {
  commit: string;
  entries: string[];
  recordFolders: string[];
}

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
  { git, commit, diffFrom }: Listed,
  { isRecord, cache, name, key }: ListingRules,
  keep: boolean,
): Promise<PartListing> {
  const cached = cache?.get<Cached>(name, key);
  if (cached?.commit === commit) return { files: decode(cached.entries), recordFolders: cached.recordFolders };
  const updated = cached && (await update(cached.entries, diffFrom(cached.commit)));
  const files = updated ?? (await listTree(git, commit));
  const folders = new Set(updated ? cached?.recordFolders : []);
  for (const file of files.keys()) {
    if (!isRecord(file)) continue;
    files.delete(file);
    folders.add(file.split("/", 2).join("/"));
  }
  const recordFolders = [...folders].sort();
  if (keep && cache) {
    const entries = Array.from(files, ([file, { mode, id }]) => `${mode}${id} ${file}`);
    cache.set(name, key, { commit, entries, recordFolders } satisfies Cached);
  }
  return { files, recordFolders };
}

/** Names the content of the files that `selects`, whatever order they were listed in. */
export function digestFiles(files: Listing, selects: (file: string) => boolean): string {
  let text = "";
  for (const file of [...files.keys()].filter(selects).sort()) {
    text += `${files.get(file)?.mode} ${files.get(file)?.id} ${file}\0`;
  }
  return sha256(text);
}

function decode(entries: readonly string[]): Listing {
  const files: Listing = new Map();
  for (const entry of entries) {
    const space = entry.indexOf(" ");
    files.set(entry.slice(space + 1), { mode: entry.slice(0, 6), id: entry.slice(6, space) });
  }
  return files;
}

/** git's account of what differs between two commits; undefined when the earlier one no longer exists. */
export function diffTrees(git: Git, from: string, to: string): Promise<string | undefined> {
  return git.attempt(["diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none", from, to]);
}

async function update(entries: readonly string[], diff: Promise<string | undefined>): Promise<Listing | undefined> {
  const files = decode(entries);
  const output = await diff;
  const records = output?.split("\0") ?? [];
  for (let index = 1; index < records.length; index += 2) {
    const [, mode = ABSENT, , id = ""] = records[index - 1]?.split(" ") ?? [];
    const file = records[index] ?? "";
    if (mode === ABSENT) files.delete(file);
    else files.set(file, { mode, id });
  }
  return output === undefined ? undefined : files;
}
