import type { StrictEvent } from "../generated/event.ts";
import type { Receipt } from "../generated/receipt.ts";
import { isDoneAnswer } from "../ledger/done.ts";
import { makeEvent } from "../ledger/event-log.ts";
import { receiptPath } from "../ledger/paths.ts";
import { isVerdict } from "../ledger/receipt.ts";
import { countVerdicts } from "./deciding/criterion.ts";
import type { Gate, SpecSource } from "./gate.ts";

/** The part of a gate that writes a receipt's views, publishes them and adds to its event. */
export type RecordHooks = Pick<Gate, "views" | "publish" | "address" | "announce"> & Pick<SpecSource, "newestViews">;

/** An answer of `done` has no views. It decides claims, so those are what its event counts. */
export const DONE_HOOKS: RecordHooks = {
  announce(receipt) {
    if (!isDoneAnswer(receipt)) return {};
    const { base, claims } = receipt.details;
    const held = claims.filter(({ holds }) => holds).length;
    return {
      base,
      passed_count: held,
      failed_count: claims.length - held,
      problem_count: receipt.findings.filter(({ severity }) => severity === "error").length,
    };
  },
};

const NOT_PUBLISHED = {
  resolved_actions: [],
  executed_actions: [],
  skipped_actions: [],
  commit_sha: null,
  push_target: null,
};

/** The one event of a receipt: flat counts, and nothing about single criteria. */
export function completionEvent(
  gate: RecordHooks,
  receipt: Receipt,
  publication: Record<string, unknown> | undefined,
  errors: readonly string[],
): StrictEvent {
  const { subject, short_revision: revision, outcome, triggers, event_uuid: uuid } = receipt;
  const file = receiptPath(receipt);
  const artifact = { type: "task", id: subject, path: file, revision } as const;
  const common = { gate: receipt.gate, subject, receipt_path: file, triggers };
  if (!isVerdict(receipt)) return makeEvent({ name: "verify.attested", uuid, artifact, payload: common });

  const own = gate.address?.(subject);
  const counts = countVerdicts(receipt.criteria);
  const payload = {
    ...own?.payload,
    revision,
    passed_count: counts.pass,
    failed_count: counts.fail,
    unmapped_count: counts.unmapped,
    errored_count: counts.error,
    review_count: receipt.review?.length || undefined,
    ...gate.announce?.(receipt),
    publication_result: { ...NOT_PUBLISHED, ...publication },
    ...common,
    outcome,
    label: receipt.label,
    errors: errors.length > 0 ? errors : undefined,
  };
  return makeEvent({ name: "verify.completed", uuid, artifact: { ...artifact, ...own?.artifact }, payload });
}
