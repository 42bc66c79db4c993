import type { Done } from "../../api/done/answer.ts";
import { done } from "../../api/done/done.ts";
import { type CallOptions, progressOf } from "../../api/open.ts";
import { findSinceBase } from "../../repo/git/base.ts";
import { Repository } from "../../repo/git/repository.ts";

/** Runs `done` for a push of HEAD, from the lines that git gives a pre-push hook. Undefined when HEAD is not pushed. */
export async function hookPush(refLines: string, options: CallOptions = {}): Promise<Done | undefined> {
  const repository = await Repository.open(options.cwd ?? ".");
  const head = await repository.head();
  const branches = refLines
    .split("\n")
    .map((line) => line.split(" "))
    .map(([, commit = "", name = "", remoteCommit = ""]) => ({ commit, name, remoteCommit }))
    .filter(({ commit, name }) => name.startsWith("refs/heads/") && !/^0+$/.test(commit));

  for (const { name } of branches.filter(({ commit }) => commit !== head)) {
    progressOf(options)(`${name} is not checked out, so it was not verified.`);
  }
  const pushed = branches.find(({ commit }) => commit === head);
  if (!pushed) return undefined;

  // On the default branch the merge base is HEAD itself, so the work is what the remote lacks.
  const { mergeBase } = await findSinceBase(repository);
  const since = mergeBase === head ? await repository.git.resolveCommit(pushed.remoteCommit) : undefined;
  return done({ ...options, since, committed: true });
}
