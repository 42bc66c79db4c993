import { randomUUID } from "node:crypto";
import { customAlphabet } from "nanoid";
import type { Redactor } from "../base/redact.ts";
import type { Receipt } from "../generated/receipt.ts";
import { FORMAT } from "../ledger/receipt.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";
import type { Result } from "./gate.ts";
import type { Draft } from "./protocol.ts";
import type { Target } from "./targets.ts";

// No hyphen: an id must never look like a flag.
const newId = customAlphabet("0123456789abcdefghijklmnopqrstuvwxyz", 12);

export interface Facts extends Pick<Receipt, "inputs" | "options" | "started_at" | "attestation"> {
  snapshot: Snapshot;
  triggers?: readonly string[];
  usage?: Receipt["usage"];
}

/** A gate's result as a receipt that still lacks its links, with all of its free text redacted. */
export async function draftReceipt(
  target: Pick<Target, "name" | "subject">,
  result: Result,
  facts: Facts,
  redactor: Redactor,
): Promise<Draft> {
  const { snapshot } = facts;
  return {
    format: FORMAT,
    id: newId(),
    gate: target.name,
    subject: target.subject,
    revision: snapshot.revision,
    short_revision: await snapshot.shortRevision(),
    snapshot: snapshot.isUncommitted ? snapshot.commit : undefined,
    inputs: facts.inputs,
    options: facts.options && redactor.value(facts.options),
    started_at: facts.started_at,
    finished_at: new Date().toISOString(),
    triggers: [...(facts.triggers ?? [])],
    event_uuid: randomUUID(),
    outcome: result.outcome,
    waiting_for: result.outcome === "blocked" ? result.waiting_for : undefined,
    label: result.label,
    criteria: result.criteria.map((decision) => ({
      ...redactor.value(decision),
      id: decision.id,
      commits: decision.commits,
    })),
    findings: redactor.value(result.findings ?? []),
    unseen: redactor.value(result.unseen ?? []),
    usage: redactor.value(facts.usage ?? {}),
    attestation: facts.attestation && redactor.value(facts.attestation),
    details: redactor.value(result.details) as Receipt["details"],
  };
}
