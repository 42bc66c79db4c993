import type { Failure, TestOutcome } from "../result.ts";
import { type FailureReader, lastMessage } from "./failure.ts";
import type { PackageRun, TestRun } from "./report.ts";

const CLOSING_LINE = /^(FAIL\b|ok\s|exit status \d|coverage: |\s*$)/;

/** What became of each test in one run of a package. */
export function decideOutcomes(run: PackageRun, reader: FailureReader): Map<TestRun, TestOutcome> {
  const failures = readOwnFailures(run, reader);
  const failureBelow = (test: TestRun): Failure | undefined =>
    failures.get(test) ?? test.children.map(failureBelow).find(Boolean);
  const failureAbove = ({ parent }: TestRun): Failure | undefined =>
    parent && (failures.get(parent) ?? failureAbove(parent));

  const decide = (test: TestRun): TestOutcome => {
    const failure = failureBelow(test);
    if (failure) return { status: "failed", failure };
    if (test.ending === "skip") {
      const cause = lastMessage(test.output);
      return { status: "skipped", reason: cause ? `was skipped: ${cause}` : "was skipped" };
    }
    if (test.ending !== "pass") return { status: "not-run", reason: "started and never finished" };
    const inherited = failureAbove(test);
    if (inherited) return { status: "failed", failure: { ...inherited, kind: "error" } };
    if (/^ok\s.*\(cached\)/m.test(run.output)) {
      return { status: "not-run", reason: "was replayed from Go's cache; add -count=1" };
    }
    return { status: "passed" };
  };
  return new Map(run.tests.map((test) => [test, decide(test)]));
}

/** A parent fails with any of its subtests. These are the tests that failed in their own code. */
function readOwnFailures(run: PackageRun, reader: FailureReader): Map<TestRun, Failure> {
  const failures = new Map<TestRun, Failure>();
  for (const test of run.tests.filter(({ ending }) => ending === "fail")) {
    const crash = reader.crash(test.output);
    const crashed = crash && findCrashed(test, reader);
    if (crash && crashed) failures.set(crashed, crash);
    if (failures.has(test)) continue;
    const complaint = reader.complaint(test.output);
    if (complaint) failures.set(test, complaint);
    else if (!test.children.some(({ ending }) => ending === "fail")) failures.set(test, silentFailure(test));
  }
  return failures;
}

/** Newer versions of Go print a subtest's panic under its outermost parent. */
function findCrashed(test: TestRun, reader: FailureReader): TestRun {
  const last = test.children.findLast(({ ending }) => ending === "fail");
  return last && !reader.complaint(last.output) ? findCrashed(last, reader) : test;
}

/** An example that printed something else, or `t.Fail()`. */
function silentFailure({ output }: TestRun): Failure {
  return { kind: "assertion", message: lastMessage(output) || output.trim() || "failed", detail: output };
}

/** What went wrong in a package outside its tests: its process died, or `TestMain` failed it. */
export function findPackageFailure(run: PackageRun, reader: FailureReader): Failure | undefined {
  const unfinished = run.tests.filter(({ ending }) => ending === undefined);
  const hasFailedTest = run.tests.some(({ ending }) => ending === "fail");
  const afterTests = run.output.split(/^(?:PASS|FAIL)\n/m).at(-1) ?? "";
  const remarks = afterTests.split("\n").filter((line) => !CLOSING_LINE.test(line));
  const isExplained = hasFailedTest && remarks.length === 0;
  if (unfinished.length === 0 && run.ending !== undefined && (run.ending !== "fail" || isExplained)) return undefined;

  const detail = [...unfinished.map(({ output }) => output), run.output].join("");
  const message = remarks[0]?.trim() ?? `the package ${run.importPath} did not end well`;
  return reader.crash(detail) ?? { kind: "error", message, detail };
}
