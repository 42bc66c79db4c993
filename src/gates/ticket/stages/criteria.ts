import type { Decision, Finding } from "../../../generated/receipt.ts";

/** A finding for each criterion that does not pass, unless it only waits for a service. */
export function findingsOn(criteria: readonly Decision[]): Finding[] {
  return criteria
    .filter(({ verdict, cause }) => verdict !== "pass" && cause !== "unavailable")
    .map(({ id, text, verdict, justification, location }) => ({
      ...{ kind: "criterion", severity: "Critical", route: "ask-operator" },
      summary: `Exit criterion ${verdict === "fail" ? "not met" : "not shown to be met"}: ${text}`,
      ...{ location, criterion: id, detail: justification },
    }));
}

export function metSentence(criteria: readonly Decision[]): string {
  return `Exit criteria met: ${criteria.filter(({ verdict }) => verdict === "pass").length} of ${criteria.length}.`;
}
