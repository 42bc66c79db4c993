import type { Decision, Finding } from "../../../generated/receipt.ts";
import type { Assessment, Proof, RuleNote, StageStatus } from "../../../generated/ticket.ts";
import type { Result } from "../../../verify/gate.ts";
import type { ReviewFinding } from "../../../verify/judges/judge.ts";
import { keywordOf } from "../../replies.ts";

export type Status = Exclude<StageStatus, "skipped">;

export const SKIP_REASON = "spec compliance failed — craft review skipped per pipeline policy";
/** The kinds of finding that each stage raises. */
export const KINDS = {
  spec: ["work", "moved-goal", "criterion", "spec", "spec-error"],
  craft: ["craft", "craft-error"],
};

const WORST_FIRST = ["escalate", "blocked", "approved_with_notes", "approved"] as const;

/** Stage 1 fails on anything that somebody must act on. */
export function specStatus(findings: readonly Finding[]): Status {
  return findings.some(({ route }) => route !== "accept") ? "escalate" : "approved";
}

export function craftStatus(findings: readonly Finding[]): Status {
  if (findings.some(({ severity }) => severity === "Critical")) return "escalate";
  return findings.length > 0 ? "approved_with_notes" : "approved";
}

/** The worst of the statuses, which for two stages is the workflow's table. If nothing ran, nothing is approved. */
export function combine(...statuses: StageStatus[]): Status {
  return WORST_FIRST.find((status) => statuses.includes(status)) ?? "escalate";
}

export function outcomeFor(status: Status): Pick<Result, "outcome" | "waiting_for" | "label"> {
  if (status === "blocked") return { outcome: "blocked", waiting_for: "service", label: status };
  return { outcome: status === "escalate" ? "fail" : "pass", label: status };
}

/** A check of the work that needs no reviewer, and failed. The next run recognises the finding by `name`. */
export function failedCheck(name: string, summary: string): Finding {
  return { kind: "work", criterion: name, severity: "Critical", route: "auto-fix", summary };
}

/** A finding for each criterion that does not pass, unless it only waits for a service. */
export function findingsOn(criteria: readonly Decision[]): Finding[] {
  return criteria
    .filter(({ verdict, cause }) => verdict !== "pass" && cause !== "unavailable")
    .map(({ id, text, verdict, justification, location }) => ({
      kind: "criterion",
      severity: "Critical",
      route: "ask-operator",
      summary: `Exit criterion ${verdict === "fail" ? "not met" : "not shown to be met"}: ${text}`,
      location,
      criterion: id,
      detail: justification,
    }));
}

export function metSentence(criteria: readonly Decision[]): string {
  return `Exit criteria met: ${criteria.filter(({ verdict }) => verdict === "pass").length} of ${criteria.length}.`;
}

export type StageName = "spec" | "craft";
type Route = "auto-fix" | "ask-operator" | "accept";

const REPORTED_FROM = 80;
const CRITICAL_FROM = 90;

/** Severity is confidence alone. */
export function severityOf(confidence: number): "Critical" | "Important" | "Minor" {
  if (confidence >= CRITICAL_FROM) return "Critical";
  return confidence >= REPORTED_FROM ? "Important" : "Minor";
}

/** A finding of low confidence is noise in a review of craft, but not where a requirement may be unmet. */
export function isReported(stage: StageName, confidence: number): boolean {
  return stage === "spec" || confidence >= REPORTED_FROM;
}

/** The reviewer only suggests a route. Any answer that is not understood goes to the operator. */
export function triage(stage: StageName, { confidence, extra }: ReviewFinding): Route {
  const [suggested, impact, gap] = [extra.triage, extra.impact, extra.gap].map(keywordOf);
  if (impact !== "" && impact !== "local") return "ask-operator";
  if (suggested === "accept") {
    const isHarmless = severityOf(confidence) !== "Critical" && (stage === "craft" || gap === "extra");
    return isHarmless ? "accept" : "ask-operator";
  }
  if (stage === "craft") return suggested === "" || suggested === "auto-fix" ? "auto-fix" : "ask-operator";
  return suggested === "auto-fix" && ["", "missing", "extra"].includes(gap ?? "") ? "auto-fix" : "ask-operator";
}

/** Both stages' notes on each rule as one: a violation if either saw one. */
export function ruleNotesOf({ spec, craft }: Pick<Assessment, "spec" | "craft">): RuleNote[] {
  return spec.rules.map((note, index) => {
    const other = craft.rules[index];
    return other && (other.state === "violation" || note.state === "unchecked") ? other : note;
  });
}

/**
 * Failed lint, a missing proof of work or a violated rule. Only the stages can escalate, but a plain `approved` would
 * mislead, so each becomes a question for the operator. The next run recognises it by its `criterion`.
 */
export function findCaveats(proofs: Readonly<Record<string, Proof>>, rules: readonly RuleNote[]): Finding[] {
  const question = { severity: "Important", route: "ask-operator" };
  const caveats: Finding[] = [];
  for (const [name, { result, summary }] of Object.entries(proofs)) {
    // A failing test suite has already failed stage 1.
    const problem = result === "unobserved" ? "is missing" : result === "failed" && name !== "test_output" && "failed";
    if (problem)
      caveats.push({ ...question, kind: "proof", criterion: name, summary: `Proof of work ${problem}: ${summary}` });
  }
  for (const { number, name, evidence } of rules.filter(({ state }) => state === "violation")) {
    const summary = `Rule ${number} (${name}) is violated.`;
    caveats.push({ ...question, kind: "rule", criterion: `rule ${number}`, summary, detail: evidence || undefined });
  }
  return caveats;
}
