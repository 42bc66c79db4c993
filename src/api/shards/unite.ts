import { groupBy, unique } from "../../base/collections.ts";
import { listSome } from "../../base/text.ts";
import type { CheckResult } from "../../execution/checks/check.ts";
import { describeRerun, runSuite, runWithoutTests, type SuiteRun } from "../../execution/checks/suites.ts";
import type { Executor } from "../../execution/executor.ts";
import type { Proof } from "../../generated/receipt.ts";
import { SHARD_FOLDER } from "../../ledger/paths.ts";
import { type ConfiguredSuite, loadRunner } from "../../toolchains/choose.ts";
import { countTests, type TestResult } from "../../toolchains/result.ts";
import type { Change } from "../../verify/change/change.ts";
import type { Session } from "../../verify/session.ts";
import { listFilesToProve } from "../done/decisions.ts";
import { readShard, refuseShards, type ShardFile, type ShardRun, shardPath } from "./file.ts";
import { planShards, type Terms } from "./plan.ts";
import { findInterference } from "./sharing.ts";

/** Uses the results and proofs in these files in place of a test run. They must be exactly the shards of this work. */
export async function uniteShards(session: Session, change: Change, paths: readonly string[]): Promise<void> {
  const shards = await readMatchingShards(change, paths);
  if (shards.length === 0) return;
  session.progress(`Uniting the shards in ${SHARD_FOLDER}.`);
  const executor = await session.executorFor(change.head);
  const parts = groupBy(
    shards.flatMap(({ runs }) => runs),
    ({ name }) => name,
  );
  const grades = new Map<TestResult, Proof>();
  const runs: SuiteRun[] = [];
  for (const suite of await executor.suites()) {
    const own = parts.get(suite.name);
    if (!own) throw refuseShards(`No shard ran the suite ${suite.name}.`);
    const shared = findInterference(own);
    if (shared) session.progress(`All of ${suite.name} must run here: ${shared}.`);
    const run = shared ? await runWhole(executor, suite, change) : await mergeRuns(session, suite, own);
    const proofs = new Map(
      own.flatMap(({ tests }) => tests.filter(({ proof }) => proof)).map((test) => [identify(test), test.proof]),
    );
    for (const test of run.tests as ShardRun["tests"]) {
      const proof = test.proof ?? proofs.get(identify(test));
      if (proof) grades.set(test, proof);
    }
    runs.push(run);
  }
  await executor.adopt(runs, grades);
}

async function readMatchingShards(change: Change, paths: readonly string[]): Promise<ShardFile[]> {
  const { project, head } = change;
  const committed = await project.snapshots.commit(head.revision).filesIn(SHARD_FOLDER);
  const handed = paths.flatMap((path) => {
    const shard = readShard(project.root, path);
    // A committed shard is ignored. It cannot name the commit that holds it, so one that names HEAD was copied in later.
    if (committed.has(path) && shard?.terms.commit !== head.revision) return [];
    if (!shard) throw refuseShards(`${path} is damaged.`);
    // Of two files for one shard, a passing one could hide a failing one.
    if (path !== shardPath(shard)) throw refuseShards(`${path} holds shard ${shard.index}/${shard.count}.`);
    return { path, shard };
  });
  const count = handed[0]?.shard.count;
  if (count === undefined) return [];

  const { terms } = await planShards(change, count);
  for (const { path, shard } of handed) {
    if (shard.count !== count)
      throw refuseShards(`${path} is one of ${shard.count} shards, and others are of ${count}.`);
    const other = (Object.keys(terms) as (keyof Terms)[]).find((key) => shard.terms[key] !== terms[key]);
    if (other) throw refuseShards(`${path} is not a shard of this work: it differs in its ${other}.`);
  }
  const shards = new Map(handed.map(({ shard }) => [shard.index, shard]));
  const all = Array.from({ length: count }, (_, position) => position + 1);
  const missing = all.filter((index) => !shards.has(index)).map((index) => `${index}/${count}`);
  if (missing.length > 0) throw refuseShards(`Shards are missing: ${listSome(missing)}.`);
  return all.flatMap((index) => shards.get(index) ?? []);
}

function runWhole(executor: Executor, suite: ConfiguredSuite, change: Change): Promise<SuiteRun> {
  return executor
    .pristine((context) => runSuite(context, suite, { trace: true, functions: listFilesToProve(change) }))
    .catch((error) => runWithoutTests(suite, executor.afterSetupFailure(error)));
}

/** The parts of a suite as one run. A failure in any part stands, whatever another saw of the same test. */
async function mergeRuns({ evidence }: Session, suite: ConfiguredSuite, parts: readonly ShardRun[]): Promise<SuiteRun> {
  const tests = withoutRepeats(
    parts.map(({ tests }) => tests),
    identify,
  );
  const decisive =
    parts.find(({ complete }) => !complete) ??
    parts.find(({ result }) => result.status === "failed") ??
    parts.find(({ result }) => result.status === "passed") ??
    (parts[0] as ShardRun);
  const keepsSummary = parts.length === 1 || decisive.result.status !== "passed";
  const result: CheckResult = {
    ...decisive.result,
    summary: keepsSummary ? decisive.result.summary : `\`${suite.suite.run}\` passed in shards (${countTests(tests)})`,
    evidence: decisive.result.evidence.map((item) => {
      const text = decisive.outputs[item.ref];
      return text === undefined ? item : { ...item, ref: evidence.add("output", "", text).ref };
    }),
  };
  const [runner, empty] = [await loadRunner(suite), runWithoutTests(suite, result)];
  return {
    ...empty,
    complete: decisive.complete,
    tests,
    errors: withoutRepeats(
      parts.map(({ errors }) => errors),
      (error) => JSON.stringify(error),
    ),
    unseen: unique(parts.flatMap(({ unseen }) => unseen)),
    traces: withoutRepeats(
      parts.map(({ traces = [] }) => traces),
      ({ file }) => file,
    ),
    rerun: runner ? (test) => describeRerun(suite, runner, test) : empty.rerun,
  };
}

/** The message of a failure is left out, since it may hold an address or a path that differs between jobs. */
function identify({ id, line, status }: TestResult): string {
  return JSON.stringify([id, line, status]);
}

/** A runner may run more than it was asked to, so parts can overlap. Equal items within one part are all kept. */
function withoutRepeats<T>(parts: readonly (readonly T[])[], keyOf: (item: T) => string): T[] {
  const seen = new Set<string>();
  return parts.flatMap((part) => {
    const fresh = part.filter((item) => !seen.has(keyOf(item)));
    for (const item of fresh) seen.add(keyOf(item));
    return fresh;
  });
}
