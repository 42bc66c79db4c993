import { Refusal } from "../../base/errors.ts";
import { listSome, oneLine, truncate } from "../../base/text.ts";
import type { Attestation } from "../../generated/receipt.ts";
import { blockersIn, type ChangeReceipt, type ChangeResult, conclude } from "./ladder.ts";

/** An approval leaves the outcome as the checks gave it, so an override never reads as a pass. */
export function signOff(receipt: ChangeReceipt, { decision, note }: Attestation): ChangeResult {
  const result = conclude(receipt);
  if (decision === "reject") return { ...result, outcome: "fail", label: "rejected" };
  if (result.outcome === "pass" || note?.trim()) return result;
  const gaps = blockersIn(result.findings).map(({ summary }) => truncate(oneLine(summary), 120));
  throw new Refusal(
    "NEEDS_NOTE",
    `${receipt.subject} is not ready (${listSome(gaps)}). To override that, name the gap with --note.`,
  );
}

/** A person's decision on the whole change. One on a single goal is none. */
export function signOffOf({ attestation }: ChangeReceipt): Attestation | undefined {
  return attestation?.criterion ? undefined : attestation;
}
