import { openProject, readProject } from "../../api/open.ts";
import { unlessRefused } from "../../base/errors.ts";
import { findBase } from "../../repo/base.ts";
import { findMergeBase } from "../../repo/git/base.ts";
import type { Repository } from "../../repo/git/repository.ts";
import type { TreeState } from "./fingerprint.ts";
import type { Turn } from "./state.ts";

/** What one run of `done` is asked about. With neither field it is the working tree, from its usual base. */
export interface Question {
  /** A branch that is not checked out. */
  branch?: string;
  since?: string;
}

/** The working tree, unless it is its own base, and each branch that the agent committed to and left again. */
export async function listQuestions(repository: Repository, turn: Turn, tree: TreeState): Promise<Question[]> {
  const project = await openProject({ cwd: repository.root });
  const found = await unlessRefused(() => findBase(project));
  // Where no default branch is known, the turn's own work can still be checked.
  const since = found ? undefined : await findMergeBase(repository.git, turn.head ?? "HEAD", "HEAD");
  const base = found?.mergeBase ?? since;
  const questions: Question[] = tree.isClean && tree.head === base ? [] : [{ since }];

  for (const [branch, tip] of await listBranchesLeft(repository, turn, tree)) {
    const its = await unlessRefused(async () =>
      findBase(await readProject(repository.atBranch(branch), repository.root)),
    );
    if (its && its.mergeBase !== tip) questions.push({ branch });
  }
  return questions;
}

/** HEAD's reflog belongs to one worktree, so it tells this agent's commits from those of one that works beside it. */
async function listBranchesLeft({ git }: Repository, { tips }: Turn, tree: TreeState): Promise<[string, string][]> {
  const moved = Object.entries(tree.idleBranches).filter(([, tip]) => tips && !tips.includes(tip));
  const visited = moved.length > 0 ? await git.attempt(["reflog", "show", "--format=%H", "HEAD", "--"]) : undefined;
  return moved.filter(([, tip]) => visited?.includes(tip));
}

/** Whether the turn made the repository's first commit, which cannot be compared with anything. */
export async function madeFirstCommit({ git }: Repository, { tips }: Turn, { head }: TreeState): Promise<boolean> {
  if (!tips || !head) return false;
  const input = [head, ...tips.map((tip) => `^${tip}`), ""].join("\n");
  return Boolean(await git.attempt(["rev-list", "--max-parents=0", "--ignore-missing", "--stdin"], { input }));
}
