import path from "node:path";
import { safeSubjectState } from "../../api/status.ts";
import { categoriseSubject } from "../../api/totals.ts";
import { unique } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { unlessRefused } from "../../base/errors.ts";
import { readIfPresent, removeTempFiles, replaceFile } from "../../base/files.ts";
import { SPEC_SOURCES } from "../../gates/list.ts";
import { listedTargets } from "../../gates/select.ts";
import { claimsIn } from "../../repo/git/claims.ts";
import type { Project } from "../../repo/project.ts";
import type { Target } from "../../verify/targets.ts";
import type { Queue } from "./queue.ts";

/** How long HEAD must rest before its commits start anything: agents commit in bursts, and often emit an event next. */
export const SETTLE_MS = 1_000;
const MOST_TIPS = 50;

/** Turns new commits into triggers, since agents often skip events. */
export class CommitWatch {
  /** Tips whose whole history has been dealt with, newest first. */
  #seen: string[] | undefined;
  #candidate: { head: string; since: number } | undefined;
  #queued: string | undefined;

  /** Whether a new HEAD is still waiting to settle. */
  get isSettling(): boolean {
    return this.#candidate !== undefined && this.#candidate.head !== this.#queued;
  }

  /** Queues what the commits since the last settled HEAD ask for. `now` does not wait for HEAD to settle. */
  async collect(project: Project, queue: Queue, now: boolean): Promise<void> {
    // What an earlier call queued may never have been answered: only this call's queue counts.
    this.#queued = undefined;
    const head = (await unlessRefused(() => project.snapshots.head()))?.commit;
    this.#seen ??= readSeen(project) ?? saveSeen(project, head ? [head] : []);
    if (head === undefined || head === this.#seen[0] || project.repository.operationUnderWay()) {
      this.#candidate = undefined;
      return;
    }
    if (this.#candidate?.head !== head) this.#candidate = { head, since: performance.now() };
    if (!now && performance.now() - this.#candidate.since < SETTLE_MS) return;

    const mode = project.settings.watch?.commits ?? "claims";
    if (mode !== "off") await queueClaims(project, queue, [head, ...this.#seen.map((tip) => `^${tip}`)]);
    if (mode === "all") await queueStale(project, queue, head);
    this.#queued = head;
  }

  /** Takes the collected commits as seen, once their triggers are answered. */
  settle(project: Project): void {
    if (this.#queued === undefined) return;
    this.#seen = saveSeen(project, unique([this.#queued, ...(this.#seen ?? [])]).slice(0, MOST_TIPS));
    if (this.#candidate?.head === this.#queued) this.#candidate = undefined;
    this.#queued = undefined;
  }
}

// This file is state, not a cache: if it is lost, commits made while the daemon was down are never verified.
function seenFile({ repository }: Project): string {
  return path.join(repository.stateDir, "daemon", "seen-commits");
}

function readSeen(project: Project): string[] | undefined {
  const text = readIfPresent(seenFile(project));
  return text === undefined ? undefined : (text.match(/^[0-9a-f]{40,64}$/gm) ?? []);
}

function saveSeen(project: Project, tips: string[]): string[] {
  removeTempFiles(path.dirname(seenFile(project)));
  replaceFile(seenFile(project), tips.join("\n"));
  return tips;
}

async function queueClaims(project: Project, queue: Queue, revisions: string[]): Promise<void> {
  const claims = await claimsIn(project.repository.git, revisions);
  if (claims.size === 0) return;
  for (const entry of SPEC_SOURCES) {
    const gate = await entry.load();
    for (const [id, commits] of claims) {
      const subject = gate.claimed(id);
      if (subject === undefined) continue;
      for (const { sha } of commits) queue.addCommit({ name: entry.name, gate, subject }, sha256(`commit ${sha}`), id);
    }
  }
}

async function queueStale(project: Project, queue: Queue, head: string): Promise<void> {
  for (const target of (await listedTargets(project)).targets) {
    if (await isDue(project, target)) queue.addCommit(target, sha256(`stale at ${head}`));
  }
}

/** Stale, or never verified though something is bound. A judge costs money, so its first run waits to be asked for. */
async function isDue(project: Project, target: Target): Promise<boolean> {
  const state = await safeSubjectState(project, target);
  if (state.freshness !== "never") return state.freshness === "stale";
  if (project.settings.judge || target.gate.kind === "workflow") return false;
  return [...(await categoriseSubject(project, target, state)).values()].includes("unverified");
}
