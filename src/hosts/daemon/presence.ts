import fs from "node:fs";
import path from "node:path";
import { attempt, bestEffort } from "../../base/errors.ts";
import { listFolder } from "../../base/files.ts";
import { isLocked } from "../../base/lock.ts";
import { pidNamespace } from "../../base/temp.ts";
import type { Repository } from "../../repo/git/repository.ts";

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

interface Identity {
  pid: number;
  started_at: string;
  /** Ties the note to one hold of the lock: another program may have a dead daemon's process id by now. */
  holder: string;
  /** The PID namespace of `pid`. In another container the same number belongs to a different process. */
  pidSpace: string;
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
  readonly #identity: Identity;

  constructor(repository: Repository) {
    this.#file = presenceFile(repository);
    const started_at = new Date().toISOString();
    this.#identity = { pid: process.pid, started_at, holder: holderOf(repository), pidSpace: pidNamespace() };
    this.note({ queue: [] });
  }

  note(activity: Activity): void {
    // The file is only for `daemon status`, so failing to write it must never stop a run.
    bestEffort(() => {
      fs.writeFileSync(`${this.#file}.new`, JSON.stringify({ ...this.#identity, ...activity }));
      fs.renameSync(`${this.#file}.new`, this.#file);
    });
  }
}

/** The lock, not the process id, says whether a daemon lives. */
export async function readPresence(repository: Repository): Promise<DaemonStatus> {
  if (!(await isLocked(daemonLockFolder(repository)))) return { running: false, queue: [] };
  const { holder: _, pidSpace: __, ...shown } = readNote(repository) ?? {};
  return { running: true, queue: [], ...shown };
}

/** Whether a signal sent from here to the daemon's process id would reach another process. */
export function runsElsewhere(repository: Repository): boolean {
  const note = readNote(repository);
  return note !== undefined && note.pidSpace !== pidNamespace();
}

function readNote(repository: Repository): Partial<Identity & Activity> | undefined {
  return attempt(() => {
    const note: Identity & Activity = JSON.parse(fs.readFileSync(presenceFile(repository), "utf8"));
    return note.holder === holderOf(repository) ? note : undefined;
  });
}

function holderOf(repository: Repository): string {
  return listFolder(daemonLockFolder(repository))[0]?.name ?? "";
}
