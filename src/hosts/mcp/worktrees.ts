import path from "node:path";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { Repository } from "../../repo/git/repository.ts";
import { findWorkBase, listTips } from "../hooks/base.ts";
import type { ToolCall } from "./tools.ts";

/** Opens the worktree that a call names, or else the server's own. */
export type WorktreeOpener = (named: string | undefined) => Promise<ToolCall>;

export async function prepareWorktrees(cwd: string): Promise<WorktreeOpener> {
  // Outside a repository the server still starts, so that each call can say what is wrong.
  const tips = await orRefusal(async () => listTips(await Repository.open(cwd)));
  const known = tips instanceof Refusal ? [] : tips;
  return async (named) => {
    const own = await Repository.open(cwd);
    const repository = named === undefined ? own : await Repository.open(path.resolve(own.root, named));
    // A user who allows these tools has not allowed the commands of any other repository.
    if (repository.commonDir !== own.commonDir) {
      throw new Refusal("OUTSIDE_REPOSITORY", `${named} is not a worktree of ${own.root}. Run verdict there yourself.`);
    }
    const findBase = async (): Promise<string> => (await findWorkBase(repository, known)).commit;
    return { cwd: repository.root, findBase };
  };
}
