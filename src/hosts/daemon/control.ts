import path from "node:path";
import { fileURLToPath } from "node:url";
import { type CallOptions, openRepository, readProject } from "../../api/open.ts";
import { startInBackground, stopDaemon as stopProcess } from "./background.ts";
import { LogFile } from "./log-file.ts";
import { type DaemonStatus, readPresence } from "./presence.ts";

export interface StartDaemonOptions extends CallOptions {
  /** Answer the triggers that already wait with `verify.skipped`. */
  fromNow?: boolean;
}

/** Starts the daemon in the background, unless one is running. It outlives the caller. */
export async function startDaemon(options: StartDaemonOptions = {}): Promise<DaemonStatus> {
  const repository = await openRepository(options);
  // Bad settings are refused here, where the caller sees it.
  (await readProject(repository, repository.root)).events.locate();
  const status = await readPresence(repository);
  if (status.running) return status;
  // The build puts the command and every chunk in one folder.
  const command = path.join(path.dirname(fileURLToPath(import.meta.url)), "verdict.js");
  return startInBackground(repository, [command, "watch", ...(options.fromNow ? ["--from-now"] : [])]);
}

/** Stops the daemon, if one is running. */
export async function stopDaemon(options: CallOptions = {}): Promise<DaemonStatus> {
  const repository = await openRepository(options);
  const status = await readPresence(repository);
  if (status.running) await stopProcess(repository, status);
  return readPresence(repository);
}

/** Whether a daemon is running, and what it is doing. */
export async function daemonStatus(options: CallOptions = {}): Promise<DaemonStatus> {
  return readPresence(await openRepository(options));
}

/** What the daemon has logged in the background. */
export async function daemonLogs(options: CallOptions = {}): Promise<{ lines: string[] }> {
  const text = new LogFile(await openRepository(options)).read();
  return { lines: text.split("\n").filter(Boolean) };
}
