import fs from "node:fs";
import { describeOutcome, describeRun } from "../../api/totals.ts";
import { explain, Interrupted, isStorageError } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { truncate } from "../../base/text.ts";
import type { StrictEvent } from "../../generated/event.ts";
import type { Decision, Receipt } from "../../generated/receipt.ts";
import { makeEvent } from "../../ledger/event-log.ts";
import { receiptPath } from "../../ledger/paths.ts";
import type { Prepared } from "../../verify/gate.ts";
import { pendingFile } from "../../verify/pending.ts";
import { prepareRun } from "../../verify/prepare.ts";
import { performRun } from "../../verify/run.ts";
import type { Session } from "../../verify/session.ts";
import { lacksProof, subjectState } from "../../verify/subject-state.ts";
import { keyOf, type Target } from "../../verify/targets.ts";
import { commitsNotInHead } from "./missing-commits.ts";
import type { Job } from "./queue.ts";
import type { Supersession } from "./supersession.ts";

/**
 * Answers a subject's waiting triggers with at most one run. With none it is a retry, which needs no answer.
 * Returns the run's receipt, if there was a run.
 */
export async function answerJob(
  session: Session,
  { target, triggers, commits }: Job,
  supersession: Supersession,
): Promise<Receipt | undefined> {
  const { project, progress } = session;
  const [batch = []] = inBatches([...triggers.keys()]);
  const waiting = new Map(batch.map((id) => [id, triggers.get(id)]));
  const answer = (name: "verify.skipped" | "verify.refused", ids: string[], payload: Reason): Promise<void> => {
    for (const id of ids) waiting.delete(id);
    return appendAnswer(session, name, target, ids, payload);
  };
  try {
    // These triggers already have a receipt in the ledger, though their answers are missing from the event log.
    for (const receipt of project.ledger.history(target.name, target.subject).answering(new Set(waiting.keys()))) {
      const ids = receipt.triggers.filter((id) => waiting.has(id));
      await answer("verify.skipped", ids, skipped("answered", receipt));
    }
    for (const commit of await commitsNotInHead(project, [...waiting.values()])) {
      const ids = [...waiting].flatMap(([id, wanted]) => (wanted === commit ? [id] : []));
      const message = `HEAD does not contain commit ${commit}. Merge it or switch to its branch, then ask again.`;
      // A rebase in progress may restore the commit, so its triggers stay open.
      if (project.repository.operationUnderWay() === "rebase") for (const id of ids) waiting.delete(id);
      else await answer("verify.refused", ids, { code: "COMMIT_NOT_IN_HEAD", message });
    }
    if (waiting.size === 0 && triggers.size > 0) return undefined;

    const request = { project, options: {}, progress };
    const prepared = await prepareRun(request, target);
    const { freshness, receipt: current, damaged } = await subjectState(project, target, prepared);
    if (freshness === "current" && current && damaged.length === 0 && isConclusive(current, prepared)) {
      await answer("verify.skipped", [...waiting.keys()], skipped("current", current));
      return undefined;
    }
    progress(`Verifying ${keyOf(target)}`);
    const isAsked = target.gate.kind === "workflow" || [...waiting.keys()].some((id) => !commits.has(id));
    const claimed = isAsked ? undefined : new Set([...commits.values()].flat());
    const receipt = await supersession.guard(
      project,
      { target, triggers: waiting, commits },
      prepared,
      async () =>
        (await performRun(session, request, target, prepared, { triggers: [...waiting.keys()], claimed })).receipt,
    );
    progress(
      `${keyOf(target)} at ${receipt.short_revision}: ${describeOutcome(receipt)} (${describeRun(receipt.criteria)})`,
    );
    return receipt;
  } catch (error) {
    if (error instanceof Interrupted || session.signal?.aborted) throw new Interrupted();
    // These triggers stay open: the disk may be fixed, and a pending run may yet answer them.
    if (isStorageError(error) || fs.existsSync(pendingFile(project.repository))) throw error;
    await answer("verify.refused", [...waiting.keys()], explain(error));
    return undefined;
  }
}

export type Reason = { message: string } & Record<string, unknown>;

/** Answers triggers without a run. `target` is absent for one that named no subject. */
export async function appendAnswer(
  { project, redactor, progress }: Session,
  name: "verify.skipped" | "verify.refused",
  target: Target | undefined,
  ids: readonly string[],
  reason: Reason,
): Promise<void> {
  if (ids.length === 0) return;
  const own = target?.gate.address?.(target.subject);
  const revision = (await project.snapshots.head().catch(() => undefined))?.commit ?? "uncommitted";
  const artifact: StrictEvent["artifact"] = {
    type: "task",
    id: target?.subject || "trigger",
    path: project.events.name,
    ...(target?.subject ? own?.artifact : {}),
    revision,
  };
  const message = truncate(redactor.text(reason.message), 4_000);
  for (const triggers of inBatches(ids)) {
    const payload = { ...own?.payload, gate: target?.name, subject: target?.subject, ...reason, message, triggers };
    project.events.append(makeEvent({ name, artifact, payload }));
  }
  progress(`${name === "verify.skipped" ? "Skipped" : "Refused"} ${target ? keyOf(target) : "a trigger"}: ${message}`);
}

/**
 * Splits trigger ids into batches that fit one event. An oversized line could not be read back, so its triggers would
 * stay open.
 */
function* inBatches(ids: readonly string[]): Generator<string[]> {
  for (let start = 0; start < ids.length; ) {
    let batch = ids.slice(start, start + LIMITS.triggersPerAnswer);
    while (Buffer.byteLength(JSON.stringify(batch)) > LIMITS.eventLineBytes / 2)
      batch = batch.slice(0, batch.length / 2);
    yield batch;
    start += batch.length;
  }
}

function skipped(reason: "answered" | "current", receipt: Receipt): Reason {
  const message =
    reason === "current" ? `its verdict, ${receipt.label}, is current` : "a receipt has already answered this";
  return { reason, message, outcome: receipt.outcome, receipt_path: receiptPath(receipt) };
}

/** Whether running the subject again would give the same verdict. */
function isConclusive({ outcome, criteria }: Receipt, prepared: Prepared): boolean {
  // A criterion's command may have been run in the sandbox, or not at all, when nothing claimed it.
  const withCommands = new Set(prepared.criteria.filter(({ literal }) => literal?.commands.length).map(({ id }) => id));
  const isSettled = ({ id, verdict }: Decision): boolean =>
    verdict === "pass" || (verdict !== "error" && !withCommands.has(id));
  return outcome !== "blocked" && criteria.every(isSettled) && !criteria.some(lacksProof);
}
