import type { TestResult } from "./result.ts";

export type Outcome = Pick<TestResult, "status" | "failure" | "reason">;

/** One result for a test that a command ran several times, such as under other flags or to retry a failure. */
export function mergeAttempts(outcomes: readonly Outcome[]): Outcome & Pick<TestResult, "attempts"> {
  const ran = outcomes.filter(({ status }) => status === "passed" || status === "failed");
  const last = ran.at(-1) ?? outcomes[0] ?? { status: "not-run" };
  const failure = ran.find((outcome) => outcome.failure)?.failure;
  if (last.status !== "passed" || !failure) return { ...last, attempts: ran.length };
  return { status: "flaky", failure, reason: "failed, and passed when it ran again", attempts: ran.length };
}
