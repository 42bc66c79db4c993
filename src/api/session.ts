import { acquireLock } from "../base/lock.ts";
import { learnIgnoredFiles } from "../execution/checkout/secrets.ts";
import { GATES, SPEC_SOURCES } from "../gates/list.ts";
import type { Project } from "../repo/project.ts";
import { recover } from "../verify/protocol.ts";
import { type Engine, lockFolder, Session, type SessionOptions } from "../verify/session.ts";
import { progressOf, readProject } from "./open.ts";

export const ENGINE: Engine = {
  gates: GATES,
  specSources: SPEC_SOURCES,
  rules: async () => (await import("../rules/list.ts")).RULES,
};

/** Takes the worktree's lock, finishes what a crash left, and does `work` on the project as it is by then. */
export async function withSession<T>(
  opened: Project,
  options: SessionOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const { repository, cwd } = opened;
  const onWait = (): void => progressOf(options)("Waiting for another run in this worktree to finish.");
  const lock = await acquireLock(lockFolder(opened), { signal: options.signal, onWait });
  let session: Session | undefined;
  try {
    session = new Session(await readProject(repository, cwd), ENGINE, options);
    await learnIgnoredFiles(session.redactor, repository.root);
    await recover(session);
    session.project.ledger.removeUnfinishedPack();
    session.project.pins.prune();
    return await work(session);
  } finally {
    await session?.close().catch(() => {});
    await lock.release();
  }
}
