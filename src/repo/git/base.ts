import { Refusal } from "../../base/errors.ts";
import type { Git } from "./git.ts";
import type { Repository } from "./repository.ts";

// Merge bases and default branches. `findBase` in ../base.ts builds on these to say where the work begins.

export interface BaseBranch {
  name: string;
  /** Its merge base with the tip. */
  mergeBase: string;
  /** Set by `findSinceBase` when HEAD is on another branch than the default one. */
  isBranch?: boolean;
}

const TRUNKS = ["main", "master", "trunk", "develop"];
const ORIGIN = "refs/remotes/origin/";

/** Undefined when either is no commit, or they share no history. */
export function findMergeBase(git: Git, one: string, other: string): Promise<string | undefined> {
  return git.attempt(["merge-base", "--end-of-options", one, other]);
}

/**
 * The full name of a branch that another ref would hide, and otherwise `named`. git takes a tag before a branch, so
 * anyone who can push could pass their own work off as `main` or `origin/main`.
 */
export async function disambiguateBranch(git: Git, named: string): Promise<string> {
  const branch = named.replace(/^origin\//, "");
  const namesakes = [`refs/tags/${branch}`, `refs/tags/origin/${branch}`, `refs/heads/origin/${branch}`];
  if (named === "HEAD" || !(await git.attempt(["for-each-ref", ...namesakes]))) return named;
  for (const ref of [...(branch === named ? [`refs/heads/${branch}`] : []), `refs/remotes/origin/${branch}`]) {
    if (await git.attempt(["show-ref", "--verify", ref])) return ref;
  }
  return named;
}

/** The base that a user named. CI often has only `origin/main`, so that stands in for a missing `main`. */
export async function findNamedBase(
  repository: Repository,
  named: string,
  tip = "HEAD",
): Promise<BaseBranch | undefined> {
  repository.assertFullHistory(`the merge base with ${named}`);
  for (const name of [await disambiguateBranch(repository.git, named), `origin/${named}`]) {
    const mergeBase = await findMergeBase(repository.git, name, tip);
    if (mergeBase) return { name, mergeBase };
  }
  return undefined;
}

/** The merge base with `since`. By default that is the default branch, local or on origin, or HEAD when we are on it. */
export async function findSinceBase(repository: Repository, since?: string): Promise<BaseBranch> {
  const head = await repository.head();
  if (!head)
    throw new Refusal("NO_COMMITS", 'This repository has no commits yet. Commit your work with "git commit" first.');
  if (since === undefined) return findDefaultBase(repository, head);
  // A commit on the way to HEAD is its own merge base, however little history a clone has.
  const isCommitId = since.length === head.length && /^[0-9a-f]+$/.test(since);
  if (isCommitId && (await repository.git.isAncestor(since, head))) return { name: since, mergeBase: since };
  const base = await findNamedBase(repository, since, head);
  if (base) return base;
  const problem = (await repository.git.resolveCommit(since))
    ? `${since} shares no history with HEAD. Name the branch that this one came from.`
    : `--since ${since} names no commit. Fetch it, or check its spelling.`;
  throw new Refusal("UNKNOWN_REF", problem);
}

async function findDefaultBase(repository: Repository, head: string): Promise<BaseBranch> {
  const { git } = repository;
  const own = await repository.branch();
  const itself = { name: "HEAD", mergeBase: head };
  const { names, tips } = await listTrunks(git);
  const mergeBaseWith = async (ref: string): Promise<string | undefined> => {
    const tip = tips.get(ref);
    return tip === undefined || tip === head ? tip : findMergeBase(git, tip, head);
  };
  for (const trunk of names) {
    if (trunk === own) return itself;
    const local = await mergeBaseWith(`refs/heads/${trunk}`);
    const remote = await mergeBaseWith(`refs/remotes/origin/${trunk}`);
    // Either copy may lag behind, and its older merge base would count other people's commits as ours.
    if (local && (!remote || remote === local || (await git.isAncestor(remote, local))))
      return { name: trunk, mergeBase: local, isBranch: true };
    if (remote) return { name: `origin/${trunk}`, mergeBase: remote, isBranch: true };
  }
  repository.assertFullHistory("the default branch");
  const branches = await git.text(["for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes"]);
  const isOnlyBranch = branches.split("\n").every((name) => name === own || name === `origin/${own}`);
  if (isOnlyBranch) return itself;
  throw new Refusal("NO_BASE", "The default branch is not known here. Name it with --since <branch>.");
}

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
  const { names: trunks } = await listTrunks(git);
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

/** The names that a default branch may have, the likeliest first, and the commit of each branch by its full name. */
async function listTrunks(git: Git): Promise<{ names: string[]; tips: Map<string, string> }> {
  const format = "--format=%(refname) %(objectname) %(symref)";
  const rows = (await git.text(["for-each-ref", format, "refs/heads", ORIGIN]))
    .split("\n")
    .map((row) => row.split(" "));
  const remoteDefault = rows.find(([ref]) => ref === `${ORIGIN}HEAD`)?.[2];
  return {
    names: remoteDefault ? [remoteDefault.replace(ORIGIN, ""), ...TRUNKS] : TRUNKS,
    tips: new Map(rows.map(([ref = "", tip = ""]) => [ref, tip])),
  };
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
    const mergeBase = await findMergeBase(git, ref, tip);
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
