import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { childEnvironment } from "../../base/environment.ts";
import { errorCode, Refusal } from "../../base/errors.ts";
import { ensureFolder } from "../../base/files.ts";
import type { Repository } from "../../repo/git/repository.ts";
import { type DaemonStatus, readPresence, runsElsewhere } from "./presence.ts";

/** Set for a daemon that was started in the background, which writes its own log. */
export const BACKGROUND = "VERDICT_BACKGROUND";
const POLL_MS = 25;
const PATIENCE_MS = 15_000;

/** Starts `argv` (a `verdict watch`) apart from this terminal, and returns once it holds the daemon's lock. */
export async function startInBackground(repository: Repository, argv: readonly string[]): Promise<DaemonStatus> {
  ensureFolder(repository.stateDir);
  const env = { ...childEnvironment(), [BACKGROUND]: "1" };
  const child = spawn(process.execPath, argv, { cwd: repository.root, env, detached: true, stdio: "ignore" });
  let hasEnded = false;
  const end = (): void => {
    hasEnded = true;
  };
  child.once("exit", end).once("error", end).unref();
  // On a full disk the daemon cannot record its process id, so the wait for that id has a deadline.
  for (const deadline = Date.now() + PATIENCE_MS; ; ) {
    await sleep(POLL_MS);
    const status = await readPresence(repository);
    if (status.running && (status.pid === child.pid || hasEnded || Date.now() > deadline)) return status;
    if (hasEnded) throw new Refusal("DAEMON_FAILED", 'The daemon ended at once. "verdict daemon logs" says why.');
  }
}

/** Asks the daemon to stop, and kills it if it does not. Either way no receipt is lost, and no trigger. */
export async function stopDaemon(repository: Repository, { pid }: DaemonStatus): Promise<void> {
  if (pid === undefined) throw new Refusal("DAEMON_STARTING", "The daemon is still starting. Try again in a moment.");
  if (runsElsewhere(repository)) {
    throw new Refusal("DAEMON_ELSEWHERE", 'The daemon runs in another container. Run "verdict daemon stop" there.');
  }
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if (errorCode(error) !== "ESRCH") throw error;
    }
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      const status = await readPresence(repository);
      if (!status.running || status.pid !== pid) return;
    }
  }
  throw new Refusal(
    "DAEMON_STUCK",
    `The daemon (process ${pid}) did not stop. It may be waiting for a disk; try again.`,
  );
}
