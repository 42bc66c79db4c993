import fs from "node:fs";
import path from "node:path";
import { isLocked } from "../base/lock.ts";
import type { Repository } from "../git/repository.ts";

/** What the daemon is doing. */
export interface Activity {
  current?: { gate: string; subject: string; since: string };
  queue: { gate: string; subject: string; triggers: number }[];
}

export interface DaemonStatus extends Activity {
  running: boolean;
  pid?: number;
  started_at?: string;
}

export function daemonLockFolder({ stateDir }: Repository): string {
  return path.join(stateDir, "daemon-lock");
}

function presenceFile({ stateDir }: Repository): string {
  return path.join(stateDir, "daemon.json");
}

/** Tells other processes who holds the daemon's lock and what it is doing. */
export class Presence {
  readonly #file: string;
  readonly #startedAt = new Date().toISOString();

  constructor(repository: Repository) {
    this.#file = presenceFile(repository);
    // A dead daemon's process id must not outlive it here, even on a full disk: another program may have it by now.
    fs.rmSync(this.#file, { force: true });
    this.note({ queue: [] });
  }

  note(activity: Activity): void {
    try {
      fs.writeFileSync(
        `${this.#file}.new`,
        JSON.stringify({ pid: process.pid, started_at: this.#startedAt, ...activity }),
      );
      fs.renameSync(`${this.#file}.new`, this.#file);
    } catch {
      // It is only for `daemon status`, and must never stop a run.
    }
  }
}

/** The lock, not the process id, says whether a daemon lives. */
export async function readPresence(repository: Repository): Promise<DaemonStatus> {
  if (!(await isLocked(daemonLockFolder(repository)))) return { running: false, queue: [] };
  try {
    return { running: true, queue: [], ...JSON.parse(fs.readFileSync(presenceFile(repository), "utf8")) };
  } catch {
    return { running: true, queue: [] };
  }
}
