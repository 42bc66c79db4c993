import { unique } from "../../base/collections.ts";
import { plural } from "../../base/text.ts";
import type { ConfiguredSuite } from "../../toolchains/choose.ts";
import { countTests, isFailure } from "../../toolchains/result.ts";
import type { TestRunner } from "../../toolchains/runner.ts";
import type { CheckResult } from "../checks/check.ts";
import { describeRerun, runWithoutTests, type SuiteRun } from "../checks/suites.ts";
import { describeKept } from "./keep.ts";
import { unpackTrace } from "./packed-trace.ts";
import type { Held } from "./store.ts";

/** Stored results as the run that would have given them. */
export function reusedRun(
  configured: ConfiguredSuite,
  runner: TestRunner,
  held: ReadonlyMap<string, Held>,
  only: readonly string[] | undefined,
): SuiteRun {
  const results = [...held.values()];
  const run: SuiteRun = {
    ...runWithoutTests(configured, { status: "unobserved", summary: "", evidence: [], rerun: "" }),
    only,
    complete: true,
    tests: results.flatMap(({ tests }) => tests),
    traces: results.flatMap(({ trace }) => (trace ? unpackTrace(trace) : [])),
    unseen: unique(results.flatMap(({ unseen }) => unseen)),
    kept: new Map([...held].map(([file, result]) => [file, describeKept(result, result.origin)])),
    rerun: (test) => describeRerun(configured, runner, test),
  };
  return { ...run, result: summarise(run) };
}

/** `earlier`, with what a `later` run of a part of the suite showed in place of its own results for that part. */
export function overlayRun(earlier: SuiteRun, later: SuiteRun): SuiteRun {
  if (!later.only && later.complete) return later;
  const failing = later.tests.filter(({ status }) => isFailure(status));
  const replaced = new Set([...(later.only ?? []), ...failing.map(({ file }) => file)]);
  const known = new Set(earlier.tests.map(({ file }) => file));
  const stays = ({ file }: { file: string }): boolean => !replaced.has(file);
  const isNew = ({ file }: { file: string }): boolean => replaced.has(file) || !known.has(file);

  const run: SuiteRun = {
    ...later,
    only: earlier.only,
    started: earlier.started ?? later.started,
    complete: earlier.complete && later.complete,
    tests: [...earlier.tests.filter(stays), ...later.tests.filter(isNew)],
    errors: [...earlier.errors, ...later.errors],
    traces: [...(earlier.traces ?? []).filter(stays), ...(later.traces ?? []).filter(isNew)],
    unseen: unique([...earlier.unseen, ...later.unseen]),
    kept: new Map([...[...(earlier.kept ?? [])].filter(([file]) => stays({ file })), ...(later.kept ?? [])]),
    rerun: earlier.rerun,
  };
  const bad = [later, earlier].find(({ complete, result }) => !complete || result.status === "failed");
  return { ...run, result: bad?.result ?? summarise(run) };
}

function summarise({ command, tests, kept }: SuiteRun): CheckResult {
  const reused = unique(tests.map(({ file }) => file)).filter((file) => kept?.get(file)?.origin);
  const counts = `${countTests(tests)}; the results of ${plural(reused.length, "test file")} were reused`;
  const common = { evidence: [], rerun: command };
  return tests.some(({ status }) => status === "passed")
    ? { ...common, status: "passed", summary: `\`${command}\` passed (${counts})` }
    : { ...common, status: "unobserved", summary: `\`${command}\` (${counts}): no test ran` };
}
