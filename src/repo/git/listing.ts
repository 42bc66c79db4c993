import { createHash } from "node:crypto";
import type { Cache } from "../../base/cache.ts";
import { isLedgerFile } from "../../ledger/paths.ts";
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
  isLeftOut(path: string): boolean;
  /** Without one, each commit is listed whole. */
  cache?: Cache;
  /** The entry in the cache. */
  name: string;
  /** Changes whenever `isLeftOut` may answer differently. */
  key: string;
}

export interface PartListing {
  files: Listing;
  /** The first two levels of the path of each receipt or piece of evidence. It may also name folders that no longer hold one. */
  ledgerFolders: string[];
}

/** The commit to list. */
interface Listed {
  git: Git;
  commit: string;
  /** For uncommitted work, the commit that it is on. */
  revision: string;
  /** What `DIFF_TREES` prints for an earlier commit and this one. Undefined when that no longer exists. */
  diffFrom(earlier: string): Promise<string | undefined>;
}

type CommitListing = PartListing & { commit: string };

interface Cached {
  commit: string;
  entries: string[];
  ledgerFolders: string[];
}

/** For each path that differs between two commits, this prints its modes, ids and status, and then the path. */
export const DIFF_TREES = ["diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none"];
const PLAIN_FILE = "100644";
const ABSENT = "000000";
/** One text for a whole large repository would take many megabytes. */
const HASHED_AT_ONCE = 16_384;

/** The base and the work both start from this listing, and so share all entries that did not change. */
const lastListed = new WeakMap<ListingRules, CommitListing>();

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
  { git, commit, revision, diffFrom }: Listed,
  rules: ListingRules,
): Promise<PartListing> {
  const listWhole = async (at: string): Promise<PartListing> => update(undefined, await listTree(git, at), rules);
  // Uncommitted work is gone after the command, so the commit that it is on is the one to keep.
  const last = lastListed.get(rules) ?? readCached(rules) ?? keep(await listWhole(revision), revision, rules);
  lastListed.set(rules, last);
  if (last.commit === commit) return last;
  const diff = await diffFrom(last.commit);
  const listing = diff === undefined ? await listWhole(commit) : update(last, readDiff(diff), rules);
  return commit === revision ? keep(listing, commit, rules) : listing;
}

function update(earlier: PartListing | undefined, changes: Listing, { isLeftOut }: ListingRules): PartListing {
  const [files, folders] = [new Map(earlier?.files), new Set(earlier?.ledgerFolders)];
  for (const [file, entry] of changes) {
    if (entry.mode === ABSENT) files.delete(file);
    else if (!isLeftOut(file)) files.set(file, entry);
    else if (isLedgerFile(file)) folders.add(file.split("/", 2).join("/"));
  }
  return { files, ledgerFolders: [...folders].sort() };
}

function keep(
  { files, ledgerFolders }: PartListing,
  commit: string,
  { cache, name, key }: ListingRules,
): CommitListing {
  const entries = cache && Array.from(files, ([file, { mode, id }]) => `${mode}${id} ${file}`);
  if (entries) cache.set(name, key, { commit, entries, ledgerFolders } satisfies Cached);
  return { commit, files, ledgerFolders };
}

function readCached({ cache, name, key }: ListingRules): CommitListing | undefined {
  const cached = cache?.get<Cached>(name, key);
  return cached && { commit: cached.commit, files: decode(cached.entries), ledgerFolders: cached.ledgerFolders };
}

/** Names the content of the files that `selects`, whatever order they were listed in. */
export function digestFiles(files: Listing, selects: (file: string) => boolean): string {
  const hash = createHash("sha256");
  let text = "";
  for (const file of [...files.keys()].filter(selects).sort()) {
    const { mode, id } = files.get(file) as TreeEntry;
    text += `${mode} ${id} ${file}\0`;
    if (text.length < HASHED_AT_ONCE) continue;
    hash.update(text);
    text = "";
  }
  return hash.update(text).digest("hex");
}

function decode(entries: readonly string[]): Listing {
  const files: Listing = new Map();
  for (const entry of entries) {
    const space = entry.indexOf(" ");
    files.set(entry.slice(space + 1), {
      mode: entry.startsWith(PLAIN_FILE) ? PLAIN_FILE : entry.slice(0, 6),
      id: entry.slice(6, space),
    });
  }
  return files;
}

function readDiff(diff: string): Listing {
  const files: Listing = new Map();
  const records = diff.split("\0");
  for (let index = 1; index < records.length; index += 2) {
    const [, mode = ABSENT, , id = ""] = records[index - 1]?.split(" ") ?? [];
    files.set(records[index] ?? "", { mode, id });
  }
  return files;
}
