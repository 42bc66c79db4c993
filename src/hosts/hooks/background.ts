import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import type { Done } from "../../api/done/answer.ts";
import { childEnvironment } from "../../base/environment.ts";
import { explain } from "../../base/errors.ts";
import { acquireLock, type Lock } from "../../base/lock.ts";
import { BUILD } from "../../generated/build.ts";
import { Repository } from "../../repo/git/repository.ts";
import { type Fingerprint, readTreeState } from "./fingerprint.ts";
import { ownProgram } from "./program.ts";
import { HookState } from "./state.ts";
import type { Question } from "./work.ts";

// `done` runs in a process of its own, so that it outlives the hook's deadline and its crash is not the hook's.

export type Answer = Done & Pick<Question, "branch">;
/** `source` is the tree that the run began on, and `records` are those that it left. */
type Run = (Fingerprint & { answer: Answer; endedAt: number }) | { error: string };

const RESULT = "result";
// Ignored files, such as installed packages, can change the result of `done` too, so a stored result expires quickly.
const KEEP_ANSWER_MS = 3_600_000;
const POLL_MS = 250;

/** Rejects when `signal` aborts, and leaves the run going. Each result is handed out once. */
export async function runInBackground(
  repository: Repository,
  questions: readonly Question[],
  signal: AbortSignal,
): Promise<Run> {
  const state = new HookState(repository);
  const request = JSON.stringify(questions);
  // The hook itself waits for an earlier run, so that no process is left waiting after the deadline.
  await (await lockRun(state, signal)).release();
  const options = { cwd: repository.root, env: childEnvironment(), detached: true, stdio: "ignore" } as const;
  const child = spawn(process.execPath, [ownProgram(), "hook", `check=${request}`], options);
  const [code, killedBy] = await once(child, "exit", { signal }).finally(() => child.unref());

  const run = code === 0 ? state.cache.get<Run>(RESULT, resultKey(request)) : undefined;
  state.cache.delete(RESULT);
  return run ?? { error: `The check ended with no answer (${killedBy ?? `exit ${code}`}). Run "verdict done".` };
}

/** The background process: runs `done`, unless an earlier run has left an uncollected result for the same tree. */
export async function checkAndStore(cwd: string, request: string, signal: AbortSignal | undefined): Promise<void> {
  const repository = await Repository.open(cwd);
  const state = new HookState(repository);
  const { cache } = state;
  const askedFor = state.latestStop();
  const lock = await lockRun(state, signal);
  let watcher: NodeJS.Timeout | undefined;
  try {
    const tree = await readTreeState(repository.root);
    if (isCurrent(cache.get<Run>(RESULT, resultKey(request)), tree)) return;
    cache.delete(RESULT);
    // A run on files that have since changed would only hold up the next one, for as long as a test may hang.
    const outdated = new AbortController();
    watcher = setInterval(() => {
      if (![undefined, askedFor, tree.source].includes(state.latestStop())) outdated.abort();
    }, POLL_MS);
    const stopped = AbortSignal.any([outdated.signal, ...(signal ? [signal] : [])]);
    const startedAt = Date.now();
    const answer = await answerAll(cwd, JSON.parse(request), stopped);
    state.noteCheck(Date.now() - startedAt);
    const { records } = await readTreeState(repository.root);
    cache.set(RESULT, resultKey(request), { source: tree.source, records, answer, endedAt: Date.now() } satisfies Run);
  } catch (error) {
    cache.set(RESULT, resultKey(request), { error: explain(error).message } satisfies Run);
  } finally {
    clearInterval(watcher);
    await lock.release();
  }
}

/** The first answer with something to fix, or else the first that needs a person, or else the first. */
async function answerAll(cwd: string, questions: readonly Question[], signal: AbortSignal): Promise<Answer> {
  const { done } = await import("../../api/done/done.ts");
  let worst: Answer | undefined;
  for (const { branch, since } of questions) {
    const answer = { ...(await done({ cwd, since, branch, signal, atStop: true })), receipts: [], branch };
    if (answer.next.length > 0) return answer;
    if (!worst || (worst.done && !answer.done)) worst = answer;
  }
  if (!worst) throw new Error("The hook was given nothing to check.");
  return worst;
}

function lockRun({ folder }: HookState, signal: AbortSignal | undefined): Promise<Lock> {
  return acquireLock(path.join(folder, "run-lock"), { signal });
}

function isCurrent(run: Run | undefined, { source, records }: Fingerprint): boolean {
  if (!run || "error" in run) return false;
  return run.source === source && run.records === records && Date.now() - run.endedAt < KEEP_ANSWER_MS;
}

function resultKey(request: string): string {
  return `${BUILD} ${request}`;
}
