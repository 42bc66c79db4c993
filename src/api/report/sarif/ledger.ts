import { receiptPath } from "../../../ledger/paths.ts";
import { SETTINGS_FILE } from "../../../repo/settings.ts";
import type { ReportedSubject } from "../overview.ts";
import { type Problem, problemsOf, reviewItemsOf } from "../problems.ts";
import { NO_SUBJECTS } from "../wording.ts";
import { type Alert, type Rule, sarifLog, usablePlaces } from "./log.ts";

const RULES: Record<Exclude<Problem["state"], "incomplete"> | "finding" | "empty", Rule> = {
  fail: ["A criterion or a gate failed", "Run the command in the message to see the failure, and fix the code."],
  error: [
    "A criterion is open, or could not be decided",
    "Bind a test to it with verdict bind, or make its check run.",
  ],
  unmapped: ["Nothing claims this criterion", "Bind a test to it, or name it in a commit's Verifies: line."],
  blocked: ["The verdict waits for a person or a service", "verdict show says what it waits for."],
  stale: ["The last verdict no longer holds", "Run verdict verify --stale."],
  never: ["The subject has never been verified", "Run verdict verify on it."],
  damaged: [
    "A receipt or its evidence is damaged",
    "verdict audit names the file. Restore it from git, or verify again.",
  ],
  finding: ["A gate or a reviewer raised a finding", "verdict show gives its evidence."],
  empty: ["There is nothing to verify", "Run verdict init to find the specs."],
};

/** The ledger as SARIF. Its readers take no result for a pass, so every other state gives an error. */
export function sarifReport(subjects: readonly ReportedSubject[], root?: string): string {
  const empty: Alert = {
    rule: "empty",
    level: "error",
    identity: "empty",
    message: NO_SUBJECTS,
    places: [SETTINGS_FILE],
  };
  return sarifLog(RULES, subjects.length > 0 ? subjects.flatMap(listAlerts) : [empty], root);
}

function listAlerts(subject: ReportedSubject): Alert[] {
  const { receipt, freshness } = subject;
  const name = `${subject.gate} ${subject.subject}`;
  const fallback = receipt ? receiptPath(receipt) : SETTINGS_FILE;
  const problems = problemsOf(subject).map(
    ({ criterion = name, state, message, locations, rerun }): Alert => ({
      rule: state,
      level: "error",
      identity: `${name} ${criterion}`,
      message: `${criterion}: ${message} Rerun: ${rerun}`,
      places: usablePlaces(locations, fallback),
    }),
  );
  const findings = (freshness === "current" ? (receipt?.findings ?? []) : []).map(
    ({ severity, summary, location }): Alert => ({
      rule: "finding",
      level: "warning",
      identity: `${name} ${summary}`,
      message: `${name}: ${severity}: ${summary}`,
      places: usablePlaces([location], fallback),
    }),
  );
  const review = reviewItemsOf(subject).map(
    ({ what, at, why }): Alert => ({
      rule: "blocked",
      level: "warning",
      identity: `${name} ${what} ${at}`,
      message: `${name}: ${why}`,
      places: usablePlaces([at], fallback),
    }),
  );
  return [...problems, ...review, ...findings];
}
