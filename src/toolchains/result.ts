/** Joins a test's groups and its name. */
export const NESTING = " > ";

/** Only `passed` can pass a criterion. A placeholder, or a test that a bail or a filter left out, is `not-run`. */
export type TestStatus = "passed" | "failed" | "skipped" | "not-run" | "expected-failure" | "flaky";

export interface Failure {
  /** `assertion` only when a check of the test's own did not hold. A crash, a time-out or a failed hook is an `error`. */
  kind: "assertion" | "error";
  message: string;
  /** The full text, with its stack. */
  detail: string;
  /** `file:line`, from the repository's root. */
  location?: string;
  /** Ignored paths that the test looked for, which the working tree has and the checkout lacks. */
  missing?: string[];
}

/** One test, or one case of a table, after all of its attempts. Namesakes share an id and are never merged. */
export interface TestResult {
  id: string;
  /** The name of the suite in the settings. */
  suite: string;
  /** From the repository's root. Empty when a report does not tell. */
  file: string;
  /** All files that may declare it, when the report does not tell which one does. */
  candidateFiles?: readonly string[];
  line?: number;
  /** Its groups and its name, joined by `NESTING`. */
  title: string;
  /** The report joins its groups and name with plain spaces. */
  flatTitle?: boolean;
  status: TestStatus;
  attempts: number;
  assertions?: number;
  /** A test under a hook that failed is `failed`, with the hook's failure. */
  failure?: Failure;
  /** Why it neither passed nor failed, as a phrase that follows its name: "was skipped: no database". */
  reason?: string;
  /** Criterion ids that it recorded as properties, tags or annotations while it ran. */
  verifies?: string[];
  durationMs?: number;
}

/** How a test ended. */
export type TestOutcome = Pick<TestResult, "status" | "failure" | "reason">;

/** An error that belongs to no test: a file that did not load, an unhandled rejection, a worker that died. */
export interface SuiteError {
  /** The test files that it counts against. Absent when it could be any of them. */
  files?: readonly string[];
  failure: Failure;
}

/** A flaky test failed too, in one of its attempts. */
export function isFailure(status: TestStatus): boolean {
  return status === "failed" || status === "flaky";
}

export function testId(file: string, title: string): string {
  return `${file}::${title}`;
}

/** "3 passed, 0 failed, 1 skipped", and the other statuses where a test has one. */
export function countTests(tests: readonly Pick<TestResult, "status">[]): string {
  const counts = new Map<TestStatus, number>([
    ["passed", 0],
    ["failed", 0],
    ["skipped", 0],
  ]);
  for (const { status } of tests) counts.set(status, (counts.get(status) ?? 0) + 1);
  return [...counts].map(([status, count]) => `${count} ${status.replace("-", " ")}`).join(", ");
}

export function totalDuration(tests: readonly TestResult[]): number {
  return tests.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0);
}

/** One result for a test that a command ran several times, such as under other flags or to retry a failure. */
export function mergeAttempts(outcomes: readonly TestOutcome[]): TestOutcome & Pick<TestResult, "attempts"> {
  const ran = outcomes.filter(({ status }) => status === "passed" || status === "failed");
  const last = ran.at(-1) ?? outcomes[0] ?? { status: "not-run" };
  const failure = ran.find((outcome) => outcome.failure)?.failure;
  if (last.status !== "passed" || !failure) return { ...last, attempts: ran.length };
  return { status: "flaky", failure, reason: "failed, and passed when it ran again", attempts: ran.length };
}
