import type { Decision } from "../../generated/receipt.ts";
import type { Assessment, TicketDetails } from "../../generated/ticket.ts";
import type { Result } from "../../verify/gate.ts";
import { findingsOn, metSentence } from "./stages/criteria.ts";
import { KINDS, outcomeFor, SKIP_REASON, specStatus } from "./stages/status.ts";
import type { TicketReceipt } from "./vault/history.ts";

/** A rejection reaches the vault at once. An approval that clears stage 1 approves nothing, as stage 2 has yet to run. */
export function restate(receipt: TicketReceipt, criteria: Decision[]): Result<TicketDetails> {
  const { outcome, waiting_for, label, unseen, details } = receipt;
  const findings = [...findingsOn(criteria), ...receipt.findings.filter(({ kind }) => kind !== "criterion")];
  const withAssessment = (changes: Partial<Assessment>): Omit<Result<TicketDetails>, "outcome" | "label"> => {
    const follow_up = details.assessment.follow_up?.filter(({ state }) => state === "unchecked");
    const assessment = { ...details.assessment, follow_up, ...changes };
    return { criteria, findings, unseen, details: { ...details, assessment, withdrawn: undefined } };
  };
  const stoppedAt = (status: "escalate" | "blocked", summary: string): Partial<Assessment> => ({
    summary,
    decided: undefined,
    spec: { ...details.assessment.spec, status, summary: `${metSentence(criteria)} A person has decided one.` },
    craft: { ...details.assessment.craft, status: "skipped", reviewed: false, summary },
  });
  if (specStatus(findings.filter(({ kind = "" }) => KINDS.spec.includes(kind))) === "escalate") {
    return { ...outcomeFor("escalate"), ...withAssessment(stoppedAt("escalate", SKIP_REASON)) };
  }
  if (receipt.criteria.every(({ verdict }) => verdict === "pass")) {
    return { outcome, waiting_for, label, ...withAssessment({}) };
  }
  const waiting = withAssessment(stoppedAt("blocked", "It waits for the next run."));
  return { outcome: "blocked", waiting_for: "person", label: "attested", ...waiting };
}
