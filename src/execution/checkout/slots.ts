import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { sha256 } from "../../base/digest.ts";
import { bestEffort, isStorageError, Refusal } from "../../base/errors.ts";
import { isInside, listFolder } from "../../base/files.ts";
import { type Lock, tryLock } from "../../base/lock.ts";
import type { Repository } from "../../repo/git/repository.ts";
import { lstat, realPath, remove } from "./folders.ts";
import { workingTrees } from "./repoint.ts";

/** A folder in the cache that holds one checkout, locked while it is open. */
export interface Slot {
  folder: string;
  /** Unlocks it, then drops the least recently used checkouts beyond the limit. */
  release(): Promise<void>;
}

/** The file in a slot that describes its checkout. */
export const STATE = "state";
const DEFAULT_KEEP = 5;
const SLOT_NAME = /-[0-9a-f]{12}-\d+$/;

/** Locks this worktree's first free slot. */
export async function takeSlot(repository: Repository, keep = DEFAULT_KEEP): Promise<Slot> {
  const cache = checkoutsFolder(repository);
  const label = path.basename(repository.root).replace(/\W+/g, "_").slice(0, 24);
  for (let number = 1; ; number++) {
    const folder = path.join(cache, `${label}-${sha256(repository.root).slice(0, 12)}-${number}`);
    const lock = await tryLock(path.join(folder, "lock"));
    if (!lock) continue;
    const release = async (): Promise<void> => {
      await lock.release();
      await evict(cache, keep);
    };
    return { folder, release };
  }
}

/** Removes all that a slot holds but its lock. What cannot be removed now is tried again at the next rebuild. */
export function emptySlot(folder: string): void {
  // The record goes first, so that a crash never leaves one that describes half a checkout.
  fs.rmSync(path.join(folder, STATE), { force: true });
  for (const { name } of listFolder(folder)) {
    if (!name.startsWith("lock")) bestEffort(() => remove(path.join(folder, name)));
  }
}

async function evict(cache: string, keep: number): Promise<void> {
  // Locking and unlocking renew a slot's time.
  const newestFirst = listFolder(cache)
    .filter((entry) => entry.isDirectory() && SLOT_NAME.test(entry.name))
    .map(({ name }) => ({ folder: path.join(cache, name), used: lstat(path.join(cache, name))?.mtimeMs ?? 0 }))
    .sort((a, b) => b.used - a.used);
  for (const { folder } of newestFirst.slice(keep)) await dropSlot(folder);
}

/** The slots of the worktrees with these roots. */
export function listSlots(repository: Repository, roots: readonly string[]): string[] {
  const cache = checkoutsFolder(repository);
  const marks = roots.map((root) => `-${sha256(root).slice(0, 12)}-`);
  return listFolder(cache)
    .filter(({ name }) => SLOT_NAME.test(name) && marks.some((mark) => name.includes(mark)))
    .map(({ name }) => path.join(cache, name));
}

/** False if another run has the slot, or it is not ours to remove. */
export async function dropSlot(folder: string): Promise<boolean> {
  let lock: Lock | undefined;
  try {
    lock = await tryLock(path.join(folder, "lock"));
    if (!lock) return false;
    emptySlot(folder);
    await lock.release();
    fs.rmdirSync(folder);
    return true;
  } catch {
    await lock?.release();
    return false;
  }
}

/** Never inside a working tree, where imports would resolve upward into uncommitted code. */
function checkoutsFolder(repository: Repository): string {
  const { XDG_CACHE_HOME: configured = "" } = process.env;
  const usual = path.join(os.homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache");
  const preferred = path.join(path.isAbsolute(configured) ? configured : usual, "verdict");
  const fallback = path.join(realPath(os.tmpdir()), `verdict-${process.getuid?.()}`);
  for (const candidate of [preferred, fallback]) {
    const folder = path.join(realPath(candidate), "checkouts");
    if (workingTrees(repository).some((root) => isInside(root, folder))) continue;
    try {
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      fs.accessSync(folder, fs.constants.W_OK);
      // Anyone can make a folder of that name among the temporary files.
      if (candidate === preferred || lstat(candidate)?.uid === process.getuid?.()) return folder;
    } catch (error) {
      if (!isStorageError(error) && lstat(candidate)) throw error;
    }
  }
  throw new Refusal(
    "NO_CACHE_FOLDER",
    `Checkouts need a writable folder outside the repository, and neither ${preferred} nor ${fallback} is one. Set XDG_CACHE_HOME to such a folder.`,
  );
}
