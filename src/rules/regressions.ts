import { describeError, describeTest } from "../execution/checks/failure.ts";
import { isFailure } from "../toolchains/result.ts";
import type { CheckedCriterion, Facts, ObservedError, UnpassedTest } from "../verify/facts/facts.ts";
import type { RuleFinding } from "../verify/findings.ts";
import { judgeCriterion } from "./criteria-hold.ts";

/** No test that passed on the base may fail or fall silent now, bound or not, and no new test may fail. */
export function regressions({ criteria, unpassedTests, suiteErrors }: Facts): RuleFinding[] {
  // A criterion that is excused does not answer for its tests: one may have passed on the base while another failed.
  const having = (kind: string): CheckedCriterion[] =>
    criteria.filter((criterion) => judgeCriterion(criterion).some((finding) => kind in finding));
  const idsOf = (some: CheckedCriterion[]): Set<string> =>
    new Set(some.flatMap(({ tests }) => tests.map(({ id }) => id)));
  const toFix = having("fix");
  const [reported, warned] = [idsOf([...toFix, ...having("review")]), idsOf(having("warning"))];
  const reportedFiles = new Set(
    toFix
      .filter(({ decision }) => decision.verdict !== "pass" && !decision.proof)
      .flatMap(({ testFiles }) => testFiles),
  );
  return [
    ...unpassedTests
      .filter(({ test }) => !reported.has(test.id) && !(test.status === "failed" && test.failure?.missing))
      .flatMap((each) => judgeTest(each).filter((finding) => !("warning" in finding && warned.has(each.test.id)))),
    ...suiteErrors
      .filter(({ error }) => !error.failure.missing)
      .filter(({ error: { files } }) => !files?.length || files.some((file) => !reportedFiles.has(file)))
      .map(judgeError),
  ];
}

function judgeTest({ test, onBase, failures, followsError, rerun }: UnpassedTest): RuleFinding[] {
  const at = test.failure?.location ?? (test.line ? `${test.file}:${test.line}` : test.file);
  const didPass = onBase.length > 0 && onBase.every((status) => status === "passed");
  const why = `${didPass ? "It passed on the base, and now " : ""}${describeTest(test)}`;
  if (test.status !== "failed") {
    // Silencing a red test makes the suite green just as fixing the code would.
    const didRun = onBase.length > 0 && onBase.every((status) => status === "passed" || status === "failed");
    return didRun && !followsError ? [{ review: { what: "test_skipped", at, before: test.id, why: `${why}.` } }] : [];
  }
  if (onBase.filter(isFailure).length >= failures) {
    return [{ warning: { what: "already_failing", at, why: `As on the base, ${describeTest(test)}` } }];
  }
  return [{ fix: { do: "fix_code", text: test.id, at, why, run: rerun } }];
}

function judgeError({ error, suite, command, isOnBase, ranNothing }: ObservedError): RuleFinding {
  const at = error.failure.location ?? error.files?.[0];
  const why = describeError(error);
  const step = { text: error.files?.[0] ?? suite, at, run: command };
  if (!isOnBase) return { fix: { do: "fix_code", ...step, why } };
  if (!ranNothing) return { warning: { what: "already_failing", at, why } };
  return {
    fix: { do: "fix_setup", ...step, why: `No test ran, so a new failure would not show. As on the base, ${why}` },
  };
}
