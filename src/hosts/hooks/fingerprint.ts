import fs from "node:fs";
import path from "node:path";
import { sha256 } from "../../base/digest.ts";
import { ifPresent } from "../../base/files.ts";
import { GATES } from "../../gates/list.ts";
import { isLedgerFile } from "../../ledger/paths.ts";
import { Git } from "../../repo/git/git.ts";
import { listUncommitted } from "../../repo/git/uncommitted.ts";
import { findEventLog, SETTINGS_FILE } from "../../repo/settings.ts";

/** Tells quickly whether a working tree was touched. It reads no file's content, and needs no valid settings. */
export interface Fingerprint {
  /** HEAD, the branches that are not checked out, and everything uncommitted but records. */
  source: string;
  /** Uncommitted receipts, views and events, which a run itself writes. */
  records: string;
}

export interface TreeState extends Fingerprint {
  head: string;
  /** The tip of each local branch that no worktree has checked out. */
  idleBranches: Record<string, string>;
  /** The files behind `source`. */
  uncommitted: string[];
  /** Nothing is uncommitted, not even a record. */
  isClean: boolean;
}

export async function readTreeState(root: string): Promise<TreeState> {
  const git = new Git(root);
  const [head = "", { paths: files }, branches, eventLog] = await Promise.all([
    git.resolveCommit("HEAD"),
    listUncommitted(git),
    git.text(["for-each-ref", "--format=%(refname:lstrip=2) %(objectname) %(worktreepath)", "refs/heads"]),
    findEventLog(root),
  ]);
  const idle = branches.split("\n").filter((row) => row.endsWith(" "));

  const isRecord = (file: string): boolean =>
    file === eventLog || isLedgerFile(file) || GATES.some((entry) => entry.isBookkeeping?.(file, {}));
  const uncommitted = files.filter((file) => !isRecord(file));
  return {
    head,
    idleBranches: Object.fromEntries(idle.map((row) => row.split(" ", 2))),
    uncommitted,
    isClean: files.length === 0,
    // The settings count even where git ignores them.
    source: sha256(head + idle.join() + (await stampFiles(root, [SETTINGS_FILE, ...uncommitted]))),
    records: sha256(await stampFiles(root, files.filter(isRecord))),
  };
}

async function stampFiles(root: string, files: readonly string[]): Promise<string> {
  let stamps = "";
  for (const file of files) stamps += `${file}\0${await stampFile(path.join(root, file))}\0`;
  return stamps;
}

export function listTips({ head, idleBranches }: TreeState): string[] {
  return [head, ...Object.values(idleBranches)].filter(Boolean);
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
