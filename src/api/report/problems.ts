import type { RecordedReview } from "../../generated/receipt.ts";
import { verifyCommand } from "../hints.ts";
import { describeVerdict } from "../totals.ts";
import type { ReportedCriterion, ReportedSubject, State } from "./overview.ts";
import { explanation, subjectStateName } from "./wording.ts";

/** One reason that a subject is not shown to pass. */
export interface Problem {
  /** Absent when it is about the whole subject. */
  criterion?: string;
  state: Exclude<State | ReportedCriterion["state"], "pass" | "deferred">;
  /** The state as people read it. */
  word: string;
  message: string;
  /** `file` or `file:line`: the criterion's place first, then its evidence's. */
  locations: string[];
  rerun: string;
}

/** Empty only for a subject that passes. */
export function problemsOf(subject: ReportedSubject): Problem[] {
  const rerun = verifyCommand(subject);
  const problems = subject.criteria.flatMap(({ id, location, decision }): Problem[] => {
    if (!decision || decision.verdict === "pass" || decision.verdict === "deferred") return [];
    const locations = [location, ...decision.evidence.map((item) => item.location)].flatMap((place) => place ?? []);
    const { verdict: state, justification: message } = decision;
    return [
      { criterion: id, state, word: describeVerdict(decision), message, locations, rerun: decision.rerun ?? rerun },
    ];
  });
  const { state } = subject;
  // A gate can fail on more than its criteria, such as a review.
  const isExplained = state === "fail" && problems.some((problem) => ["fail", "error"].includes(problem.state));
  if (state === "pass" || state === "incomplete" || isExplained) return problems;
  const locations = subject.criteria.flatMap(({ location }) => location ?? []).slice(0, 1);
  return [{ state, word: subjectStateName(subject), message: explanation(subject), locations, rerun }, ...problems];
}

/** What its current receipt leaves to a person. */
export function reviewItemsOf({ freshness, receipt }: ReportedSubject): RecordedReview[] {
  return freshness === "current" ? (receipt?.review ?? []) : [];
}
