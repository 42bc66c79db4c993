import { StringDecoder } from "node:string_decoder";
import { Refusal } from "../base/errors.ts";
import type { Git } from "./git.ts";
import type { Repository } from "./repository.ts";

export interface Commit {
  sha: string;
  message: string;
}

/**
 * The commits in `revisions` (as for `git log`), oldest first, from one pass.
 * `containing` keeps only those whose message holds that text, in any letter case.
 */
export async function readCommits(git: Git, revisions: readonly string[], containing?: string): Promise<Commit[]> {
  const filter = containing === undefined ? [] : ["--fixed-strings", "--regexp-ignore-case", `--grep=${containing}`];
  const commits: Commit[] = [];
  const decoder = new StringDecoder("utf8");
  let rest = "";
  await git.bytes(
    ["log", "-z", "--format=%H %B", "--no-notes", "--date-order", "--ignore-missing", ...filter, "--stdin"],
    {
      input: `${revisions.join("\n")}\n`,
      onData(chunk) {
        const records = (rest + decoder.write(chunk)).split("\0");
        rest = records.pop() ?? "";
        for (const record of records) commits.push(toCommit(record));
      },
    },
  );
  return commits.reverse();
}

function toCommit(record: string): Commit {
  const end = record.indexOf(" ");
  return {
    sha: record.slice(0, end),
    message: record
      .slice(end + 1)
      .replace(/\r\n?/g, "\n")
      .trimEnd(),
  };
}

/** The paths that each commit changed against its first parent. Commits that no longer exist are left out. */
export async function pathsTouched(git: Git, shas: readonly string[]): Promise<Map<string, string[]>> {
  const touched = new Map<string, string[]>();
  if (shas.length === 0) return touched;
  const format = ["-z", "--format=%x01%H", "--name-only", "--no-renames", "--diff-merges=first-parent"];
  const output = await git.text(["log", "--no-walk=unsorted", "--ignore-missing", ...format, ...shas, "--"]);
  for (const record of output.split("\x01").slice(1)) {
    const [sha = "", ...paths] = record.split("\0").map((part) => part.replace(/^\n/, ""));
    touched.set(sha, paths.filter(Boolean));
  }
  return touched;
}

export interface BaseBranch {
  name: string;
  /** Its merge base with the tip. */
  mergeBase: string;
}

const TRUNKS = ["main", "master", "trunk", "develop"];

/**
 * The branch that `branch` (by default the current one) was cut from, or undefined when it is itself a trunk.
 * The reflog's record wins; otherwise the branch with the nearest merge base. A tie that matters is refused.
 */
export async function findBaseBranch(repository: Repository, branch?: string): Promise<BaseBranch | undefined> {
  repository.assertFullHistory("the base branch");
  const { git } = repository;
  const own = branch ?? (await repository.branch());
  const tip = await git.resolveCommit(own ?? "HEAD");
  if (!tip) return undefined;
  const remoteDefault = await git.attempt(["symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"]);
  const trunks = [remoteDefault?.replace(/^origin\//, ""), ...TRUNKS];
  if (own !== undefined && own !== "develop" && trunks.includes(own)) return undefined;

  const candidates = await nearestBranches(git, tip, own);
  const recorded = own === undefined ? undefined : await recordedParent(git, own);
  const named = candidates.find(({ name }) => name === recorded);
  if (named) return named;
  const isTrunk = ({ short }: Candidate): boolean => trunks.includes(short);
  // A branch that holds all of our commits was cut from us, unless it is a trunk that has merged them.
  const behind = candidates.filter((candidate) => candidate.distance > 0 || isTrunk(candidate));
  const nearest = behind.filter(({ distance }) => distance === behind[0]?.distance);
  const preferred = nearest.some(isTrunk) ? nearest.filter(isTrunk) : nearest;
  if (new Set(preferred.map(({ short }) => short)).size <= 1) return preferred[0];
  const names = preferred.map(({ name }) => name).join(", ");
  throw new Refusal("AMBIGUOUS_BASE", `The base branch could be any of ${names}. Name it with --base <branch>.`);
}

interface Candidate extends BaseBranch {
  /** The name without its remote. */
  short: string;
  distance: number;
}

async function nearestBranches(git: Git, tip: string, own: string | undefined): Promise<Candidate[]> {
  const refs = await git.text(["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"]);
  const candidates: Candidate[] = [];
  for (const ref of refs.split("\n").filter(Boolean)) {
    const name = ref.replace(/^refs\/(heads|remotes)\//, "");
    const short = ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, "");
    if (short === own || name === own || short === "HEAD") continue;
    const mergeBase = await git.attempt(["merge-base", tip, ref]);
    if (!mergeBase) continue;
    const distance = Number(await git.text(["rev-list", "--count", `${mergeBase}..${tip}`]));
    candidates.push({ name, short, mergeBase, distance });
  }
  return candidates.sort((a, b) => a.distance - b.distance);
}

async function recordedParent(git: Git, branch: string): Promise<string | undefined> {
  const created = (await git.attempt(["reflog", "show", "--format=%gs", `refs/heads/${branch}`, "--"]))?.split("\n");
  const from = /^branch: Created from (?:refs\/(?:heads|remotes)\/)?(.+)$/.exec(created?.at(-1) ?? "")?.[1];
  if (from !== "HEAD") return from;
  const moves = (await git.attempt(["reflog", "show", "--format=%gs", "HEAD", "--"]))?.split("\n") ?? [];
  const first = moves.findLast((move) => move.startsWith("checkout: ") && move.endsWith(` to ${branch}`));
  return /^checkout: moving from (\S+) to /.exec(first ?? "")?.[1];
}
