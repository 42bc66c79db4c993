import { AsyncLocalStorage } from "node:async_hooks";
import fs from "node:fs";
import path from "node:path";
import { bestEffort } from "../../base/errors.ts";
import { ifPresent, listFolder } from "../../base/files.ts";
import { makeTempFolder } from "../../base/temp.ts";
import { alternatesEnvironment, Git } from "./git.ts";
import type { Repository } from "./repository.ts";

const KEEP_TREES_MS = 14 * 24 * 3_600_000;

const liveFolders = new Set<string>();
const scopes = new AsyncLocalStorage<string[]>();
// A program that uses the library lives on, so its folders go once no snapshot that reads them can be reached.
const unreachable = new FinalizationRegistry(removeFolder);
process.on("exit", () => liveFolders.forEach(removeFolder));

/** Removes the contents of the snapshots that `work` takes as soon as it ends. For the daemon and the MCP server. */
export async function withSnapshots<T>(work: () => Promise<T>): Promise<T> {
  const folders: string[] = [];
  try {
    return await scopes.run(folders, work);
  } finally {
    folders.forEach(removeFolder);
  }
}

function removeFolder(folder: string): void {
  liveFolders.delete(folder);
  bestEffort(() => fs.rmSync(folder, { recursive: true, force: true }));
}

/**
 * Where snapshots of uncommitted work are written, so that the user's own objects never change. The files' contents
 * may be secret or large, so they last only as long as the command. Trees and commits hold only names and hashes,
 * and stay in the git folder so that a later command can tell which files have changed since a snapshot.
 */
export class SnapshotStore {
  /** A temporary object folder. */
  readonly contents: string;
  /** The same folder as `contents` where the git folder is read-only, as in an agent's sandbox. */
  readonly trees: string;
  /** Reads the repository and both folders, and writes to `contents`. */
  readonly git: Git;

  /** A submodule's store is given the `contents` of its parent's. */
  constructor({ root, gitDir, commonDir }: Repository, contents?: string) {
    this.contents = contents ?? makeTempFolder("snapshot");
    const kept = treesFolder(gitDir);
    this.trees = canWrite(kept) ? kept : this.contents;
    const readable = [this.contents, kept, path.join(commonDir, "objects")].filter((folder) => fs.existsSync(folder));
    this.git = new Git(root, {
      GIT_DIR: gitDir,
      GIT_WORK_TREE: root,
      GIT_OBJECT_DIRECTORY: this.contents,
      ...alternatesEnvironment(readable),
    });
    if (contents !== undefined) return;
    liveFolders.add(this.contents);
    scopes.getStore()?.push(this.contents);
    unreachable.register(this.git, this.contents);
  }
}

export function treesFolder(gitDir: string): string {
  return path.join(gitDir, "verdict/trees");
}

/** Drops the trees that have not been used for two weeks. git renews an object's time on each use. */
export function pruneTrees({ gitDir, stateDir }: Repository): void {
  // Release 0.2.0 kept the contents of uncommitted files here.
  fs.rmSync(path.join(stateDir, "objects"), { recursive: true, force: true });
  const folder = treesFolder(gitDir);
  const marker = path.join(folder, "pruned");
  const isOld = (file: string): boolean =>
    Date.now() - (ifPresent(() => fs.statSync(file).mtimeMs) ?? 0) > KEEP_TREES_MS;
  if (!fs.existsSync(folder) || !isOld(marker)) return;
  for (const { name } of listFolder(folder)) {
    const files = listFolder(path.join(folder, name)).map((file) => path.join(folder, name, file.name));
    for (const file of files.filter(isOld)) fs.rmSync(file, { force: true, recursive: true });
  }
  fs.writeFileSync(marker, "");
}

function canWrite(folder: string): boolean {
  try {
    fs.mkdirSync(folder, { recursive: true });
    // Some sandboxes allow what `access` asks about, and still deny the write.
    fs.rmdirSync(fs.mkdtempSync(path.join(folder, "probe-")));
    return true;
  } catch {
    return false;
  }
}
