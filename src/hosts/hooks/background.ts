import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import type { Done } from "../../api/done/answer.ts";
import { childEnvironment } from "../../base/environment.ts";
import { explain } from "../../base/errors.ts";
import { acquireLock } from "../../base/lock.ts";
import { BUILD } from "../../generated/build.ts";
import { Repository } from "../../repo/git/repository.ts";
import { type Fingerprint, readTreeState } from "./fingerprint.ts";
import { ownProgram } from "./program.ts";
import { HookState } from "./state.ts";

// `done` runs in a process of its own, so that it outlives the hook's deadline and its crash is not the hook's.

/** `source` is the tree that the run began on, and `records` are those that it left. */
type Run = (Fingerprint & { answer: Done; endedAt: number }) | { error: string };

const RESULT = "result";
// Files that git ignores, such as installed packages, can change an answer too. So one is not kept for long.
const KEEP_ANSWER_MS = 3_600_000;

/** Rejects when `signal` aborts, and leaves the run going. Each result is handed out once. */
export async function runInBackground(repository: Repository, base: string, signal: AbortSignal): Promise<Run> {
  const argv = [ownProgram(), "hook", `check=${base}`];
  const options = { cwd: repository.root, env: childEnvironment(), detached: true, stdio: "ignore" } as const;
  const child = spawn(process.execPath, argv, options);
  const [code, killedBy] = await once(child, "exit", { signal }).finally(() => child.unref());

  const { cache } = new HookState(repository);
  const run = code === 0 ? cache.get<Run>(RESULT, resultKey(base)) : undefined;
  cache.delete(RESULT);
  return run ?? { error: `The check ended with no answer (${killedBy ?? `exit ${code}`}). Run "verdict done".` };
}

/** The other side: runs `done`, unless an earlier run that nobody waited for has answered for this very tree. */
export async function checkAndStore(cwd: string, base: string, signal: AbortSignal | undefined): Promise<void> {
  const repository = await Repository.open(cwd);
  const { cache, folder } = new HookState(repository);
  const lock = await acquireLock(path.join(folder, "run-lock"), { signal });
  try {
    const [tree, { done }] = await Promise.all([readTreeState(repository.root), import("../../api/done/done.ts")]);
    if (isCurrent(cache.get<Run>(RESULT, resultKey(base)), tree)) return;
    cache.delete(RESULT);
    const answer = { ...(await done({ cwd, since: base, signal })), receipts: [] };
    const { records } = await readTreeState(repository.root);
    cache.set(RESULT, resultKey(base), { source: tree.source, records, answer, endedAt: Date.now() } satisfies Run);
  } catch (error) {
    cache.set(RESULT, resultKey(base), { error: explain(error).message } satisfies Run);
  } finally {
    await lock.release();
  }
}

function isCurrent(run: Run | undefined, { source, records }: Fingerprint): boolean {
  if (!run || "error" in run) return false;
  return run.source === source && run.records === records && Date.now() - run.endedAt < KEEP_ANSWER_MS;
}

function resultKey(base: string): string {
  return `${BUILD} ${base}`;
}
