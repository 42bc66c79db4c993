import path from "node:path";
import { filterInTurn, groupBy, unique } from "../../base/collections.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { listFilesHolding } from "../../repo/comparison.ts";
import { declaredId, wordsDigest } from "../../specs/bindings/binding.ts";
import { isWithin } from "../../specs/bindings/locate.ts";
import { TestSources } from "../../specs/bindings/sources.ts";
import type { TestResult } from "../../toolchains/result.ts";
import type { Declaration } from "../../toolchains/source/declarations.ts";
import { hasTestName, isTestOnly, isTestPath, languageOf } from "../../toolchains/source/paths.ts";
import type { Change } from "../change/change.ts";
import { isProductCode } from "../change/code.ts";
import { boundBefore, type CriterionPair } from "../change/criteria.ts";
import { TestEdits } from "../change/test-edits.ts";
import { findPair } from "../change/tests.ts";
import { type FactContext, oncePerChange } from "./context.ts";
import type { BaseTest } from "./facts.ts";
import { locateResults, runBaseFiles, runOnBase } from "./test-results.ts";

// An expected value can be bent to fit a bug. So the base's version of the tests runs on the work's source.

type Outcome = Pick<BaseTest, "outcome"> & { message?: string };
type Found = BaseTest & Outcome & { test: Declaration };

/** The edits of tests, tables, helpers and fixtures that the base's tests do not survive. */
export async function findBaseTests(
  context: FactContext,
  concerns: (testFile: string) => boolean = () => true,
): Promise<BaseTest[]> {
  const { change } = context;
  const support = await listEditedSupportOnce(context);
  const edits = new TestEdits(change, support.usedBy);
  const edited = change.files
    .filter((file) => file.change !== "added" && isTestPath(file.path))
    .map((file) => file.path);
  const files = await filterInTurn(unique([...edited, ...support.users]).filter(concerns), (file) =>
    edits.mayHideFailure(file),
  );
  if (files.length === 0) return [];

  const parsed = await TestSources.open(change.base).parse(files);
  const tests = parsed.flatMap(({ declarations }) => declarations).filter(({ isGroup }) => !isGroup);
  const outcomes = await runBaseTests(
    context,
    tests,
    unique([...change.files.map((file) => file.path).filter(isTestPath), ...support.files]),
  );

  const found: Found[] = [];
  for (const [test, { outcome, message }] of outcomes) {
    if (stillFails(change, context.runs, test)) continue;
    const edit = await edits.explain(test, outcome);
    // A subtest whose own code is unchanged fails for the edit that its parent is reported for.
    const isRepeat =
      edit?.at === test.path && found.some((each) => isWithin(test, each.test) && !each.followsCriterion);
    if (!edit || isRepeat) continue;
    const pair = findCriterion(change, test);
    const followsCriterion = pair && (await wasRewordedOnBase(change, pair, test.path));
    found.push({
      ...edit,
      test,
      outcome,
      message,
      ids: [declaredId(test)],
      criterion: pair?.after?.criterion.id,
      followsCriterion,
    });
  }
  await markCrashesOnBase(context, found);

  // One edit of a helper or a fixture is reported once, however many tests it concerns.
  const groups = groupBy(found, ({ at, edit, crashedOnBase, followsCriterion }) =>
    [at, edit, crashedOnBase, followsCriterion].join(),
  );
  return [...groups.values()].flatMap((same) =>
    same.slice(0, 1).map(({ test: _, message: __, ...first }) => ({ ...first, ids: same.flatMap(({ ids }) => ids) })),
  );
}

const listEditedSupportOnce = oncePerChange(listEditedSupport);

/** The changed helpers and fixtures, and the test files that use them. */
async function listEditedSupport({
  change,
  runs,
}: FactContext): Promise<{ files: string[]; users: string[]; usedBy(file: string): string[] }> {
  const traces = new Map(runs.flatMap(({ traces = [] }) => traces).map((trace) => [trace.file, trace]));
  const changed = change.files.map((file) => file.path);
  const read = new Set([...traces.values()].flatMap(({ paths }) => paths));
  const data = await filterInTurn(
    changed.filter((file) => read.has(file) && !isTestOnly(file) && !languageOf(file)),
    (file) => isNamedOnlyByTests(change, file),
  );
  // Every test file of a Go package is compiled with the others.
  const files = [
    ...changed.filter((file) => isTestOnly(file) && (!hasTestName(file) || languageOf(file) === "go")),
    ...data,
  ];
  const present = await change.head.projectFiles();
  const usedBy = (testFile: string): string[] => {
    const trace = traces.get(testFile);
    const isUsed = (file: string): boolean => {
      if (languageOf(testFile) === "go") {
        const relative = path.posix.relative(path.posix.dirname(testFile), file);
        return isTestPath(file)
          ? !relative.includes("/")
          : !relative.startsWith("../") || trace?.paths.includes(file) === true;
      }
      // The work's trace cannot show what only the base's tests used, or what a runner loads for all files.
      const isUntraceable = !trace || trace.unknown !== undefined || !present.has(file) || !read.has(file);
      return isUntraceable ? !isTestPath(file) || !traces.has(file) : trace.paths.includes(file);
    };
    return files.filter((file) => file !== testFile && isUsed(file));
  };
  const testFiles = files.length > 0 ? [...(await change.base.projectFiles()).keys()].filter(isTestPath) : [];
  const isOld = new Set(change.files.filter((file) => file.change !== "added").map((file) => file.path));
  // A new helper matters only to a test that was seen to pick it up.
  const mayFeel = (testFile: string): boolean =>
    usedBy(testFile).some((file) => isOld.has(file) || traces.get(testFile)?.paths.includes(file));
  return { files, usedBy, users: testFiles.filter(mayFeel) };
}

/** A file of expected results may lie anywhere. It belongs to the tests if they name it and the product's code does not. */
async function isNamedOnlyByTests({ base }: Change, file: string): Promise<boolean> {
  const users = await listFilesHolding(base, path.posix.basename(file));
  return users.some(isTestOnly) && !users.some(isProductCode);
}

/** What became of each of these tests that did not pass, with `restored` as the base has them. */
async function runBaseTests(
  context: FactContext,
  tests: readonly Declaration[],
  restored: readonly string[],
): Promise<Map<Declaration, Outcome>> {
  const runs = await runBaseFiles(context, unique(tests.map((test) => test.path)), restored);
  const resultsOf = await locateResults(
    context.change.base,
    tests,
    [...runs.values()].flatMap((run) => run ?? []),
  );
  const isRemoved = (test: Declaration): boolean => {
    const pair = findPair(context.change.tests, test);
    return pair !== undefined && !pair.after;
  };
  const outcomes = new Map<Declaration, Outcome>();
  for (const test of tests) {
    const run = runs.get(test.path);
    const results = resultsOf(test);
    const failed = results.filter((result) => result.status === "failed");
    if (!run || failed.some((result) => run.blocked.includes(result))) outcomes.set(test, { outcome: "not-run" });
    else if (failed.length > 0)
      outcomes.set(test, {
        outcome: failed.some(failsByAssertion) ? "assertion" : "crash",
        message: failed[0]?.failure?.message,
      });
    else if (run.isUnloaded && !results.some((result) => result.status === "passed"))
      outcomes.set(test, { outcome: "unloaded" });
    // Only a run can clear a removed test, so one that no report names is not taken to have passed.
    else if (results.length === 0 && isRemoved(test)) outcomes.set(test, { outcome: "not-run" });
  }
  return outcomes;
}

/** A test has a mistake of its own if it crashes in the same way on both sources. A stub's crash is no such thing. */
async function markCrashesOnBase(context: FactContext, found: Found[]): Promise<void> {
  const repairs = found.filter(
    ({ edit, outcome }) => edit === "code" && (outcome === "crash" || outcome === "unloaded"),
  );
  if (repairs.length === 0) return;
  const tests = repairs.map(({ test }) => test);
  const runs = await runOnBase(context, unique(tests.map((test) => test.path)));
  const resultsOf = await locateResults(context.change.base, tests, runs);
  for (const each of repairs) {
    const results = resultsOf(each.test);
    const isUnloaded = runs.some(({ errors }) => errors.some(({ files }) => files?.includes(each.test.path)));
    each.crashedOnBase =
      results.length > 0
        ? results.some((result) => result.status === "failed" && result.failure?.message === each.message)
        : isUnloaded && each.outcome === "unloaded";
  }
}

/** An edit that leaves the test failing, or its file unable to load, has hidden nothing. */
function stillFails({ tests }: Change, runs: FactContext["runs"], test: Declaration): boolean {
  const now = findPair(tests, test)?.after ?? test;
  const results = runs.flatMap((run) => run.tests).filter(({ file }) => file === now.path);
  const hasError = runs.some(({ errors }) => errors.some(({ files }) => files?.includes(now.path)));
  return (
    results.some(({ title, status }) => status === "failed" && title === now.title) ||
    (hasError && results.every(({ status }) => status !== "passed"))
  );
}

function failsByAssertion({ failure }: TestResult): boolean {
  return failure?.kind === "assertion";
}

function findCriterion({ criteria }: Change, test: Declaration): CriterionPair | undefined {
  return criteria.find((pair) =>
    boundBefore(pair).some((binding) => binding.test?.declaration && isWithin(test, binding.test.declaration)),
  );
}

/** Whether the criterion had other words when its test file was last edited, before the work began. */
async function wasRewordedOnBase(
  { project, base }: Change,
  { subject, before }: CriterionPair,
  testFile: string,
): Promise<boolean> {
  const commit = await base.git.attempt([
    "--literal-pathspecs",
    "log",
    "-1",
    "--format=%H",
    base.commit,
    "--",
    testFile,
  ]);
  if (!commit || commit === base.commit) return false;
  const { gate, subject: name } = subject.target;
  const then = await orRefusal(async () => gate.criteriaAt?.(project.snapshots.commit(commit), name, project));
  const earlier = then instanceof Refusal ? undefined : then?.find(({ id }) => id === before.id);
  return earlier !== undefined && wordsDigest(earlier) !== wordsDigest(before);
}
