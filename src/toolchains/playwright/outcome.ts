import type { ReportedFailure } from "../injection/events.ts";
import type { TestOutcome } from "../result.ts";
import type { Attempt, Step, Suite, TestCase, TestError } from "./types.ts";

/** The groups around a test, from its file inward. */
export function listParents(test: TestCase): Suite[] {
  const parents: Suite[] = [];
  for (let suite: Suite | undefined = test.parent; suite; suite = suite.parent) {
    if (suite.type === "project" || suite.type === "root") break;
    parents.unshift(suite);
  }
  return parents;
}

/** What became of a test, after the attempts that have ended. */
export function decideOutcome(test: TestCase): TestOutcome {
  const attempt = test.results.at(-1);
  if (!attempt || attempt.status === "interrupted") return { status: "not-run" };
  if (attempt.status === "skipped") return explainSkip(test);
  if (attempt.status !== test.expectedStatus) return { status: "failed", failure: describeAttempt(attempt) };
  if (attempt.status !== "passed") return { status: "expected-failure" };
  const failed = test.results.find(({ errors }) => errors.length > 0);
  return failed ? { status: "flaky", failure: describeAttempt(failed) } : { status: "passed" };
}

function explainSkip({ expectedStatus, annotations, results }: TestCase): TestOutcome {
  // A retry of a serial group skips what follows the group's first failure.
  const failed = results.find(({ status }) => status === "failed" || status === "timedOut");
  if (failed) return { status: "failed", failure: describeAttempt(failed) };
  if (expectedStatus !== "skipped") return { status: "not-run", reason: "did not run, after an earlier failure" };
  const mark = annotations.find(({ type }) => type === "skip" || type === "fixme");
  const why = mark?.description ? `: ${mark.description}` : "";
  if (mark?.type === "fixme") return { status: "not-run", reason: `is marked fixme${why}` };
  return { status: "skipped", reason: `was skipped${why}` };
}

function describeAttempt({ status, errors, steps }: Attempt): ReportedFailure {
  const [error = { message: "Expected to fail, but passed." }] = errors;
  const inHook = steps.some((step) => step.category === "hook" && step.error?.message === error.message);
  const isAssertion =
    /^AssertionError/.test(error.message ?? "") ||
    listAssertions(steps).some((step) => step.error && step.error.message === error.message);
  return toReportedFailure(error, status === "failed" && isAssertion && !inHook ? "assertion" : "error");
}

export function toReportedFailure(error: TestError, kind: ReportedFailure["kind"] = "error"): ReportedFailure {
  const message = error.message ?? error.value ?? "failed";
  return { kind, message: message.replace(/^Error: /, ""), detail: error.stack ?? message };
}

/** The `expect` calls of the test's own body. */
export function listAssertions(steps: readonly Step[]): Step[] {
  return steps
    .filter(({ category }) => category !== "hook")
    .flatMap((step) => (step.category === "expect" ? [step] : listAssertions(step.steps)));
}

/** The groups whose `afterAll` failed after this test. Playwright blames only the test that ran last. */
export function findFailedGroups(test: TestCase, steps: readonly Step[]): { suite: Suite; error: TestError }[] {
  return steps.flatMap((step) => {
    const { category, error, location, title } = step;
    if (category !== "hook") return [];
    const parents = listParents(test);
    const owner = parents.find(({ _hooks = [] }) =>
      _hooks.some(
        (hook) =>
          hook.type === "afterAll" && hook.location.file === location?.file && hook.location.line === location.line,
      ),
    );
    const suite = owner ?? (title.startsWith("afterAll") ? parents[0] : undefined);
    return suite && error ? [{ suite, error }] : findFailedGroups(test, step.steps);
  });
}
