import { SETTINGS_FILE } from "../../repo/settings.ts";
import { findSessionRepository } from "./find-repository.ts";
import { digestFile, listTips, readTreeState, type TreeState } from "./fingerprint.ts";
import type { Goal } from "./goals.ts";
import { HookState } from "./state.ts";

/** Notes how the repository stands as a turn begins, so that its stop can tell what the agent did. */
export async function startTurn(cwd: string, session: string): Promise<void> {
  const repository = await findSessionRepository(cwd, session);
  const state = new HookState(repository);
  const last = state.turn(session);
  // An interrupted turn had no stop, and some hosts send our own block as a new prompt. That work is still to check.
  if (last && !last.isOver) return;

  const tree = await readTreeState(repository.root);
  const { source, records } = tree;
  const isAsLeft = last?.baseline?.source === source;
  const turn = {
    head: last?.isUnfinished ? last.head : tree.head,
    tips: last?.isUnfinished ? last.tips : listTips(tree),
    baseline: { source, records },
    settings: digestFile(repository.root, SETTINGS_FILE),
    isOver: false,
    isUnfinished: last?.isUnfinished && isAsLeft,
    blocks: 0,
    told: last?.told ?? [],
  };
  // It is saved before the slower steps too, in case the host does not wait for them.
  state.saveTurn(session, turn);
  if (!last && turn.settings) await (await import("../../repo/base.ts")).noteAdoption(repository);
  // The agent may rewrite criteria and tests that it drafted itself in the last turn.
  const goals = isAsLeft ? last.goals : await readGoals(repository.root, tree);
  if (goals?.length) state.saveTurn(session, { ...turn, goals });
  if (!last) state.removeOldSessions();
}

async function readGoals(root: string, { uncommitted }: TreeState): Promise<Goal[]> {
  return uncommitted.length === 0 ? [] : (await import("./goals.ts")).listUncommittedGoals(root, uncommitted);
}
