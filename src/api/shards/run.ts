import { flatMapInTurn } from "../../base/collections.ts";
import { throwIfInterrupted } from "../../base/errors.ts";
import type { CheckContext } from "../../execution/checks/check.ts";
import { runSuite, runWithoutTests, type SuiteRun } from "../../execution/checks/suites.ts";
import { Prover } from "../../execution/proof/prover.ts";
import { listFiles } from "../../execution/reuse/result-cache.ts";
import { Tree } from "../../execution/reuse/tree.ts";
import type { Proof } from "../../generated/receipt.ts";
import { type ConfiguredSuite, loadRunner } from "../../toolchains/choose.ts";
import type { TestResult } from "../../toolchains/result.ts";
import type { RunRequest } from "../../toolchains/runner.ts";
import { isTestPath } from "../../toolchains/source/paths.ts";
import type { FactContext } from "../../verify/facts/context.ts";
import { gradeNewTests } from "../../verify/facts/new-tests.ts";
import type { Branch } from "../branch.ts";
import type { Done } from "../done/answer.ts";
import { listFilesToProve } from "../done/decisions.ts";
import { listProvable, proveTogether } from "../done/prove-together.ts";
import { checkShard, type Shard } from "./divide.ts";
import { type ShardRun, writeShard } from "./file.ts";
import { planShards } from "./plan.ts";
import { listLeft } from "./sharing.ts";

type Part = SuiteRun & Pick<ShardRun, "left">;

/** Runs and proves one shard's tests, reusing nothing, and writes down what it saw. It decides nothing. */
export async function runShard(
  session: FactContext["session"],
  { change, claims }: Branch,
  given: Shard,
): Promise<Done> {
  const shard = checkShard(given);
  const { terms, owners } = await planShards(change, shard.count);
  // The first shard also takes the files that git does not hold, such as tests that the command builds.
  const isOwn = (file: string): boolean => (owners.get(file) ?? 1) === shard.index;
  const except = shard.index === 1 ? [...owners.keys()].filter((file) => !isOwn(file)) : undefined;
  const request = { trace: true, functions: listFilesToProve(change), except };
  const executor = await session.executorFor(change.head);
  const grades = new Map<TestResult, Proof>();
  const own: SuiteRun[] = [];
  const runs: Part[] = await flatMapInTurn((await executor.suites()).entries(), async ([position, suite]) => {
    const { select, trace, sharesProcess } = (await loadRunner(suite))?.capabilities ?? {};
    // With no trace, nothing shows what one file leaves in the process for the next.
    const canDivide = select && (trace || !sharesProcess);
    if (!canDivide && position % shard.count !== shard.index - 1) return [];
    const made = await executor
      .pristine(async (context) =>
        canDivide ? runPart(context, suite, request, isOwn) : [await runSuite(context, suite, request)],
      )
      .catch((error) => [runWithoutTests(suite, executor.afterSetupFailure(error))]);
    // A suite that had to run whole still leaves the other files' proofs to their shards.
    own.push(
      ...made.map((run) =>
        canDivide && !run.only ? { ...run, tests: run.tests.filter(({ file }) => isOwn(file)) } : run,
      ),
    );
    return made;
  });
  await executor.adopt(own, grades);
  await prove({ session, change, claims, decided: [], runs: own, fresh: true, prove: true });
  throwIfInterrupted(session.signal);
  await executor.assertUnchanged();

  const recorded = runs.map(
    ({ name, complete, result, errors, unseen, traces, sharedTrace, left, tests, only }): ShardRun => {
      return {
        name,
        complete,
        result,
        errors,
        unseen,
        traces,
        sharedTrace,
        left,
        // A runner may report the tests that it was asked to leave out.
        tests: tests
          .filter(({ file, status }) => status !== "not-run" || !only || isOwn(file) || !isTestPath(file))
          .map((test) => ({ ...test, proof: grades.get(test) })),
        outputs: Object.fromEntries(result.evidence.map(({ ref }) => [ref, session.evidence.readText(ref)])),
      };
    },
  );
  const failures = runs.filter(({ complete, result }) => !complete || result.status === "failed");
  return {
    done: false,
    since: change.since,
    base: change.base.commit,
    changed: change.files.length,
    totals: { proven: 0, unproven: 0, failing: 0, open: 0 },
    claims: [],
    next: [],
    review: [],
    approved: [],
    doubts: [],
    receipts: [],
    shard: {
      ...shard,
      path: writeShard(change.project.root, { ...shard, terms, runs: recorded }),
      tests: recorded.flatMap(({ tests }) => tests).length,
      graded: grades.size,
      failures: session.redactor.value(failures.map(({ result }) => result.summary)),
    },
  };
}

/** Names this shard's files to the runner, which runs those of them that the suite's command would. */
async function runPart(
  context: CheckContext,
  suite: ConfiguredSuite,
  request: RunRequest,
  isOwn: (file: string) => boolean,
): Promise<Part[]> {
  const { folder, snapshot } = context.workspace;
  const runFiles = async (only: string[]): Promise<Part> => {
    const started = Date.now();
    const run = await runSuite(context, suite, { ...request, only }, "this shard's files");
    return run.only ? { ...run, left: listLeft(context.workspace, await Tree.of(snapshot), run, started) } : run;
  };
  const files = new Set(listFiles(folder).filter(isOwn));
  const run = await runFiles([...files]);
  if (!run.only) return [run];
  // Some runners fail when they are left with no test.
  const failsEmpty = !run.sharedTrace && run.result.status === "failed" && run.tests.length + run.errors.length === 0;
  const whyWhole =
    [run.sharedTrace, ...(run.traces ?? [])].find((trace) => trace?.together)?.together ??
    (failsEmpty && "it fails when it has no test to run");
  if (whyWhole) {
    context.progress(`This shard must run all of ${suite.name}: ${whyWhole}.`);
    await context.workspace.reset();
    return [await runSuite(context, suite, request)];
  }
  if (suite.runner !== "go") return [run];
  // Go runs only the files that are named, and the command may have generated more.
  const built = listFiles(folder).filter((file) => file.endsWith(".go") && isOwn(file) && !files.has(file));
  return built.length > 0 ? [run, await runFiles(built)] : [run];
}

/** Grades the bound tests and the new ones among those that ran. */
async function prove(context: FactContext): Promise<void> {
  const { session, change } = context;
  const executor = await session.executorFor(change.head);
  const bySubject = await listProvable(context);
  await proveTogether(context, bySubject);
  for (const criteria of bySubject)
    await (await Prover.open(executor, { base: change.base, fresh: true })).prove(criteria);
  await gradeNewTests(context);
}
