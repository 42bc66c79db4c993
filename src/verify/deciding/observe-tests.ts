import { unique } from "../../base/collections.ts";
import type { CheckResult } from "../../execution/checks/check.ts";
import type { SuiteRun } from "../../execution/checks/suites.ts";
import type { Executor } from "../../execution/executor.ts";
import type { Finding } from "../../generated/receipt.ts";
import type { Binding } from "../../specs/bindings/binding.ts";
import { type FoundBindings, filesToRun } from "../../specs/bindings/find.ts";
import { listResults } from "../../specs/bindings/result-index.ts";
import { reportsTests } from "../../toolchains/choose.ts";
import type { TestResult } from "../../toolchains/result.ts";

/** What the tests showed of some criteria. */
export interface ObservedTests {
  /** By criterion id; none where no test is bound. */
  results: Map<string, CheckResult | undefined>;
  /** By criterion id: the results of its tests. */
  tests: Map<string, TestResult[]>;
  /** By criterion id: why tests that should be among them are not. */
  gaps: Map<string, string[]>;
  /** With those that only the run showed. */
  bindings: Binding[];
  findings: Finding[];
  unseen: string[];
}

/** How much of the suites to run: the files that hold bound tests, or all. A gate that judges whole suites runs `own`. */
export type TestScope = "bound" | "full" | "own";

const NOTHING_MATCHED = { results: new Map(), gaps: [], files: [] };

/** Runs the tests that these criteria need, and ties the results to them. */
export async function observeTests(
  executor: Executor,
  found: FoundBindings,
  ids: readonly string[],
  scope: TestScope,
  trace: boolean,
): Promise<ObservedTests> {
  if (ids.length === 0 || !(await executor.suites()).some(reportsTests)) {
    const { bindings, findings } = found;
    return { results: new Map(), tests: new Map(), gaps: new Map(), bindings, findings, unseen: [] };
  }
  const files = scope === "bound" ? filesToRun(found, ids) : undefined;
  const runs = await executor.run({ tests: files ?? "reported", trace });
  const [{ filesToMatch }, { matchResults }, { checkBoundTests, runsHolding, unboundFailures }] = await Promise.all([
    import("../../specs/bindings/files-to-match.ts"),
    import("../../specs/bindings/match.ts"),
    import("../../execution/checks/bound-tests.ts"),
  ]);
  const tests = listResults(runs);
  const matched = matchResults(found, await filesToMatch(executor.snapshot, found, tests), tests);
  // A skip may depend on what no trace shows, such as a service that was down. Only a pass is taken from an earlier run.
  const bound = ids.flatMap((id) => [...(matched.tests.get(id)?.results.keys() ?? [])]);
  const notPassed = bound.filter(({ status }) => status !== "passed");
  if (await executor.rerunReused(notPassed, trace)) return observeTests(executor, found, ids, scope, trace);
  const results = new Map(ids.map((id) => [id, checkBoundTests(matched.tests.get(id) ?? NOTHING_MATCHED, runs)]));
  const asked = runs.map((run) => narrowRun(run, files));
  const deciding = ids.flatMap((id) => matched.tests.get(id) ?? []);
  const used = runsHolding(runs, bound);
  return {
    results,
    tests: new Map(ids.map((id) => [id, [...(matched.tests.get(id)?.results.keys() ?? [])]])),
    gaps: new Map(ids.map((id) => [id, matched.tests.get(id)?.gaps ?? []])),
    bindings: matched.bindings,
    findings: [...matched.findings, ...(scope === "own" ? [] : unboundFailures(asked, deciding))],
    unseen: unique(used.flatMap((run) => run.unseen)),
  };
}

/** A run of some files may also hold those of other subjects, which report their own failures. */
function narrowRun(run: SuiteRun, files: readonly string[] | undefined): SuiteRun {
  if (!run.only) return run;
  const isAsked = (file: string): boolean => files?.includes(file) ?? true;
  const errors = run.errors.filter((error) => error.files?.some(isAsked) ?? true);
  return { ...run, tests: run.tests.filter(({ file }) => isAsked(file)), errors };
}
