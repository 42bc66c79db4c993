import fs from "node:fs";
import path from "node:path";
import { listSome } from "../../../base/text.ts";
import type { Repository } from "../../../repo/git/repository.ts";
import { type Policy, pushDenial } from "./policy.ts";
import { changeRepository } from "./user-git.ts";

export interface PublicationRequest {
  repository: Repository;
  /** The manifest: our own files, by path from the root. */
  files: string[];
  /** Other receipts, evidence and views, whose being staged is not "unrelated". */
  isOurs: (path: string) => boolean;
  /** Where the run began; null for a detached HEAD. */
  branch: string | null;
  message: string;
  /** One of `files`. */
  receiptPath: string;
  progress: (line: string) => void;
}

// Each action throws the reason why it was not carried out.

/** Stages the manifest, and gives the paths that it left out because they are ignored. */
export async function stage(request: PublicationRequest): Promise<string[]> {
  const { repository, files } = request;
  const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...files.map(literal)];
  const known = new Set(await repository.git.records(list));
  const stageable = files.filter((file) => known.has(file));
  const ignored = files.filter((file) => !known.has(file) && fs.existsSync(path.join(repository.root, file)));
  if (stageable.length === 0) {
    throw new Error(ignored.length > 0 ? `ignored by git: ${listSome(ignored)}` : "the manifest has no files");
  }
  // Each path is tracked or not ignored. Without --force, git refuses a tracked file in an ignored folder.
  await change(request, ["add", "--all", "--force", "--", ...stageable.map(literal)]);
  return ignored;
}

/** Commits the manifest, or finds the commit that already holds it. */
export async function commit(request: PublicationRequest): Promise<string> {
  const { repository, files, isOurs, message, receiptPath } = request;
  const staged = await repository.git.records(["diff", "--cached", "-z", "--name-only", "--no-renames"]);
  const ours = staged.filter((file) => files.includes(file));
  const earlier = await commitThatAdded(repository, receiptPath);
  // A hook may have reformatted a view since, so differing files alone do not call for a second commit.
  if (earlier && (ours.length === 0 || (await hasSubject(repository, earlier, message)))) return earlier;
  if (ours.length > 0) {
    const unrelated = staged.filter((file) => !files.includes(file) && !isOurs(file));
    if (unrelated.length > 0) throw new Error(`unrelated paths are staged: ${listSome(unrelated)}`);
    // --only keeps out whatever else is staged, now or a moment from now.
    await change(request, ["commit", "--quiet", "--only", `--message=${message}`, "--", ...ours.map(literal)]).catch(
      async (error) => {
        // The commit of a run that was killed may have finished while this one waited for the index.
        if (earlier || !(await commitThatAdded(repository, receiptPath))) throw error;
      },
    );
  }
  const made = await repository.git.text(["rev-list", "-1", "HEAD", "--", ...files.map(literal)]);
  if (!made) throw new Error("there is nothing to commit");
  return made;
}

/** Pushes the commit to the branch's upstream, and names that. */
export async function push(request: PublicationRequest, policy: Policy, sha: string): Promise<string> {
  const { repository, branch, isOurs, files } = request;
  if (branch === null) throw new Error("HEAD is detached");
  const format = "--format=%(upstream:remotename)%00%(upstream:remoteref)%00%(upstream)";
  const listed = await repository.git.text(["for-each-ref", format, `refs/heads/${branch}`]);
  const [remote, remoteRef = "", tracking = ""] = listed.split("\0");
  const remoteBranch = remoteRef.replace(/^refs\/heads\//, "");
  // A topic branch often tracks origin/main, so the rules hold for the destination too.
  const denial = pushDenial(policy, branch) ?? (remoteBranch ? pushDenial(policy, remoteBranch) : undefined);
  if (denial) throw new Error(denial);
  if (!remote || remote === "." || !remoteBranch) {
    throw new Error(`branch ${branch} has no upstream; set one with "git push --set-upstream"`);
  }
  const target = `${remote}/${remoteBranch}`;
  if (await repository.git.isAncestor(sha, tracking)) return target;
  const foreign = (await pathsOf(repository, sha)).filter((file) => !files.includes(file) && !isOurs(file));
  if (foreign.length > 0) throw new Error(`the commit also holds unrelated paths: ${listSome(foreign)}`);
  await change(request, ["push", "--quiet", "--no-follow-tags", "--", remote, `${sha}:${remoteRef}`]);
  return target;
}

/** Paths go in `args`, never on standard input: if we died before writing them, `git add` would take every file. */
function change(request: PublicationRequest, args: string[]): Promise<void> {
  return changeRepository(request.repository.root, args, () => assertUndisturbed(request));
}

async function assertUndisturbed({ repository, branch }: PublicationRequest): Promise<void> {
  const operation = repository.operationUnderWay();
  if (operation) throw new Error(`a ${operation} is under way`);
  const now = (await repository.branch()) ?? null;
  const named = (name: string | null): string => name ?? "a detached HEAD";
  if (now !== branch) throw new Error(`the branch changed from ${named(branch)} to ${named(now)} during the run`);
}

async function commitThatAdded({ git }: Repository, receiptPath: string): Promise<string | undefined> {
  // Asking the history about a path that it lacks would walk all of it.
  if ((await git.attempt(["cat-file", "-e", `HEAD:${receiptPath}`])) === undefined) return undefined;
  return git.text(["rev-list", "-1", "HEAD", "--", literal(receiptPath)]);
}

async function hasSubject({ git }: Repository, sha: string, message: string): Promise<boolean> {
  return (await git.text(["log", "-1", "--format=%B", sha])).includes(message.split("\n", 1)[0] ?? "");
}

function pathsOf({ git }: Repository, sha: string): Promise<string[]> {
  return git.records(["diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only", "--no-renames", sha]);
}

/** Not `--literal-pathspecs`, which the user's hooks would inherit. */
function literal(file: string): string {
  return `:(literal)${file}`;
}
