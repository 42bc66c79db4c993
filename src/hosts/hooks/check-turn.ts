import fs from "node:fs";
import path from "node:path";
import type { Review } from "../../api/done/answer.ts";
import { formatDuration } from "../../base/duration.ts";
import { explain } from "../../base/errors.ts";
import { acquireLock, tryLock } from "../../base/lock.ts";
import type { Repository } from "../../repo/git/repository.ts";
import { SETTINGS_FILE } from "../../repo/settings.ts";
import { runInBackground } from "./background.ts";
import { decideStop, type Finding } from "./decide.ts";
import type { HookEvent, StopOptions } from "./event.ts";
import { digestFile, listTips, readTreeState, type TreeState } from "./fingerprint.ts";
import { reviewLostGoals } from "./goals.ts";
import { type Reply, showsNotices, uncheckedNotice } from "./reply.ts";
import type { HookState, Turn } from "./state.ts";
import { listQuestions, madeFirstCommit } from "./work.ts";

interface Stop extends StopOptions {
  deadlineMs: number;
  startedAt: number;
  repository: Repository;
  state: HookState;
  event: HookEvent;
  tree: TreeState;
}

type Problem = Finding & { problem: string };

const NO_SETTINGS = `This repository has no ${SETTINGS_FILE}. Run "verdict init".`;
const FIRST_COMMIT = `verdict: the first commit has nothing to be compared with, so it was not verified. Run "verdict verify --all".`;
const MOVED = 'Files changed while they were being checked. Run "verdict done".';

/** Answers a stop after something changed. One stop at a time is answered, so that each is counted once. */
export async function checkTurn(stop: Stop): Promise<Reply> {
  const deadline = AbortSignal.timeout(Math.max(0, Math.round(stop.startedAt + stop.deadlineMs - Date.now())));
  const signal = AbortSignal.any([deadline, ...(stop.signal ? [stop.signal] : [])]);
  const describe = (error: unknown): Problem =>
    deadline.aborted ? describeLateCheck(stop) : toProblem(explain(error).message, stop.tree);
  try {
    const lock = (await tryLock(lockFolder(stop))) ?? (await acquireLock(lockFolder(stop), { signal }));
    return await answerOnce(stop, signal, describe).finally(() => lock.release());
  } catch (error) {
    return { notice: uncheckedNotice(describe(error).problem) };
  }
}

/** A check that used to end in time is probably held up by the work, so the agent is sent back to look. */
function describeLateCheck({ state, deadlineMs }: Stop): Problem {
  const problem = `The check takes longer than ${formatDuration(deadlineMs)}, and goes on in the background. The next stop reports it, or run "verdict done".`;
  if ((state.lastCheckMs() ?? deadlineMs) >= deadlineMs) return { problem };
  return { problem: `${problem} The last one ended in time, so a test may hang.`, isAgentsFault: true };
}

function lockFolder({ state }: Stop): string {
  return path.join(state.folder, "lock");
}

async function answerOnce(stop: Stop, signal: AbortSignal, describe: (error: unknown) => Problem): Promise<Reply> {
  const { repository, state, event, caller } = stop;
  const turn: Turn = state.turn(event.session) ?? { isOver: false, blocks: 0, told: [] };
  if (turn.lastStop && isSameStop(turn.lastStop, stop)) {
    turn.lastStop.callers.push(caller);
    state.saveTurn(event.session, turn);
    return turn.lastStop.reply;
  }

  if (!(await hasSettings(repository, turn))) return { notice: uncheckedNotice(NO_SETTINGS) };
  const { finding, tree } = await checkWork(stop, turn, signal).catch((error) => ({
    finding: describe(error),
    tree: stop.tree,
  }));
  const { reply, isSettled, ...counts } = decideStop(turn, finding, {
    showsNotices: showsNotices(event.host),
    source: tree.source,
    changedSource: turn.baseline?.source !== tree.source,
  });

  if (reply.block === undefined && (await madeFirstCommit(repository, turn, tree))) reply.notice ??= FIRST_COMMIT;

  const lastStop = { at: Date.now(), source: tree.source, callers: [caller], reply };
  const next = { ...turn, ...counts, lastStop, isOver: isSettled };
  if (isSettled) {
    next.baseline = { source: tree.source, records: tree.records };
    next.settings = digestFile(repository.root, SETTINGS_FILE);
  }
  if (isSettled && !next.isUnfinished) {
    next.head = tree.head;
    next.tips = listTips(tree);
  }
  if (state.saveTurn(event.session, next) || reply.block === undefined) return reply;
  // If the number of blocks cannot be saved, the limit is never reached and the agent would be blocked forever.
  return { notice: uncheckedNotice(`${state.folder} cannot be written. Run "verdict done".`) };
}

/** A second firing either began before the first was answered, or comes from another settings file. */
function isSameStop(last: NonNullable<Turn["lastStop"]>, { tree, caller, startedAt }: Stop): boolean {
  const overlaps = startedAt < last.at && last.at <= Date.now();
  return last.source === tree.source && (overlaps || !last.callers.includes(caller));
}

/** What `done` says, and the tree as the run left it. */
async function checkWork(stop: Stop, turn: Turn, signal: AbortSignal): Promise<{ finding: Finding; tree: TreeState }> {
  const { repository } = stop;
  // During a conflict the settings and the specs may be unreadable, and `done` answers without them.
  const isConflicted = (await repository.conflictedPaths()).length > 0;
  const lostGoals = turn.goals?.length && !isConflicted ? await reviewLostGoals(repository.root, turn.goals) : [];
  const uncommitted = [...reviewSettings(stop, turn), ...lostGoals];
  const questions = isConflicted ? [{}] : await listQuestions(repository, turn, stop.tree);
  if (questions.length + uncommitted.length === 0) return { finding: {}, tree: stop.tree };

  const run = await runInBackground(repository, questions.length > 0 ? questions : [{}], signal);
  const tree = await readTreeState(repository.root);
  if ("error" in run) return { finding: toProblem(run.error, tree), tree };
  if (run.source !== tree.source && run.answer.next.length === 0) return { finding: { problem: MOVED }, tree };

  const review = [...run.answer.review];
  const reported = [...review, ...run.answer.approved];
  const isReported = ({ what, criterion }: Review): boolean =>
    reported.some((item) => (criterion ? item.criterion === criterion : item.what === what));
  review.push(...uncommitted.filter((item) => !isReported(item)));
  return { finding: { answer: { ...run.answer, review } }, tree };
}

/** The agent can fix a problem that names an uncommitted file, or that begins with the folder of one. */
function toProblem(problem: string, { uncommitted }: TreeState): Problem {
  const folder = /^\S+\/(?= )/.exec(problem)?.[0];
  const isNamed = (file: string): boolean => problem.includes(file) || (!!folder && file.startsWith(folder));
  return { problem, isAgentsFault: uncommitted.some(isNamed) };
}

/** Settings that the work removed still count: `done` then asks for a person. */
async function hasSettings({ root, git }: Repository, turn: Turn): Promise<boolean> {
  if (turn.settings || fs.existsSync(path.join(root, SETTINGS_FILE))) return true;
  return Boolean(await git.attempt(["rev-list", "-1", "HEAD", "--", SETTINGS_FILE]));
}

/** `done` compares the settings with the base's, so it cannot see an edit to ones that were never committed. */
function reviewSettings({ repository }: Stop, { settings }: Turn): Review[] {
  const now = digestFile(repository.root, SETTINGS_FILE);
  if (!settings || settings === now) return [];
  const why = `The settings were ${now ? "edited" : "deleted"} during this turn.`;
  return [{ what: "settings_changed", at: SETTINGS_FILE, why }];
}
