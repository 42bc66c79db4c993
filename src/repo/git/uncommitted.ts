import fs from "node:fs";
import path from "node:path";
import { groupBy } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import { ifPresent } from "../../base/files.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Git } from "./git.ts";

/** How a working tree differs from HEAD. */
export interface Uncommitted {
  /** Every path that may differ, the untracked and the removed ones included. */
  paths: string[];
  untracked: string[];
  /** Taken out of git. Something may still answer to the name: an ignored file, or the same one in another case. */
  removed: string[];
}

export const STATUS = [
  "status",
  "--porcelain",
  "-z",
  "--untracked-files=all",
  "--no-renames",
  "--ignore-submodules=none",
];

export async function listUncommitted(git: Git): Promise<Uncommitted> {
  const [status, index] = await Promise.all([git.records(STATUS), git.records(["ls-files", "-z", "-v"])]);
  // A path that ends in a slash is another repository.
  const withStatus = (prefix: string): string[] =>
    status.filter((record) => record.startsWith(prefix) && !record.endsWith("/")).map((record) => record.slice(3));
  // `git status` does not look at assume-unchanged or skip-worktree files. Absent ones belong to a sparse checkout.
  const isUnwatched = (record: string): boolean =>
    /^[a-z]/.test(record) || (record[0] === "S" && fs.existsSync(path.join(git.cwd, record.slice(2))));
  const unwatched = index.filter(isUnwatched).map((record) => record.slice(2));
  const untracked = new Set(withStatus("??"));
  return {
    paths: [...new Set([...withStatus(""), ...unwatched])].sort(),
    untracked: [...untracked],
    removed: withStatus("D ").filter((file) => !untracked.has(file)),
  };
}

/** Refuses untracked files that are too many or too large to copy on each run, and names where most of them are. */
export function assertSnapshotFits(root: string, untracked: readonly string[]): void {
  const refuse = (files: readonly Weighed[], amount: (weight: number) => string, limit: number): void => {
    if (totalWeight(files) <= limit) return;
    const { name, weight } = findHeaviest(files);
    throw new Refusal(
      "TOO_LARGE",
      `${name} is untracked and holds ${amount(weight)}, and the limit for all that is untracked is ${amount(limit)}. Add it to .gitignore or, if it is source, run "git add" on it.`,
    );
  };
  const counted = untracked.map((name) => ({ name, weight: 1 }));
  refuse(counted, (count) => `${count.toLocaleString("en")} files`, LIMITS.untrackedFiles);
  const sizeOf = (name: string): number => ifPresent(() => fs.lstatSync(path.join(root, name)).size) ?? 0;
  const sized = untracked.map((name) => ({ name, weight: sizeOf(name) }));
  refuse(sized, (bytes) => `${Math.round(bytes / 2 ** 20)} MiB`, LIMITS.untrackedBytes);
}

interface Weighed {
  name: string;
  weight: number;
}

function totalWeight(files: readonly Weighed[]): number {
  return files.reduce((sum, { weight }) => sum + weight, 0);
}

/** The file or folder with the most weight, going down only while one entry holds all of its folder's. */
function findHeaviest(files: readonly Weighed[], prefix = ""): Weighed {
  const groups = groupBy(files, ({ name }) => name.slice(0, name.indexOf("/", prefix.length) + 1 || undefined));
  const entries = Array.from(groups, ([name, inside]) => ({ name, inside, weight: totalWeight(inside) }));
  const heaviest = entries.reduce((most, entry) => (entry.weight > most.weight ? entry : most));
  if (prefix !== "" && entries.length > 1) return { name: prefix, weight: totalWeight(files) };
  return heaviest.name.endsWith("/") ? findHeaviest(heaviest.inside, heaviest.name) : heaviest;
}
