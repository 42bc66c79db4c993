import { digestOf } from "../../base/digest.ts";
import { Refusal } from "../../base/errors.ts";
import { plural, shellQuote } from "../../base/text.ts";
import type { Attestation, Finding } from "../../generated/receipt.ts";
import type { Assessment } from "../../generated/ticket.ts";
import type { History } from "../../ledger/history.ts";
import { decidesWholeSubject, type ReceiptOf } from "../../ledger/receipt.ts";
import type { Review } from "../../verify/findings.ts";
import type { Result } from "../../verify/gate.ts";
import { toFindings } from "../moved-goals.ts";
import { type Assessed, isFromReviewer, isSameFinding, type OpenFinding } from "./stages/follow-up.ts";
import { outcomeFor } from "./stages/status.ts";

// The stages can pass while a question for the operator is open. The task is then blocked until a person decides.

/** Blocks a pass while a question is open. `same` is the last verdict on these inputs, and a decision on it still applies. */
export function awaitOperator<Details extends Assessed>(
  result: Result<Details>,
  same: ReceiptOf<Details> | undefined,
): Result<Details> {
  if (result.outcome !== "pass") return result;
  const decided = same?.details.assessment.decided;
  if (decided?.decision === "reject") return withDecision(result, decided);
  const open = openItems(result, needsAction);
  const answered = same && decided ? openItems(same, needsAction) : [];
  const isAnswered = open.every((item) => answered.some((earlier) => isSameFinding(earlier, item)));
  if (decided && open.length > 0 && isAnswered) return withDecision(result, decided);
  return openItems(result, isQuestion).length > 0 ? { ...result, outcome: "blocked", waiting_for: "person" } : result;
}

export function attest<Details extends Assessed>(
  receipt: ReceiptOf<Details>,
  { decision, by, note }: Attestation,
): Result<Details> {
  const { gate, subject, label, outcome, criteria, findings, unseen, details } = receipt;
  const { decided, spec, craft } = details.assessment;
  const hasEscalated = spec.status === "escalate" || craft.status === "escalate";
  const isOpinion = findings.every((finding) => isFromReviewer(finding) || finding.severity !== "Critical");
  const mayApprove = hasEscalated ? isOpinion : outcome === "pass" && findings.some(needsAction);
  if (waitsForOperator(receipt) || decided || (decision === "approve" ? mayApprove : outcome === "pass")) {
    const result = withDecision({ outcome, label, criteria, findings, unseen, details }, { decision, by, note });
    // The escalation may have cut the run short, so the approval passes nothing until the stages have run again.
    const mustRunAgain = hasEscalated && decision === "approve";
    return mustRunAgain ? { ...result, outcome: "blocked", waiting_for: "person", label: "attested" } : result;
  }
  const next =
    outcome === "pass" ? "There is nothing to approve." : "Fix it and verify again, or attest one criterion.";
  throw new Refusal("NOTHING_TO_ATTEST", `The ${gate} ${subject} is ${label}, and does not wait for a person. ${next}`);
}

/** A decision stands only on the inputs that it was made for. */
export function findApproval<Details extends Assessed>(
  receipt: ReceiptOf<Details>,
  history: History<Details>,
): ReceiptOf<Details>[] | undefined {
  if (receipt.details.assessment.decided?.decision !== "approve") return undefined;
  const inputs = digestOf(receipt.inputs);
  const decisions = history.verdicts().filter(decidesWholeSubject);
  return decisions.filter((earlier) => digestOf(earlier.inputs) === inputs).slice(-1);
}

export function waitsForOperator({ outcome, label }: Pick<Result, "outcome" | "label">): boolean {
  return outcome === "blocked" && label.startsWith("approved");
}

/** What the terminal says of an open question or of the decision on it; empty if there is neither. */
export function operatorNote(receipt: ReceiptOf<Assessed>): string {
  const { decided, follow_up = [] } = receipt.details.assessment;
  if (decided) {
    const verb = decided.decision === "approve" ? "Approved" : "Rejected";
    return `${verb} by ${decided.by}${decided.note ? `: ${decided.note}` : "."}`;
  }
  if (!waitsForOperator(receipt)) return "";
  const asked = receipt.findings.filter(isQuestion).length;
  const unchecked = follow_up.filter(({ state }) => state === "unchecked").length;
  const causes = [
    ...(asked > 0 ? [`${plural(asked, "finding")} under Ask Operator`] : []),
    ...(unchecked > 0 ? [`${plural(unchecked, "earlier finding")} could not be checked again`] : []),
  ];
  const command = `verdict attest ${receipt.gate} ${shellQuote(receipt.subject)} --approve`;
  return `Not done until you decide: ${causes.join("; ")}.\nDecide with: ${command} (or --reject)`;
}

function isQuestion({ route }: Finding): boolean {
  return route === "ask-operator";
}

function needsAction({ route = "accept" }: Finding): boolean {
  return route !== "accept";
}

function openItems(
  { findings = [], details }: Pick<Result<Assessed>, "findings" | "details">,
  counts: (finding: Finding) => boolean,
): (Finding | OpenFinding)[] {
  return [
    ...findings.filter(counts),
    ...(details.assessment.follow_up?.filter(({ state }) => state === "unchecked") ?? []),
  ];
}

function withDecision<Details extends Assessed>(
  result: Result<Details>,
  decided: NonNullable<Assessment["decided"]>,
): Result<Details> {
  const { details } = result;
  return {
    ...result,
    ...outcomeFor(decided.decision === "approve" ? "approved_with_notes" : "escalate"),
    details: { ...details, assessment: { ...details.assessment, decided } },
  };
}

/** A moved goal is a question of scope, so stage 1 escalates. A run that reached no verdict still has none. */
export function holdForReview<Details extends Assessed>(
  result: Result<Details>,
  items: readonly Review[],
): Result<Details> {
  if (result.label === "blocked") return result;
  const { assessment } = result.details;
  const summary = `The work moved its own goal in ${plural(items.length, "place")}, which a person must accept.`;
  const spec = { ...assessment.spec, status: "escalate", summary: `${assessment.spec.summary} ${summary}` };
  return {
    ...result,
    label: "escalate",
    findings: [...toFindings(items, { severity: "Critical", route: "ask-operator" }), ...(result.findings ?? [])],
    details: { ...result.details, assessment: { ...assessment, spec, summary: `${assessment.summary} ${summary}` } },
  };
}
