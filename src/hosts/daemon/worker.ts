import fs from "node:fs";
import { type CallOptions, progressOf } from "../../api/open.ts";
import { replayViews } from "../../api/rebuild.ts";
import { withSession } from "../../api/session.ts";
import { groupBy } from "../../base/collections.ts";
import { formatDuration } from "../../base/duration.ts";
import { Interrupted, messageOf, throwIfInterrupted } from "../../base/errors.ts";
import type { Project } from "../../repo/project.ts";
import { pendingFile } from "../../verify/pending.ts";
import type { Session } from "../../verify/session.ts";
import { keyOf, type Target } from "../../verify/targets.ts";
import { answerJob, appendAnswer } from "./answer.ts";
import { Arrivals } from "./arrivals.ts";
import { CommitWatch } from "./commits.ts";
import { Inbox } from "./inbox.ts";
import type { Presence } from "./presence.ts";
import { type Job, Queue } from "./queue.ts";
import { Retries } from "./retries.ts";
import { Supersession, waitUntilHeadRests } from "./supersession.ts";

export interface PassOptions extends CallOptions {
  /** Waits between the retries of a blocked run; their number is the number of retries. */
  retryDelaysMs?: readonly number[];
}

export interface PassMode {
  /** Do not wait for HEAD or arriving receipts to settle. */
  now?: boolean;
  /** Answer what waits with `verify.skipped`, and run nothing. */
  skip?: boolean;
}

// A rewritten event log can lose an answer. If that keeps happening, the daemon must not answer in an endless loop.
const MOST_REPEATS = 3;
const FROM_NOW = { reason: "from-now", message: "it came before --from-now" };

/** Catches up from what is on disk. Between passes it keeps only what saves reading it all again. */
export class Worker {
  readonly arrivals = new Arrivals();
  readonly #commits = new CommitWatch();
  readonly #inbox: Inbox;
  readonly #retries: Retries;
  readonly #presence: Presence;
  readonly #options: PassOptions;
  readonly #warn: (line: string) => void;
  /** The last queue that was answered, and how often in a row. */
  #answered: { signature: string; times: number } | undefined;

  constructor(project: Project, options: PassOptions, warn: (line: string) => void, presence: Presence) {
    this.#presence = presence;
    this.#inbox = new Inbox(project.cache, warn);
    this.#retries = new Retries(options.retryDelaysMs);
    this.#options = options;
    this.#warn = warn;
  }

  /** Whether a pass is needed although nothing has changed on disk. */
  get hasWorkDue(): boolean {
    return this.#commits.isSettling || this.arrivals.isSettling || this.#retries.due().length > 0;
  }

  /** Answers all that waits. Returns whether it did anything, in which case more may have come meanwhile. */
  async pass(project: Project, mode: PassMode): Promise<boolean> {
    const queue = await this.#collect(project, mode);
    const arrived = await this.arrivals.collect(project, mode.now === true);
    if (queue.isEmpty && arrived.length === 0 && !fs.existsSync(pendingFile(project.repository))) {
      this.#answered = undefined;
      this.#commits.settle(project);
      this.#inbox.settle(project.cache, queue.landed);
      return false;
    }
    const { signal } = this.#options;
    const supersession = new Supersession();
    const options = { ...this.#options, signal: AbortSignal.any([supersession.signal, ...(signal ? [signal] : [])]) };
    try {
      return await withSession(project, options, (session) => this.#work(session, arrived, mode, supersession));
    } catch (error) {
      if (!(error instanceof Interrupted) || signal?.aborted || !supersession.signal.aborted) throw error;
      // Its triggers have no answer yet, so the next pass finds them again.
      progressOf(options)("Cancelled: a newer commit changes what was being verified.");
      await waitUntilHeadRests(project, signal);
      return true;
    }
  }

  async #work(
    session: Session,
    arrived: readonly Target[],
    mode: PassMode,
    supersession: Supersession,
  ): Promise<boolean> {
    const { events } = session.project;
    this.#updateViews(session, arrived);
    // Waiting for the lock takes time, and recovery may answer triggers, so the queue is read again.
    const current = await this.#collect(session.project, mode);
    const { signature } = current;
    const times = signature === this.#answered?.signature ? this.#answered.times : 0;
    if (times >= MOST_REPEATS && !current.isEmpty) {
      this.#warn(`Answers keep vanishing from ${events.name}; they are given again with the next trigger.`);
      return false;
    }
    const before = events.appended;
    await this.#answer(session, current, mode, supersession);
    if (events.appended > before) this.#answered = { signature, times: times + 1 };
    return events.appended > 0;
  }

  async #collect(project: Project, { now = false }: PassMode): Promise<Queue> {
    // The log is read before HEAD, so that the commit of every event read is already there.
    this.#inbox.catchUp(project.events);
    const queue = new Queue(project, this.#inbox);
    await queue.addLandedFiles(this.#warn);
    await queue.addEvents();
    await queue.addAcceptances();
    await this.#commits.collect(project, queue, now || !queue.isEmpty).catch((error) => {
      // A failure to read commits must not delay queued events. The next pass hits the same error and reports it.
      if (queue.isEmpty) throw error;
    });
    for (const target of this.#retries.due()) queue.jobFor(target);
    return queue;
  }

  #updateViews(session: Session, arrived: readonly Target[]): void {
    for (const target of session.project.settings.views === "off" ? [] : arrived) {
      try {
        this.#replay(session, target);
      } catch (error) {
        const hint = 'Once that is fixed, run "verdict rebuild".';
        this.#warn(`The views of ${keyOf(target)} were not written (${messageOf(error)}). ${hint}`);
      }
    }
    this.arrivals.markProjected(session.project, arrived);
  }

  #replay({ project, progress }: Session, target: Target): void {
    const { drift, damaged } = replayViews(project, [target], {});
    for (const { path, state, mended } of drift) {
      if (mended) progress(`Rebuilt ${path} (it was ${state}).`);
      else this.#warn(`${path} does not match the ledger. Run "verdict rebuild" to see why.`);
    }
    for (const { path, message } of damaged) this.#warn(`${path} ${message}.`);
  }

  async #answer(session: Session, queue: Queue, { skip }: PassMode, supersession: Supersession): Promise<void> {
    for (const [message, group] of groupBy(queue.unreadable.values(), (trigger) => trigger.message)) {
      const ids = group.map(({ id }) => id);
      await appendAnswer(session, "verify.refused", undefined, ids, { code: group[0]?.code, message });
    }
    const jobs = [...queue.jobs.values()];
    const failures: unknown[] = [];
    for (let job = jobs.shift(); job; job = jobs.shift()) {
      try {
        throwIfInterrupted(session.signal);
        if (skip) await appendAnswer(session, "verify.skipped", job.target, [...job.triggers.keys()], FROM_NOW);
        else await this.#run(session, job, jobs, supersession);
      } catch (error) {
        // One subject's read-only folder must not hold up the others. A run that is still pending does.
        failures.push(error);
        if (session.signal?.aborted || fs.existsSync(pendingFile(session.project.repository))) break;
      }
    }
    this.#presence.note({ queue: [] });
    if (failures.length > 0) throw failures[0];
  }

  async #run(session: Session, job: Job, later: readonly Job[], supersession: Supersession): Promise<void> {
    const { target, triggers } = job;
    this.#presence.note({
      current: { gate: target.name, subject: target.subject, since: new Date().toISOString() },
      queue: later.map((next) => ({
        gate: next.target.name,
        subject: next.target.subject,
        triggers: next.triggers.size,
      })),
    });
    const wasProjected = this.arrivals.isProjected(session.project, target);
    const receipt = await answerJob(session, job, supersession);
    if (receipt && wasProjected) this.arrivals.markProjected(session.project, [target]);
    const delay = this.#retries.note(target, receipt, triggers.size > 0);
    if (delay !== undefined) session.progress(`${keyOf(target)} is blocked; trying again in ${formatDuration(delay)}.`);
  }
}
