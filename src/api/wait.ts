import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { digestOf } from "../base/digest.ts";
import type { ErrorCode } from "../base/error-codes.ts";
import { Refusal, throwIfInterrupted } from "../base/errors.ts";
import { ifPresent } from "../base/files.ts";
import { isLocked } from "../base/lock.ts";
import { type Selection, singleTarget } from "../gates/select.ts";
import type { Receipt } from "../generated/receipt.ts";
import type { Cursor } from "../ledger/event-log.ts";
import { subjectFolder } from "../ledger/paths.ts";
import type { Project } from "../repo/project.ts";
import { pendingFile } from "../verify/pending.ts";
import { lockFolder } from "../verify/session.ts";
import { subjectState } from "../verify/subject-state.ts";
import { keyOf, type Target } from "../verify/targets.ts";
import { appendTrigger, REQUESTED } from "./emit.ts";
import { type CallOptions, openProject, progressOf, readProject } from "./open.ts";

const POLL_MS = 50;
// A receipt can also become current because the source went back to what it verified.
const REREAD_MS = 2_000;

/** Asks the daemon for a run, and waits for a current receipt from anyone. Undefined if none comes in time. */
export async function wait(options: CallOptions & Selection & { timeoutMs: number }): Promise<Receipt | undefined> {
  const project = await openProject(options);
  const target = await singleTarget(project, options);
  const deadline = performance.now() + options.timeoutMs;
  const folder = path.join(project.root, subjectFolder(target.name, target.subject));
  const changedAt = (): number | undefined => ifPresent(() => fs.statSync(folder).mtimeMs);
  let request: { inputs: string; assertNotRefused(): void } | undefined;

  for (let isFirst = true; isFirst || performance.now() < deadline; isFirst = false) {
    const seen = changedAt();
    const latest = await readProject(project.repository, project.cwd);
    const { freshness, receipt, refusal, damaged, now } = await subjectState(latest, target);
    if (freshness === "current" && damaged.length === 0) {
      await waitForAnnouncement(project, deadline);
      return receipt;
    }
    // Other gates count rounds, and refuse work that is merely unfinished. Their workflow says when to run.
    if (target.gate.kind === "spec") {
      if (refusal) throw refusal;
      const inputs = digestOf(now?.inputs);
      // A refused run leaves no receipt, so waiting on would only end in the time limit.
      if (request?.inputs === inputs) request.assertNotRefused();
      else request = { inputs, assertNotRefused: requestRun(latest, target) };
    }
    if (isFirst) progressOf(options)(`Waiting for a current verdict on ${keyOf(target)}.`);
    const until = Math.min(deadline, performance.now() + REREAD_MS);
    while (performance.now() < until && changedAt() === seen) {
      await sleep(POLL_MS);
      throwIfInterrupted(options.signal);
    }
  }
  return undefined;
}

/** A run has its receipt a moment before its views and its event. */
async function waitForAnnouncement(project: Project, deadline: number): Promise<void> {
  const isFinishing = async (): Promise<boolean> =>
    fs.existsSync(pendingFile(project.repository)) && isLocked(lockFolder(project));
  while (performance.now() < deadline && (await isFinishing())) await sleep(POLL_MS);
}

/** Appends a `verify.requested` event. The function that it returns throws once the daemon has refused that run. */
function requestRun(project: Project, target: Target): () => void {
  // It names no commit, since an amend would then have it refused.
  const { uuid } = appendTrigger(project, target, { name: REQUESTED, actor: "verdict wait", revision: "uncommitted" });
  let cursor: Cursor | undefined;
  return () => {
    cursor = project.events.read(cursor, {
      needles: [uuid],
      onEvent: ({ name, payload }) => {
        if (name === "verify.refused") throw new Refusal(payload.code as ErrorCode, String(payload.message));
      },
    });
  };
}
