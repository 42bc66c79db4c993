import fs from "node:fs";
import path from "node:path";
import { mapLimited } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { ifPresent } from "../../base/files.ts";
import { GATES } from "../../gates/list.ts";
import { isLedgerFile } from "../../ledger/paths.ts";
import { Git } from "../../repo/git/git.ts";
import { findEventLog, SETTINGS_FILE } from "../../repo/settings.ts";

/** Tells quickly whether a working tree was touched. It reads no file's content, and needs no valid settings. */
export interface Fingerprint {
  /** HEAD, and everything uncommitted but records. */
  source: string;
  /** Uncommitted receipts, views and events, which a run itself writes. */
  records: string;
}

export interface TreeState extends Fingerprint {
  head: string;
  /** The files behind `source`. */
  uncommitted: string[];
  /** Nothing is uncommitted, not even a record. */
  isClean: boolean;
}

const STATUS = ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none"];

export async function readTreeState(root: string): Promise<TreeState> {
  const git = new Git(root);
  const [head = "", status, index, eventLog] = await Promise.all([
    git.resolveCommit("HEAD"),
    git.records(STATUS),
    git.records(["ls-files", "-z", "-v"]),
    findEventLog(root),
  ]);
  // `git status` passes over assume-unchanged and skip-worktree files. A path that ends in a slash is another repository.
  const unwatched = index.filter((record) => /^[a-zS]/.test(record)).map((record) => record.slice(2));
  const dirty = status.map((record) => record.slice(3)).filter((file) => !file.endsWith("/"));
  const files = [...new Set([...dirty, ...unwatched])].sort();

  const isRecord = (file: string): boolean =>
    file === eventLog || isLedgerFile(file) || GATES.some((entry) => entry.isBookkeeping?.(file, {}));
  const uncommitted = files.filter((file) => !isRecord(file));
  return {
    head,
    uncommitted,
    isClean: files.length === 0,
    // The settings count even where git ignores them.
    source: sha256(head + (await stampFiles(root, [SETTINGS_FILE, ...uncommitted]))),
    records: sha256(await stampFiles(root, files.filter(isRecord))),
  };
}

async function stampFiles(root: string, files: readonly string[]): Promise<string> {
  const stamps = await mapLimited(files, 1, async (file) => `${file}\0${await stampFile(path.join(root, file))}\0`);
  return stamps.join("");
}

/** The change time moves with every write, and no program can set it back. */
async function stampFile(file: string): Promise<string> {
  const stats = ifPresent(() => fs.lstatSync(file, { bigint: true }));
  if (!stats) return "absent";
  const isSubmodule = stats.isDirectory() && fs.existsSync(path.join(file, ".git"));
  return isSubmodule ? (await readTreeState(file)).source : `${stats.ino} ${stats.size} ${stats.ctimeNs}`;
}

/** Of a file's content; empty when it is absent. */
export function digestFile(root: string, file: string): string {
  const isFile = ifPresent(() => fs.statSync(path.join(root, file)))?.isFile();
  return isFile ? sha256(fs.readFileSync(path.join(root, file))) : "";
}
