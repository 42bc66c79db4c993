import { groupBy } from "../../base/collections.ts";
import { plural } from "../../base/text.ts";
import type { Decision } from "../../generated/receipt.ts";
import { describeOutcome } from "../totals.ts";
import { type ReportedCriterion, type ReportedSubject, STATES, type State } from "./overview.ts";

export const NO_SUBJECTS = "There are no subjects, so nothing is shown to pass.";

export const DECIDERS: Record<Decision["by"], string> = {
  check: "a check",
  judge: "a judge",
  carried: "a judge, carried forward",
  person: "a person",
  none: "nobody",
};

export function stateName(state: State | ReportedCriterion["state"]): string {
  return state === "never" ? "never verified" : state;
}

export function subjectStateName({ state, receipt }: ReportedSubject): string {
  return state === "fail" && receipt && describeOutcome(receipt) === "partial" ? "partial" : stateName(state);
}

/** "1 fail", "2 stale": how many subjects are in each state that occurs. */
export function countStates(subjects: readonly ReportedSubject[]): string[] {
  const worstFirst = subjects.toSorted((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));
  return [...groupBy(worstFirst, subjectStateName)].map(([name, { length }]) => `${length} ${name}`);
}

export function headline(subjects: readonly ReportedSubject[]): string {
  if (subjects.length === 0) return NO_SUBJECTS;
  const open = subjects.filter(({ state }) => state !== "pass").length;
  const all = plural(subjects.length, "subject");
  return open === 0 ? `${all} current and passing.` : `${open} of ${all} not shown to pass.`;
}

/** A sentence on a subject's state. */
export function explanation({ state, reasons, receipt }: ReportedSubject): string {
  const why = reasons.length > 0 ? ` (${reasons.join("; ")})` : "";
  const review = (receipt?.review ?? []).slice(0, 1).map((item) => ` ${item.at}: ${item.why}`);
  const sentences: Record<State, string> = {
    damaged: `Its record is damaged${why}.`,
    never: `It has never been verified${why}.`,
    stale: `Its last verdict no longer holds${why}.`,
    blocked: `It waits for a ${receipt?.waiting_for ?? "person or a service"}.${review.join("")}`,
    incomplete: "Its gate let it through, but not every criterion has passed.",
    fail: `The verdict is ${receipt && describeOutcome(receipt)}.`,
    pass: `The verdict is ${receipt?.label}.`,
  };
  return sentences[state];
}

export function formatTime(iso: string): string {
  return `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`;
}
