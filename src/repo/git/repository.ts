import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../../base/errors.ts";
import { ifPresent, readIfPresent } from "../../base/files.ts";
import { Git } from "./git.ts";
import { STATUS } from "./uncommitted.ts";

const OPERATIONS = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  BISECT_LOG: "bisect",
};

/** One worktree of the user's repository. */
export class Repository {
  readonly root: string;
  /** This worktree's git folder. */
  readonly gitDir: string;
  /** The git folder that all worktrees share. */
  readonly commonDir: string;
  /** Where the lock, the pending run, the cursor and the caches live. */
  readonly stateDir: string;
  readonly git: Git;
  readonly #shownBranch: string | undefined;

  private constructor(root: string, gitDir: string, commonDir: string, shownBranch?: string) {
    this.#shownBranch = shownBranch;
    this.root = root;
    this.gitDir = gitDir;
    this.commonDir = commonDir;
    this.stateDir = path.join(gitDir, "verdict");
    this.git = new Git(root);
  }

  static async open(cwd: string): Promise<Repository> {
    if (process.platform === "win32") {
      throw new Refusal(
        "NEEDS_WSL",
        "verdict does not run on Windows itself. Install and run it inside WSL (wsl --install).",
      );
    }
    if (!ifPresent(() => fs.statSync(cwd))?.isDirectory()) {
      throw new Refusal("NO_FOLDER", `${cwd} is not a folder. Check the path given to -C.`);
    }
    const query = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"];
    const { exitCode, stdout, stderr } = await new Git(cwd).run(query);
    const [root, gitDir, commonDir] = stdout.toString().split("\n");
    // An older git prints an option that it does not know.
    if (root?.startsWith("--path-format")) {
      const version = await new Git(cwd).text(["--version"]);
      throw new Refusal("NO_GIT", `verdict needs git 2.31 or later, and found ${version}. Upgrade git.`);
    }
    if (exitCode === 0 && root && gitDir && commonDir) return new Repository(root, gitDir, commonDir);
    const cause = /not a git repository/.test(stderr) ? "" : ` (${stderr.trim()})`;
    throw new Refusal(
      "NO_REPOSITORY",
      `${cwd} is not in a git repository${cause}. Run "git init" there, or name one with -C <dir>.`,
    );
  }

  /** The repository as if `branch` were checked out, for reading its commits. The working tree stays as it is. */
  atBranch(branch: string): Repository {
    return new Repository(this.root, this.gitDir, this.commonDir, branch);
  }

  /** The same repository, with none of git's answers kept. A fetch or a `git gc` since may have changed them. */
  reopen(): Repository {
    return new Repository(this.root, this.gitDir, this.commonDir, this.#shownBranch);
  }

  /** The commit at HEAD; undefined before the first one. */
  head(): Promise<string | undefined> {
    return this.git.resolveCommit(this.#shownBranch ? `refs/heads/${this.#shownBranch}` : "HEAD");
  }

  /** The current branch; undefined when HEAD is detached. */
  async branch(): Promise<string | undefined> {
    if (this.#shownBranch) return this.#shownBranch;
    // Each run asks, and the file is far quicker than git. With the reftable format it holds only a placeholder.
    const named = /^ref: refs\/heads\/([^.\n].*)\n$/.exec(readIfPresent(path.join(this.gitDir, "HEAD")) ?? "");
    if (named) return named[1];
    return (await this.git.attempt(["symbolic-ref", "--quiet", "HEAD"]))?.replace(/^refs\/heads\//, "");
  }

  /** The merge, rebase or the like that is under way. */
  operationUnderWay(): string | undefined {
    return Object.entries(OPERATIONS).find(([marker]) => fs.existsSync(path.join(this.gitDir, marker)))?.[1];
  }

  /** The files that a stopped merge, rebase or the like has left in conflict. */
  async conflictedPaths(): Promise<string[]> {
    const records = await this.git.records(["ls-files", "-z", "--unmerged"]);
    return [...new Set(records.map((record) => record.slice(record.indexOf("\t") + 1)))];
  }

  isShallow(): boolean {
    return fs.existsSync(path.join(this.commonDir, "shallow"));
  }

  /** Refuses a shallow clone, where `hidden` (such as "claims") may lie beyond the cut. */
  assertFullHistory(hidden: string): void {
    if (!this.isShallow()) return;
    throw new Refusal(
      "SHALLOW_CLONE",
      `${path.basename(this.root)} is a shallow clone, so ${hidden} may be hidden. Run "git fetch --unshallow" (in GitHub Actions, set fetch-depth: 0), then verify again.`,
    );
  }

  /** Paths that are staged, changed or untracked, and not ignored. */
  async dirtyPaths(): Promise<string[]> {
    return (await this.git.records(STATUS)).map((record) => record.slice(3));
  }

  /** A path that a user typed in `cwd`, relative to the root. */
  relative(typed: string, cwd: string): string {
    const absolute = path.resolve(fs.realpathSync(cwd), typed);
    const real = ifPresent(() => path.join(fs.realpathSync(path.dirname(absolute)), path.basename(absolute)));
    const relative = path.relative(this.root, real ?? absolute);
    if (relative !== ".." && !relative.startsWith("../")) return relative || ".";
    throw new Refusal("OUTSIDE_REPOSITORY", `${typed} is outside the repository. Name a path inside it.`);
  }
}
