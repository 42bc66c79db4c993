import fs from "node:fs";
import { unique } from "../../base/collections.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { findSinceBase } from "../../repo/git/base.ts";
import type { Repository } from "../../repo/git/repository.ts";

// Where an agent's work began. On the default branch `done` measures from HEAD, which would hide what it committed.

/** HEAD and the tip of every local branch. */
export async function listTips(repository: Repository): Promise<string[]> {
  const [head, branches] = await Promise.all([repository.head(), listRefs(repository, "refs/heads")]);
  return unique([...(head ? [head] : []), ...branches]);
}

/**
 * With no record of the turn's start: HEAD when the session's transcript was created, else what has been pushed,
 * else the newest commit that claims nothing.
 */
export async function guessTips(repository: Repository, transcript: string | undefined): Promise<string[]> {
  const created = transcript ? fs.statSync(transcript, { throwIfNoEntry: false })?.birthtimeMs : undefined;
  const then = created && (await repository.git.resolveCommit(`HEAD@{${Math.floor(created / 1000)}}`));
  if (then) return [then];
  const pushed = await listRefs(repository, "refs/remotes");
  if (pushed.length > 0) return pushed;
  const claimsNothing = ["--first-parent", "--invert-grep", "--grep=^Verifies:"];
  const newest = await repository.git.attempt(["rev-list", "-1", ...claimsNothing, "HEAD", "--"]);
  return newest ? [newest] : listTips(repository);
}

export interface WorkBase {
  commit: string;
  /** The work made the repository's first commit, so that one cannot be compared with anything. */
  isOwnRoot?: boolean;
}

/** The base that `done` would take or, if that holds new commits of ours, the commit before the first of them. */
export async function findWorkBase(repository: Repository, known: readonly string[]): Promise<WorkBase> {
  const { git } = repository;
  const usual = await findUsualBase(repository);
  if (known.includes(usual)) return { commit: usual };

  const input = [usual, ...known.map((commit) => `^${commit}`), ""].join("\n");
  const walk = ["--first-parent", "--ignore-missing", "--stdin"];
  const [added, unpushed, identity] = await Promise.all([
    git.records(["log", "-z", "--format=%H%n%P%n%ce", ...walk], { input }),
    git.text(["rev-list", ...walk, "--not", "--remotes"], { input }),
    git.attempt(["var", "GIT_COMMITTER_IDENT"]),
  ]);
  const commits = added.map((record) => {
    const [id = "", parents = "", email = ""] = record.split("\n");
    return { id, parent: parents.split(" ", 1)[0], email };
  });
  // What was pulled from other people is not the agent's work.
  const first = commits.findLast(({ id, email }) => unpushed.includes(id) || identity?.includes(`<${email}>`));
  if (!first) return { commit: usual };
  return first.parent ? { commit: first.parent } : { commit: first.id, isOwnRoot: true };
}

/** Where no default branch is known, the turn's own commits can still be told. */
async function findUsualBase(repository: Repository): Promise<string> {
  const base = await orRefusal(() => findSinceBase(repository));
  if (!(base instanceof Refusal)) return base.mergeBase;
  const head = await repository.head();
  if (head) return head;
  throw base;
}

async function listRefs({ git }: Repository, prefix: string): Promise<string[]> {
  return (await git.text(["for-each-ref", "--format=%(objectname)", prefix])).split("\n").filter(Boolean);
}
