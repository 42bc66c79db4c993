import { listSome, oneLine, truncate } from "../../base/text.ts";
import type { Evidence } from "../../generated/receipt.ts";
import type { Failure, SuiteError, TestResult, TestStatus } from "../../toolchains/result.ts";
import type { CheckResult } from "./check.ts";
import { reasonIn } from "./command.ts";
import { describeMissing } from "./missing-files.ts";

// How a test's result is put into words and evidence.

/** Tests listed in one result; the counts cover the rest. */
export const MOST_LISTED = 20;

const PHRASES: Record<TestStatus, string> = {
  passed: "passed",
  failed: "failed",
  skipped: "was skipped",
  "not-run": "did not run",
  "expected-failure": "is expected to fail, so it says that the behaviour is missing",
  flaky: "is flaky: it passed only after it had failed",
};

/** What the failed ones among some tests say, the most telling first; undefined if none failed. */
export function summariseFailures(
  tests: readonly TestResult[],
): (Pick<CheckResult, "summary" | "evidence"> & { first: TestResult }) | undefined {
  const failed = tests.filter(({ status }) => status === "failed");
  // A Go parent fails with its subtest, and has nothing of its own to say.
  const first = failed.find(({ failure }) => failure?.location) ?? failed[0];
  if (!first) return undefined;
  const others = failed.filter((test) => test !== first);
  return {
    first,
    summary: describeTest(first) + (others.length > 0 ? ` (and ${others.length} more)` : ""),
    evidence: [first, ...others].slice(0, MOST_LISTED).map((test) => testEvidence(test)),
  };
}

export function testLabel({ title }: TestResult): string {
  return `"${truncate(oneLine(title), 200)}"`;
}

/** What became of a test, as a sentence without its full stop. */
export function describeTest(test: TestResult): string {
  const { status, failure, reason, attempts } = test;
  if (status === "failed" && failure) return `${testLabel(test)} failed${describeFailure(failure)}`;
  const tries = status === "flaky" && !reason ? ` (${attempts} attempts)` : "";
  return `${testLabel(test)} ${truncate(oneLine(reason ?? PHRASES[status]), 300)}${tries}`;
}

export function describeError({ files, failure }: SuiteError): string {
  const what = files?.length ? `${listSome(files, 2)} did not run in full` : "An error came up outside any test";
  return what + describeFailure(failure);
}

function describeFailure({ message, detail, location, missing }: Failure): string {
  const reason = truncate(oneLine(message) || reasonIn(detail), 240);
  return (location ? ` at ${location}` : "") + (reason && `: ${reason}`) + describeMissing(missing);
}

/** `declaredAt` stands in where the report gives no line. */
export function testEvidence({ id, title, status, file, line, failure }: TestResult, declaredAt?: string): Evidence {
  const location = failure?.location ?? declaredAt ?? (line ? `${file}:${line}` : file);
  const ref = truncate(oneLine(file ? id : title), 400) || "(unnamed)";
  return { kind: "test", ref, label: status, ...(location && { location }) };
}
