import { messageOf } from "../base/errors.ts";
import type { StrictEvent } from "../generated/event.ts";
import type { Receipt } from "../generated/receipt.ts";
import { makeEvent } from "../ledger/event-log.ts";
import { receiptPath } from "../ledger/paths.ts";
import { isVerdict } from "../ledger/receipt.ts";
import { countVerdicts } from "./deciding/criterion.ts";
import type { Gate } from "./gate.ts";

const NOT_PUBLISHED = {
  resolved_actions: [],
  executed_actions: [],
  skipped_actions: [],
  commit_sha: null,
  push_target: null,
};

/** The one event of a receipt: flat counts, and nothing about single criteria. */
export function completionEvent(
  gate: Gate,
  receipt: Receipt,
  publication: Record<string, unknown> | undefined,
  errors: readonly string[],
): StrictEvent {
  try {
    return eventOf(gate, receipt, publication, errors);
  } catch (error) {
    // A run that could never be announced would stay pending, and stop every later one.
    return eventOf({}, receipt, publication, [...errors, `The gate's own keys are missing: ${messageOf(error)}`]);
  }
}

function eventOf(
  gate: Pick<Gate, "address" | "announce">,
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
    ...gate.announce?.(receipt),
    revision,
    passed_count: counts.pass,
    failed_count: counts.fail,
    unmapped_count: counts.unmapped,
    errored_count: counts.error,
    publication_result: { ...NOT_PUBLISHED, ...publication },
    ...common,
    outcome,
    label: receipt.label,
    errors: errors.length > 0 ? errors : undefined,
  };
  return makeEvent({ name: "verify.completed", uuid, artifact: { ...artifact, ...own?.artifact }, payload });
}
