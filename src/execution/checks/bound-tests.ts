import { unique } from "../../base/collections.ts";
import { listSome, plural } from "../../base/text.ts";
import type { Finding } from "../../generated/receipt.ts";
import type { MatchedTests } from "../../specs/bindings/match.ts";
import { listResults, ResultIndex } from "../../specs/bindings/result-index.ts";
import { countTests, type TestResult } from "../../toolchains/result.ts";
import { type CheckResult, combineChecks } from "./check.ts";
import { describeError, describeTest, MOST_LISTED, summariseFailures, testEvidence, testLabel } from "./failure.ts";
import { isContradicted, type SuiteRun } from "./suites.ts";

const MOST_FINDINGS = 5;

/** What a criterion's tests showed; undefined when none is bound, and no run could have hidden one. */
export function checkBoundTests(matched: MatchedTests, runs: readonly SuiteRun[]): CheckResult | undefined {
  const tests = [...matched.results.keys()];
  const own = runsHolding(runs, tests);
  const failed = checkFailures(matched, own);
  if (failed) return failed;

  const possible = [...matched.files, ...(matched.searched ?? [])];
  const mayHoldTests = ({ only }: SuiteRun): boolean => !only || only.some((file) => possible.includes(file));
  const unfinished = runs.filter((run) => !run.complete && mayHoldTests(run));
  if (unfinished.length > 0) return combineChecks(unfinished.map(({ result }) => asUnobserved(result)));

  const files = new Set([...matched.files, ...tests.map(({ file }) => file)]);
  const broken = runs.flatMap(({ errors }) => errors.filter((error) => error.files?.some((file) => files.has(file))));
  const gaps = [
    ...broken.map(describeError),
    ...tests.filter(({ status }) => status !== "passed").map(describeTest),
    ...matched.gaps,
  ];
  if (tests.length + gaps.length === 0) return undefined;

  const sources = own.length > 0 ? own : runs.filter(mayHoldTests);
  const evidence = tests.slice(0, MOST_LISTED).map((test) => testEvidence(test, matched.results.get(test)));
  const [first, second] = tests;
  const rerun =
    (first && !second && own[0]?.rerun(first)) || unique(sources.map(({ command }) => command)).join(" && ");
  if (gaps.length === 0) {
    const summary = `${plural(tests.length, "bound test")} passed: ${listSome(tests.map(testLabel))}`;
    return { status: "passed", summary, evidence, rerun };
  }
  const all = ResultIndex.of(listResults(runs)).counts();
  const counts = runs.length > 0 ? ` (bound tests: ${countTests(tests)}; all tests: ${all})` : "";
  const summary = `Not observed: ${listSome(unique(gaps))}${counts}`;
  return { status: "unobserved", summary, evidence: [...evidence, ...outputs(sources)], rerun };
}

export function runsHolding(runs: readonly SuiteRun[], tests: readonly TestResult[]): SuiteRun[] {
  return runs.filter((run) => tests.some((test) => ResultIndex.of(run.tests).has(test)));
}

/** A failed test, or a failure of its run that could be any test's. */
function checkFailures({ results }: MatchedTests, runs: readonly SuiteRun[]): CheckResult | undefined {
  const failure = summariseFailures([...results].map(([test, place]) => withPlace(test, place)));
  const run = failure && runs.find(({ name }) => name === failure.first.suite);
  if (failure && run) {
    const evidence = [...failure.evidence, ...outputs(runs)];
    return { status: "failed", summary: failure.summary, evidence, rerun: run.rerun(failure.first) };
  }
  for (const each of runs.filter(({ complete }) => complete)) {
    const stray = each.errors.find(({ files }) => files === undefined);
    if (stray) return { ...each.result, status: "failed", summary: describeError(stray), evidence: outputs([each]) };
    if (isContradicted(each)) return each.result;
  }
  return undefined;
}

function withPlace(test: TestResult, place: string | undefined): TestResult {
  const { failure } = test;
  // A parent that only fails with its subtest must not come before it.
  return failure?.message && !failure.location ? { ...test, failure: { ...failure, location: place } } : test;
}

function asUnobserved(result: CheckResult): CheckResult {
  return result.status === "failed" ? { ...result, status: "unobserved" } : result;
}

function outputs(runs: readonly SuiteRun[]): CheckResult["evidence"] {
  return runs.flatMap(({ result }) => result.evidence.filter(({ kind }) => kind === "output"));
}

/** The failures of these runs that decide no criterion. They change no verdict, but a red suite is never silent. */
export function unboundFailures(runs: readonly SuiteRun[], matched: readonly MatchedTests[]): Finding[] {
  const bound = new Set(matched.flatMap(({ results }) => [...results.keys()]));
  const boundFiles = new Set(matched.flatMap(({ files }) => files));
  const common = { severity: "warning", kind: "unbound-failure" };
  const findings = runs.flatMap((run): Finding[] => {
    const failed = ResultIndex.of(run.tests).failed();
    // A parent fails with its subtest.
    const leaves = failed.filter(
      (test) => !bound.has(test) && !failed.some(({ id }) => id.startsWith(`${test.id} > `)),
    );
    const errors = run.errors.filter(({ files }) => !files?.some((file) => boundFiles.has(file)));
    return [
      ...leaves.map((test) => {
        const summary = `A test that is bound to none of these criteria: ${describeTest(test)}`;
        return { ...common, summary, fix: run.rerun(test), evidence: [testEvidence(test)] };
      }),
      ...errors.map((error) => ({ ...common, summary: describeError(error) })),
    ];
  });
  if (findings.length <= MOST_FINDINGS + 1) return findings;
  const rest = `${findings.length - MOST_FINDINGS} more tests failed that are bound to none of these criteria.`;
  return [...findings.slice(0, MOST_FINDINGS), { ...common, summary: rest }];
}
