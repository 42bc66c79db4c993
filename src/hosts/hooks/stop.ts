import type { HookEvent, Host, StopOptions } from "./event.ts";
import { findSessionRepository } from "./find-repository.ts";
import { readTreeState } from "./fingerprint.ts";
import type { Reply } from "./reply.ts";
import { HookState } from "./state.ts";

// The hosts wait 600, 60 and 30 seconds. Cursor does not say how long.
const DEADLINES_MS: Record<Host, number> = {
  claude: 300_000,
  gemini: 50_000,
  copilot: 25_000,
  vscode: 25_000,
  cursor: 25_000,
};
const STILL_NOT_DONE =
  'verdict: the work was not done at the last check, and no file has changed since. "verdict done" says what to fix.';

/** Whether the agent may stop. A turn that changed nothing loads and runs nothing more. */
export async function answerStop(event: HookEvent, options: StopOptions): Promise<Reply> {
  if (event.wasCutShort) return {};
  const startedAt = Date.now();
  const repository = await findSessionRepository(options.cwd, event.session);
  const state = new HookState(repository);
  const tree = await readTreeState(repository.root);
  state.noteStop(tree.source);
  const turn = state.turn(event.session);
  if (turn?.baseline?.source === tree.source && turn.baseline.records === tree.records) {
    const reminder = `not done ${tree.source}`;
    const reminds = turn.isUnfinished && !turn.told.includes(reminder);
    const told = reminds ? [...turn.told, reminder] : turn.told;
    if (!turn.isOver || reminds) state.saveTurn(event.session, { ...turn, told, isOver: true, blocks: 0 });
    return reminds ? { notice: STILL_NOT_DONE } : {};
  }
  const { checkTurn } = await import("./check-turn.ts");
  const deadlineMs = options.deadlineMs ?? DEADLINES_MS[event.host];
  return checkTurn({ ...options, deadlineMs, startedAt, repository, state, event, tree });
}
