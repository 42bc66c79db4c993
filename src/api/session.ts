import { acquireLock, type Lock } from "../base/lock.ts";
import { learnIgnoredFiles } from "../execution/checkout/secrets.ts";
import { GATES, SPEC_SOURCES } from "../gates/list.ts";
import type { Repository } from "../repo/git/repository.ts";
import type { Project } from "../repo/project.ts";
import { recover } from "../verify/protocol.ts";
import { type Engine, lockFolder, Session, type SessionOptions } from "../verify/session.ts";
import { readProject } from "./open.ts";

export const ENGINE: Engine = {
  gates: GATES,
  specSources: SPEC_SOURCES,
  rules: async () => (await import("../rules/list.ts")).RULES,
};

/** Takes the worktree's lock, finishes what a crash left, and does `work` on the project as it is by then. */
export async function withSession<T>(
  { repository, cwd }: Project,
  options: SessionOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const lock = await lockWorktree(repository, options);
  let session: Session | undefined;
  try {
    session = new Session(await readProject(repository, cwd), ENGINE, options);
    await learnIgnoredFiles(session.redactor, repository.root);
    await recover(session);
    session.project.ledger.removeUnfinishedPack();
    session.project.snapshots.prune();
    return await work(session);
  } finally {
    await session?.close().catch(() => {});
    await lock.release();
  }
}

export function lockWorktree(repository: Repository, options: SessionOptions): Promise<Lock> {
  const onWait = (): void => options.onProgress?.("Waiting for another run in this worktree to finish.");
  return acquireLock(lockFolder({ repository }), { signal: options.signal, onWait });
}
