import path from "node:path";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { noteAdoption } from "../../repo/base.ts";
import { Repository } from "../../repo/git/repository.ts";
import type { ToolCall } from "./tools.ts";

/** Opens the worktree that a call names, or else the server's own. */
export type WorktreeOpener = (named: string | undefined) => Promise<ToolCall>;

export async function prepareWorktrees(cwd: string): Promise<WorktreeOpener> {
  // Outside a repository the server still starts, so that each call can say what is wrong.
  await orRefusal(async () => noteAdoption(await Repository.open(cwd)));
  return async (named) => {
    const own = await Repository.open(cwd);
    const repository = named === undefined ? own : await Repository.open(path.resolve(own.root, named));
    // A user who allows these tools has not allowed the commands of any other repository.
    if (repository.commonDir !== own.commonDir) {
      throw new Refusal("OUTSIDE_REPOSITORY", `${named} is not a worktree of ${own.root}. Run verdict there yourself.`);
    }
    return { cwd: repository.root };
  };
}
