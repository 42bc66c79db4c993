import { Refusal } from "../../base/errors.ts";
import { listSome, oneLine, truncate } from "../../base/text.ts";
import type { ChangeDetails } from "../../generated/change.ts";
import type { Attestation, Decision, Finding } from "../../generated/receipt.ts";
import type { ReceiptOf } from "../../ledger/receipt.ts";
import type { Result } from "../../verify/gate.ts";
import { numberOfGoal } from "./goals.ts";

export type ChangeReceipt = ReceiptOf<ChangeDetails>;
export type ChangeResult = Result<ChangeDetails> & { findings: Finding[]; unseen: string[] };

/** The kind of a blocker that says nothing about the code. */
export const UNAVAILABLE = "unavailable";

export function goalVerdict({ id, verdict, by, cause, evidence }: Decision): "satisfied" | "partial" | "not satisfied" {
  if (verdict === "pass") return "satisfied";
  // Past the checks, the only output that is not the judge's own comes from commands that passed.
  const commandsPassed = evidence.some(({ kind, label }) => kind === "output" && !label?.startsWith(id));
  return verdict === "error" && by !== "check" && cause !== "unobserved" && commandsPassed
    ? "partial"
    : "not satisfied";
}

/** Only a blocker makes a change not ready. The goals' findings follow from `criteria`, so any given ones are replaced. */
export function conclude(
  parts: Pick<ChangeResult, "criteria" | "findings" | "unseen" | "details" | "snapshot">,
): ChangeResult {
  const { criteria, unseen, details, snapshot } = parts;
  const findings = [...parts.findings.filter(({ criterion }) => !criterion), ...criteria.flatMap(goalFindings)];
  const blockers = blockersIn(findings);
  const result = { criteria, findings, unseen, details, snapshot };
  if (blockers.length === 0) return { ...result, outcome: "pass", label: "ready" };
  return blockers.every(({ kind }) => kind === UNAVAILABLE)
    ? { ...result, outcome: "blocked", waiting_for: "service", label: "not ready" }
    : { ...result, outcome: "fail", label: "not ready" };
}

export function blockersIn(findings: readonly Finding[]): Finding[] {
  return findings.filter(({ severity }) => severity === "blocker");
}

function goalFindings(decision: Decision): Finding[] {
  const { id, verdict, cause, by, justification, location, rerun, evidence } = decision;
  if (verdict === "pass") return [];
  const goal = `Goal ${numberOfGoal(id)}`;
  const about = { criterion: id, location, kind: "goal" };
  const outputs = evidence.filter(({ kind }) => kind === "output");
  const blocker = { ...about, severity: "blocker", evidence: outputs, detail: rerun && `rerun: ${rerun}` };
  if (verdict === "fail") {
    return [{ ...blocker, summary: `${goal} failed: ${justification}`, route: by === "check" ? "debug" : "plan" }];
  }
  const route = cause === "unavailable" || cause === "malformed" ? "verify" : by === "check" ? "debug" : "plan";
  const unmeasured = { ...blocker, route, kind: cause === "unavailable" ? UNAVAILABLE : "goal" };
  if (goalVerdict(decision) !== "partial")
    return [{ ...unmeasured, summary: `${goal} is unmeasured: ${justification}` }];
  // The parts that passed never launder the one that was not observed.
  return [
    { ...about, severity: "warn", summary: `${goal} is partial` },
    { ...unmeasured, summary: `${goal} has an unobserved part: ${justification}` },
  ];
}

/** An approval leaves the outcome as the checks gave it, so an override never reads as a pass. */
export function signOff(receipt: ChangeReceipt, { decision, note }: Attestation): ChangeResult {
  const result = conclude({ ...receipt, snapshot: undefined });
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
