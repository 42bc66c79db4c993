import type { ReviewFinding } from "../../../verify/judges/judge.ts";
import { keywordOf } from "../replies.ts";

export type StageName = "spec" | "craft";
type Route = "auto-fix" | "ask-operator" | "accept";

const REPORTED_FROM = 80;
const CRITICAL_FROM = 90;

/** Severity is confidence alone. */
export function severityOf(confidence: number): "Critical" | "Important" | "Minor" {
  if (confidence >= CRITICAL_FROM) return "Critical";
  return confidence >= REPORTED_FROM ? "Important" : "Minor";
}

/** A doubtful craft finding is noise. A doubt that a requirement is met is not. */
export function isReported(stage: StageName, confidence: number): boolean {
  return stage === "spec" || confidence >= REPORTED_FROM;
}

/** The reviewer only suggests a route. Any answer that is not understood is a doubt, and doubts go to the operator. */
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
