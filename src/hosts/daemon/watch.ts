import fs from "node:fs";
import { openProject, progressOf, readProject } from "../../api/open.ts";
import { explain, isStorageError, Refusal } from "../../base/errors.ts";
import { tryLock } from "../../base/lock.ts";
import { withSnapshots } from "../../repo/git/snapshot-store.ts";
import type { Project } from "../../repo/project.ts";
import { daemonLockFolder, Presence } from "./presence.ts";
import { diskSignature, watchFiles } from "./signals.ts";
import { type PassMode, type PassOptions, Worker } from "./worker.ts";

export interface WatchOptions extends PassOptions {
  /** Catch up, then return. */
  once?: boolean;
  /** Answer the triggers that already wait with `verify.skipped`. */
  fromNow?: boolean;
  /** Called once after each spell of work, when nothing has happened for a few seconds. */
  onRest?: () => void;
}

const POLL_MS = 1_000;
const SETTLING_POLL_MS = 250;
const REST_MS = 3_000;
const LONGEST_BACK_OFF_MS = 30_000;

/** The daemon. It runs until `signal` aborts; a run that is cut short leaves its triggers for the next start. */
export async function watch(options: WatchOptions = {}): Promise<void> {
  const opened = await openProject(options);
  // Subjects in events are paths from the root, wherever the daemon was started.
  const project = { ...opened, cwd: opened.root };
  project.events.locate();
  const lock = await tryLock(daemonLockFolder(project.repository));
  if (!lock) {
    throw new Refusal(
      "DAEMON_RUNNING",
      'A daemon is already watching this worktree. See "verdict daemon status", or stop it first.',
    );
  }
  try {
    const presence = new Presence(project.repository);
    const warn = warner(progressOf(options));
    const worker = new Worker(project, options, warn, presence);
    if (options.fromNow) await drain(worker, project, { now: true, skip: true });
    if (options.once) await drain(worker, project, { now: true });
    else await serve(worker, project, options, warn);
  } catch (error) {
    if (!options.signal?.aborted) throw error;
  } finally {
    await lock.release();
  }
}

/** Runs worker passes until one finds nothing to do. Returns the project as the last pass read it. */
async function drain(worker: Worker, { repository, root }: Project, mode: PassMode): Promise<Project> {
  for (;;) {
    const project = await readProject(repository, root);
    if (!(await withSnapshots(() => worker.pass(project, mode)))) return project;
  }
}

async function serve(
  worker: Worker,
  first: Project,
  options: WatchOptions,
  warn: (line: string) => void,
): Promise<void> {
  const { signal } = options;
  const alarm = new Alarm();
  const stopWatching = await watchFiles(first, alarm.ring, warn);
  signal?.addEventListener("abort", alarm.ring);
  let project = first;
  let seen: string | undefined;
  let failures = 0;
  let retryAt = 0;
  let restAt: number | undefined;
  // A file change cannot fix a disk error, so after one only the back-off timer starts a retry.
  let isDiskAtFault = false;
  try {
    for (let isFirst = true; !signal?.aborted; isFirst = false) {
      if (!fs.existsSync(first.repository.gitDir))
        throw new Refusal("NO_REPOSITORY", `${first.root} is no longer a repository.`);
      try {
        const signature = diskSignature(project) + worker.arrivals.signature(project.root);
        const isDue = failures > 0 ? Date.now() >= retryAt : worker.hasWorkDue;
        if (isDue || (signature !== seen && !isDiskAtFault)) {
          seen = signature;
          project = await drain(worker, project, { now: isFirst });
          failures = 0;
          isDiskAtFault = false;
          restAt = performance.now() + REST_MS;
        } else if (restAt !== undefined && performance.now() >= restAt) {
          restAt = undefined;
          options.onRest?.();
        }
      } catch (error) {
        if (signal?.aborted) break;
        warn(`${explain(error).message} The daemon will keep trying.`);
        isDiskAtFault = isStorageError(error);
        retryAt = Date.now() + Math.min(POLL_MS * 2 ** failures++, LONGEST_BACK_OFF_MS);
      }
      if (isFirst) progressOf(options)(`Watching ${project.events.name}, receipts/ and HEAD.`);
      await alarm.sleep(worker.hasWorkDue ? SETTLING_POLL_MS : POLL_MS);
    }
  } finally {
    signal?.removeEventListener("abort", alarm.ring);
    await stopWatching();
  }
}

/** Warns, but not of the same thing twice within a few minutes: a lasting fault must not flood the log. */
function warner(progress: (line: string) => void): (line: string) => void {
  const recent = new Map<string, number>();
  return (line) => {
    for (const [earlier, at] of recent) if (Date.now() - at > 600_000) recent.delete(earlier);
    // The same fault names another temporary file each time.
    const fault = line.replace(/[0-9a-f]{12,}/g, "");
    if (recent.has(fault)) return;
    recent.set(fault, Date.now());
    progress(`Warning: ${line}`);
  };
}

/** A sleep that `ring` ends early. A ring while nothing is sleeping ends the next sleep immediately. */
class Alarm {
  #hasRung = false;
  #wake: (() => void) | undefined;

  readonly ring = (): void => {
    this.#hasRung = true;
    this.#wake?.();
  };

  async sleep(milliseconds: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    if (!this.#hasRung) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        timer = setTimeout(resolve, milliseconds);
      });
    }
    clearTimeout(timer);
    this.#hasRung = false;
  }
}
