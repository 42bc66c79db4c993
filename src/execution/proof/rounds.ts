import { unique } from "../../base/collections.ts";
import { plural } from "../../base/text.ts";
import { proofLanguage } from "../../toolchains/source/paths.ts";
import type { Break } from "./breaks.ts";
import { findBuiltCopies } from "./build-output.ts";
import type { EditedCheckout, FileEdits } from "./checkout.ts";
import type { SourceFunction } from "./functions.ts";
import { instrument } from "./instrument.ts";
import type { Product } from "./product.ts";
import type { ProofRuns } from "./proof-runs.ts";
import { type Switches, WHOLE_RUN } from "./switchboard.ts";
import { keepConfinable, type Reaction, readReaction, type Trial } from "./trial.ts";

export interface Rounds {
  context: ProofRuns;
  checkout: EditedCheckout;
  product: Product;
  /** False once another test has proven each criterion of this one. */
  isWanted(trial: Trial): boolean;
}

/** The breaks that are on for some tests in one run. */
interface Assignment {
  key: string;
  trial: Trial;
  breaks: Break[];
}

/**
 * Builds every planned break into the checkout at once, switched off. Each run then switches on one break for each
 * test, while that test runs. So at most one build is needed, and one run tries every test.
 */
export async function runRounds(rounds: Rounds, trials: readonly Trial[]): Promise<void> {
  const { context, checkout } = rounds;
  if (checkout.isOutOfTime) return;
  const wanted = trials.filter((trial) => rounds.isWanted(trial) && trial.plan.attempts.length > 0);
  const open = await keepConfinable(checkout, wanted);
  if (open.length === 0) return;
  const functions = unique(open.flatMap(({ plan }) => plan.attempts.flat().map((each) => each.function)));
  const { edits, mustBuild } = await prepareEdits(rounds, open, functions, checkout.switchboard.folder);
  const play = async (assignments: Assignment[]): Promise<void> => {
    context.progress(`Proving: breaking the code under ${plural(assignments.length, "test")}`);
    const isBuilt = await checkout.apply(edits, mustBuild);
    if (isBuilt) return runRound(checkout, functions, assignments);
    for (const { trial } of assignments) {
      trial.reactions.push("unreached");
      trial.noSandbox = await checkout.explainBlockedBuild();
    }
  };
  for (;;) {
    const assignments = assignNextBreaks(open.filter(rounds.isWanted));
    if (assignments.length === 0 || checkout.isOutOfTime) break;
    await play(assignments);
  }
  const unreached = assignToWholeRun(open.filter(rounds.isWanted));
  if (unreached.length > 0 && !checkout.isOutOfTime) await play(unreached);
}

async function prepareEdits(
  { context, product }: Rounds,
  trials: readonly Trial[],
  functions: readonly SourceFunction[],
  folder: string,
): Promise<{ edits: FileEdits; mustBuild: boolean }> {
  const workspace = await context.executor.workspace();
  // The build output must be the pin's, and not that of the base's source.
  await workspace.reset();
  const numbered = [...functions.entries()];
  const copies = await findBuiltCopies(
    workspace.folder,
    trials.map(({ trace }) => trace),
    numbered,
  );
  const read = async (file: string): Promise<string> => copies?.texts.get(file) ?? product.read(file);
  const edits = await instrument({ functions: [...numbered, ...(copies?.functions ?? [])], folder, read });
  return { edits, mustBuild: copies === undefined };
}

/** Tests that the guards cannot tell apart, such as Go's subtests, share the breaks of the first of them. */
function assignNextBreaks(trials: readonly Trial[]): Assignment[] {
  const byKey = new Map<string, Break[]>();
  return trials.flatMap((trial) => {
    const { test, plan, reactions } = trial;
    const breaks = plan.attempts[reactions.length];
    const mayBeHollow = plan.isExhaustive && reactions.every((reaction) => reaction === "passed");
    const isSpent = reactions.includes("unreached") || (reactions.length >= plan.promising && !mayBeHollow);
    if (!breaks || isSpent) return [];
    const key = proofLanguage(test.file)?.testKey(test) ?? test.id;
    const taken = byKey.get(key) ?? breaks;
    byKey.set(key, taken);
    return isSame(taken, breaks) ? { key, trial, breaks } : [];
  });
}

function isSame(one: readonly Break[], other: readonly Break[]): boolean {
  const has = ({ function: broken, kind }: Break): boolean =>
    other.some((each) => each.function === broken && each.kind === kind);
  return one.length === other.length && one.every(has);
}

/** Code that runs before any test, or in a process that is not told the test, is reached only by a break that is always on. */
function assignToWholeRun(trials: readonly Trial[]): Assignment[] {
  return trials
    .filter(({ reactions }) => reactions[0] === "unreached")
    .map((trial) => ({ key: WHOLE_RUN, trial, breaks: trial.plan.attempts[0] ?? [] }));
}

async function runRound(
  checkout: EditedCheckout,
  functions: readonly SourceFunction[],
  assignments: readonly Assignment[],
): Promise<void> {
  const { switchboard } = checkout;
  const switches: Switches = {};
  for (const { key, breaks } of assignments) {
    const own = breaks.map((each) => [functions.indexOf(each.function), each.kind]);
    switches[key] = { ...switches[key], ...Object.fromEntries(own) };
  }
  switchboard.set(switches);
  const tests = assignments.map(({ trial }) => trial.test);
  const alone = checkout.isQuickerAlone(tests);
  const outcomes = await checkout.run(tests, alone);
  const wasReached = switchboard.collect();
  // A test that needs one of those that were left out fails with no break too.
  const needsControl =
    alone && assignments.some(({ trial }) => readReaction(trial, outcomes.get(trial.test)) === "noticed");
  const control = needsControl ? await checkout.run(tests, alone) : undefined;

  const results = assignments.map(({ key, trial, breaks }) => {
    const reached = breaks.filter((each) => wasReached(key, functions.indexOf(each.function)));
    const outcome = outcomes.get(trial.test);
    const reaction = weighReaction(readReaction(trial, outcome), {
      isReached: reached.length > 0,
      failsAnyway: control !== undefined && control.get(trial.test)?.status !== "passed",
      hasCrashed: wasReached(key, "crash") && breaks[0]?.kind !== "throw",
    });
    return { trial, reached, outcome, reaction };
  });
  const isStuck = results.every(({ reaction }) => reaction === undefined);
  for (const { trial, reached, outcome, reaction } of results) {
    if (reaction || isStuck) trial.reactions.push(reaction ?? "unreached");
    if (reaction === "noticed" && outcome?.failure) trial.caught = { breaks: reached, failure: outcome.failure };
  }
}

/** What a test's result says of its break. Undefined when the run never came to the test, which waits for the next round. */
function weighReaction(
  shown: Reaction | undefined,
  { isReached, failsAnyway, hasCrashed }: Record<"isReached" | "failsAnyway" | "hasCrashed", boolean>,
): Reaction | undefined {
  if (!isReached) return shown || failsAnyway ? "unreached" : undefined;
  // Without a result, a test that reached its break hung or died of it.
  if (shown === undefined || failsAnyway) return "crashed";
  return shown === "noticed" && hasCrashed ? "crashed" : shown;
}
