import { acquireLock } from "../base/lock.ts";
import { GATES } from "../gates/list.ts";
import type { Project } from "../repo/project.ts";
import { recover } from "../verify/protocol.ts";
import { lockFolder, Session, type SessionOptions } from "../verify/session.ts";
import { progressOf, readProject } from "./open.ts";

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
    session = new Session(await readProject(repository, cwd), GATES, options);
    await recover(session);
    session.project.ledger.removeUnfinishedPack();
    session.project.pins.prune();
    return await work(session);
  } finally {
    await session?.close().catch(() => {});
    await lock.release();
  }
}
