import path from "node:path";
import { resolveInside } from "../base/files.ts";
import { listAbandonedTempFolders } from "../base/temp.ts";
import { lstat, remove, walk } from "../execution/checkout/folders.ts";
import { dropSlot, listSlots } from "../execution/checkout/slots.ts";
import type { Repository } from "../repo/git/repository.ts";
import { type CallOptions, openRepository } from "./open.ts";
import { lockWorktree } from "./session.ts";
import { listShardFiles } from "./shards/file.ts";

export interface Cleaned {
  removed: { path: string; bytes: number }[];
  /** Checkouts that another run holds, and that were left alone. */
  in_use: string[];
  bytes: number;
}

// Only what a run can make again is listed. The rest of .git/verdict is state: a run to recover, the daemon's place, and so on.
const WORKTREE_CACHES = ["cache", "trees", "objects", "answers", "hooks/result"];
const SHARED_CACHES = ["results", "proofs"];

/** Removes this repository's caches, snapshots, checkouts and shards. It never touches the ledger, and needs no valid settings. */
export async function clean(options: CallOptions = {}): Promise<Cleaned> {
  const repository = await openRepository(options);
  const { root, stateDir, commonDir } = repository;
  const lock = await lockWorktree(repository, options);
  try {
    const removed: Cleaned["removed"] = [];
    const inUse: string[] = [];
    for (const folder of listSlots(repository, await listWorktrees(repository))) {
      const bytes = sizeOf(folder);
      if (await dropSlot(folder)) removed.push({ path: folder, bytes });
      else inUse.push(folder);
    }
    const caches = [
      ...WORKTREE_CACHES.map((name) => path.join(stateDir, name)),
      ...SHARED_CACHES.map((name) => path.join(commonDir, "verdict", name)),
      ...listShardFiles(root).map((file) => resolveInside(root, file)),
      ...listAbandonedTempFolders(),
    ];
    for (const cache of caches.filter((each) => lstat(each))) {
      removed.push({ path: cache, bytes: sizeOf(cache) });
      remove(cache);
    }
    return { removed, in_use: inUse, bytes: removed.reduce((sum, { bytes }) => sum + bytes, 0) };
  } finally {
    await lock.release();
  }
}

async function listWorktrees({ git, root }: Repository): Promise<string[]> {
  return [root, ...((await git.text(["worktree", "list", "--porcelain"])).match(/(?<=^worktree ).*/gm) ?? [])];
}

function sizeOf(top: string): number {
  let bytes = 0;
  walk(top, (_, stats) => {
    bytes += stats.isFile() ? stats.size : 0;
    return true;
  });
  return bytes;
}
