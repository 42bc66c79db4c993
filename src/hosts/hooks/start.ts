import { Repository } from "../../repo/git/repository.ts";
import { SETTINGS_FILE } from "../../repo/settings.ts";
import { listTips } from "./base.ts";
import { digestFile, readTreeState } from "./fingerprint.ts";
import { HookState } from "./state.ts";

/** Notes how the repository stands as a turn begins, so that its stop can tell what the agent did. */
export async function startTurn(cwd: string, session: string): Promise<void> {
  const repository = await Repository.open(cwd);
  const state = new HookState(repository);
  const last = state.turn(session);
  // An interrupted turn had no stop, and some hosts send our own block as a new prompt. That work is still to check.
  if (last && !last.isOver) return;

  const [{ source, records }, tips] = await Promise.all([readTreeState(repository.root), listTips(repository)]);
  state.saveTurn(session, {
    known: last?.isUnfinished ? last.known : tips,
    baseline: { source, records },
    settings: digestFile(repository.root, SETTINGS_FILE),
    isOver: false,
    isUnfinished: last?.isUnfinished && last.baseline?.source === source,
    blocks: 0,
    told: last?.told ?? [],
  });
  if (!last) state.removeOldSessions();
}
