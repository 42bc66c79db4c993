import type { ReportedFailure } from "../injection/events.ts";
import { describeError } from "../injection/reporter.ts";
import type { TestOutcome } from "../result.ts";

/** Node's own record of a test, a suite or a hook. */
export interface NodeTest {
  name: string;
  parent: NodeTest | null;
  subtests: NodeTest[];
  hooks: Record<string, NodeTest[]>;
  diagnostics: string[];
  fn: () => unknown;
  loc?: { file: string; line: number; column: number };
  error: (Error & { failureType?: string }) | null;
  passed: boolean;
  skipped: boolean;
  isTodo?: boolean;
  filtered?: boolean;
  expectFailure?: unknown;
  /** Set when `--test-rerun-failures` replays an earlier result. */
  passedAttempt?: number;
  message: string | null;
  startTime: bigint | null;
  endTime: bigint | null;
  run(...args: unknown[]): Promise<void>;
  postRun(...args: unknown[]): void;
}

export function isTest(test: NodeTest): boolean {
  return test.parent !== null && test.constructor.name === "Test";
}

/** The test, then what it lies in, ending with the root. */
function listAncestry(test: NodeTest): NodeTest[] {
  return test.parent ? [test, ...listAncestry(test.parent)] : [test];
}

export function listTitles(test: NodeTest): string[] {
  const [, ...named] = listAncestry(test).reverse();
  return named.map(({ name }) => name);
}

/** `noBody` is the function that Node gives to a test that has none. */
export function decideOutcome(test: NodeTest, noBody: unknown): TestOutcome {
  const ancestry = listAncestry(test);
  if (ancestry.some(({ isTodo }) => isTodo)) return { status: "not-run", reason: "is a placeholder" };
  if (ancestry.some(({ filtered }) => filtered)) return { status: "not-run", reason: "was left out by a filter" };
  if (test.passedAttempt !== undefined) return { status: "not-run", reason: "passed only in an earlier run" };
  if (test.skipped && !test.error) return { status: "skipped", reason: describeSkip(test) };
  if (test.passed && test.expectFailure) return { status: "expected-failure" };

  const inherited = ancestry.slice(1).map(ownError).find(Boolean);
  const isCancelled = test.error?.failureType === "cancelledByParent";
  if (inherited && (!test.error || isCancelled)) return { status: "failed", failure: describe(inherited, "error") };
  if (isCancelled) return { status: "not-run", reason: "did not finish" };
  if (test.error) return { status: "failed", failure: describeFailure(test) };
  if (!test.passed) return { status: "not-run" };
  return test.fn === noBody ? { status: "not-run", reason: "is a placeholder" } : { status: "passed" };
}

/** What a group did wrong itself, apart from holding a test that failed. */
export function ownError(group: NodeTest): NodeTest["error"] {
  if (group.error && group.error.failureType !== "subtestsFailed") return group.error;
  return [...(group.hooks.before ?? []), ...(group.hooks.after ?? [])].find(({ error }) => error)?.error ?? null;
}

export function describe(error: Error, kind?: ReportedFailure["kind"]): ReportedFailure {
  return describeError(error.cause ?? error, kind);
}

function describeFailure(test: NodeTest): ReportedFailure {
  const { error } = test;
  const failed = error?.failureType === "subtestsFailed" && test.subtests.find((each) => each.error && !each.isTodo);
  if (failed) return describeFailure(failed);
  return describe(error ?? new Error("failed"), error?.failureType === "hookFailed" ? "error" : undefined);
}

function describeSkip({ message }: NodeTest): string | undefined {
  return message ? `was skipped: ${message}` : undefined;
}
