import { setTimeout as sleep } from "node:timers/promises";
import { readProject } from "../../api/open.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import type { Inspected } from "../../verify/gate.ts";
import { inputsOf } from "../../verify/inputs.ts";
import { inspectSubject } from "../../verify/subject-state.ts";
import type { Target } from "../../verify/targets.ts";
import { SETTLE_MS } from "./commits.ts";
import { commitsNotInHead } from "./missing-commits.ts";
import type { Job } from "./queue.ts";
import { headSignature } from "./signals.ts";

const POLL_MS = 200;

/** Cancels a run once a newer commit has changed what it verifies: its verdict would be stale on arrival. */
export class Supersession {
  readonly #controller = new AbortController();

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Watches HEAD for as long as `run` takes. The gates with rounds, or with a commit of their own, always finish. */
  async guard<T>(project: Project, job: Job, verified: Inspected, run: () => Promise<T>): Promise<T> {
    if (job.target.gate.kind === "workflow") return run();
    const ended = new AbortController();
    const watching = this.#watch(project, job, verified, ended.signal);
    try {
      return await run();
    } finally {
      ended.abort();
      await watching;
    }
  }

  async #watch(project: Project, job: Job, verified: Inspected, ended: AbortSignal): Promise<void> {
    let seen: string | undefined;
    while (await pause(POLL_MS, ended)) {
      const signature = headSignature(project);
      if (signature === seen) continue;
      seen = signature;
      // If the newer source cannot be read, the run goes on. The next pass reports why.
      if (await isSuperseded(project, job, verified).catch(() => false)) return this.#controller.abort();
    }
  }
}

/** Waits until commits stop coming, so that a burst of them costs one more run and not one each. */
export async function waitUntilHeadRests(project: Project, signal: AbortSignal | undefined): Promise<void> {
  for (let seen = "", now = headSignature(project); now !== seen; now = headSignature(project)) {
    seen = now;
    await pause(SETTLE_MS, signal);
  }
}

async function isSuperseded(project: Project, { target, triggers }: Job, verified: Inspected): Promise<boolean> {
  const { repository, root } = project;
  if (repository.operationUnderWay() || (await repository.head()) === verified.snapshot.revision) return false;
  const newer = await readProject(repository, root);
  // After an amend or a switch of branch, only this run can answer a trigger that names the old commit.
  if ((await commitsNotInHead(newer, [...triggers.values()])).length > 0) return false;
  const before = await inputsOf(project.settings, target.name, verified);
  const subject = await inspectSubject(newer, target);
  const now = await inputsOf(newer.settings, target.name, subject);
  if (before.criteria !== now.criteria || before.settings !== now.settings) return true;
  return before.source !== now.source && (await mayBeUsed(newer, target, verified.snapshot, subject.snapshot));
}

/** What the tests used last time is the best guess at what they use now. A wrong guess costs only time. */
async function mayBeUsed({ ledger }: Project, target: Target, verified: Snapshot, newer: Snapshot): Promise<boolean> {
  const footprint = ledger.history(target.name, target.subject).latest()[0]?.footprint;
  if (footprint?.content === undefined) return true;
  const { explainFootprint } = await import("../../verify/footprint.ts");
  return (await explainFootprint(newer, footprint, await newer.changesSince(verified.commit))) !== undefined;
}

/** False when the signal cut it short. */
function pause(milliseconds: number, signal: AbortSignal | undefined): Promise<boolean> {
  return sleep(milliseconds, true, { signal }).catch(() => false);
}
