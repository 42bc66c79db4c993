import { setTimeout as sleep } from "node:timers/promises";
import type { CallOptions } from "../../api/open.ts";
import { Refusal } from "../../base/errors.ts";

/** One call from the host, as far as a job needs to know it. */
export interface Caller {
  /** Aborts when the host cancels the call. */
  signal: AbortSignal;
  onProgress(line: string): void;
}

interface Job<T> {
  result: Promise<T>;
  controller: AbortController;
  lastLine: string;
  listeners: Set<Caller>;
}

export type Waited<T> = { value: T } | { running: string; lastLine: string };

/** Work that may take longer than a host waits for one call. Each result is handed out once. */
export class Jobs<T> {
  readonly #patienceMs: number;
  readonly #jobs = new Map<string, Job<T>>();
  #count = 0;

  constructor(patienceMs: number) {
    this.#patienceMs = patienceMs;
  }

  start(work: (call: CallOptions) => Promise<T>, caller: Caller): Promise<Waited<T>> {
    const id = `run-${++this.#count}`;
    const controller = new AbortController();
    const onProgress = (line: string): void => {
      job.lastLine = line;
      for (const listener of job.listeners) listener.onProgress(line);
    };
    const result = Promise.resolve().then(() => work({ signal: controller.signal, onProgress }));
    const job: Job<T> = { result, controller, lastLine: "", listeners: new Set() };
    this.#jobs.set(id, job);
    return this.wait(id, caller);
  }

  async wait(id: string, caller: Caller): Promise<Waited<T>> {
    const job = this.#jobs.get(id);
    if (!job) throw new Refusal("USAGE", `No run "${id}" is waiting. Call the tool that started it again.`);
    const cancel = (): void => job.controller.abort();
    caller.signal.addEventListener("abort", cancel);
    job.listeners.add(caller);
    try {
      const hasEnded = Promise.allSettled([job.result]);
      const timeUp = sleep(this.#patienceMs, undefined, { ref: false });
      if (!(await Promise.race([hasEnded, timeUp]))) return { running: id, lastLine: job.lastLine };
      this.#jobs.delete(id);
      return { value: await job.result };
    } finally {
      caller.signal.removeEventListener("abort", cancel);
      job.listeners.delete(caller);
    }
  }

  /** Stops all work, and waits until it has let go of its locks and processes. */
  async stop(): Promise<void> {
    const jobs = [...this.#jobs.values()];
    for (const { controller } of jobs) controller.abort();
    await Promise.allSettled(jobs.map(({ result }) => result));
  }
}
