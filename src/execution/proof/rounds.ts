import { unique } from "../../base/collections.ts";
import { plural } from "../../base/text.ts";
import { type TestResult, totalDuration } from "../../toolchains/result.ts";
import { proofLanguage } from "../../toolchains/source/paths.ts";
import { findBuiltCopies } from "./build-output.ts";
import type { EditedCheckout, FileEdits } from "./checkout.ts";
import type { SourceFunction } from "./functions.ts";
import { instrument } from "./instrument.ts";
import type { Product } from "./product.ts";
import type { ProofRuns } from "./proof-runs.ts";
import { type Break, type Reaction, search } from "./search.ts";
import { NO_TEST, type Notes, type Switches, WHOLE_RUN } from "./switchboard.ts";
import { breakKey, keepConfinable, readReaction, type Trial } from "./trial.ts";

export interface Rounds {
  context: ProofRuns;
  checkout: EditedCheckout;
  product: Product;
  /** False once another test has proven each criterion of this one. */
  isWanted(trial: Trial): boolean;
}

/** The checkout with a guard in each function. A function's number is its place in `functions`. */
interface Stage {
  checkout: EditedCheckout;
  functions: SourceFunction[];
  /** The tests of the control run. A failure shows that a break was noticed only if the same tests ran beside it. */
  controlTests: TestResult[];
  /** Set once a test was seen to need what another test of its file leaves behind. */
  needsNeighbours?: boolean;
  /** Runs `toRun`, and gives the outcomes of `tests`, which are among them. */
  run(switches: Switches, tests: readonly TestResult[], toRun: TestResult[]): Promise<Run | undefined>;
}

interface Run {
  outcomes: Map<TestResult, TestResult>;
  notes: Notes;
}

/** The break that is on for a test in one run. */
interface Assignment {
  key: string;
  trial: Trial;
  next: Break;
}

/** Beyond these, a test's functions get no guard. */
const MOST_GUARDS = 12;
const RUNNER_START_MS = 1_500;
/** If the other tests of the same files take less than this, leaving them out is not worth risking a second control run. */
const QUICK_NEIGHBOURS_MS = 200;

/**
 * Builds every guard into the checkout at once. A control run breaks nothing, and watches what each function does.
 * Each further run switches on one break for each test, while that test runs. So one run tries every test.
 */
export async function runRounds(rounds: Rounds, trials: readonly Trial[]): Promise<void> {
  const { context, checkout, isWanted } = rounds;
  const wanted = trials.filter((trial) => trial.isRepeatable && trial.subjects.length > 0 && isWanted(trial));
  if (wanted.length === 0) return;
  if (!checkout.isOutOfTime) {
    const stage = await prepareStage(rounds, wanted);
    context.progress(`Proving: running ${plural(wanted.length, "test")} with nothing broken`);
    const { passed, notes } = await runControl(stage, wanted);
    // The first round runs even if the budget is spent, so that each command gets further than the last.
    for (let isFirst = true; ; isFirst = false) {
      const next = passed.flatMap((trial) => planNext(stage, notes, trial));
      const assignments = pickCompatible(next.filter(({ trial }) => isWanted(trial)));
      if (assignments.length === 0 || (!isFirst && checkout.isOutOfTime)) break;
      context.progress(`Proving: breaking the code under ${plural(assignments.length, "test")}`);
      await runRound(stage, notes, assignments);
    }
    const failed = wanted.filter((trial) => !passed.includes(trial));
    for (const trial of await keepConfinable(checkout, failed)) trial.finding = { is: "unreached", loose: [] };
  }
  for (const trial of wanted) trial.isCutShort = !trial.finding && !trial.noSandbox;
}

function listGuarded({ subjects, changed }: Trial): SourceFunction[] {
  const unchanged = subjects.filter((each) => !changed.includes(each));
  return unique([...subjects.slice(0, MOST_GUARDS), ...unchanged.slice(0, 1)]);
}

function keyOf({ test }: Trial): string {
  return proofLanguage(test.file)?.testKey(test) ?? test.id;
}

async function prepareStage({ context, checkout, product }: Rounds, trials: readonly Trial[]): Promise<Stage> {
  const { switchboard } = checkout;
  const workspace = await context.executor.workspace();
  await workspace.reset();
  const functions = unique(trials.flatMap(listGuarded));
  const numbered = [...functions.entries()];
  const copies = await findBuiltCopies(
    workspace.folder,
    trials.map(({ trace }) => trace),
    numbered,
  );
  const mustBuild = copies === undefined;
  const edits: FileEdits = await instrument({
    functions: [...numbered, ...(copies?.functions ?? [])],
    folder: switchboard.folder,
    read: async (file) => copies?.texts.get(file) ?? product.read(file),
    mustBuild,
  });
  const run: Stage["run"] = async (switches, tests, toRun) => {
    if (!(await checkout.apply(edits, mustBuild))) return undefined;
    switchboard.set(switches);
    return { outcomes: await checkout.run(tests, toRun), notes: switchboard.collect() };
  };
  return { checkout, functions, run, controlTests: [] };
}

/** Only a test that passes with the guards in place and nothing broken can be said to notice a break. */
async function runControl(stage: Stage, trials: readonly Trial[]): Promise<{ passed: Trial[]; notes: Notes }> {
  const { checkout, functions } = stage;
  const switches: Switches = {};
  for (const trial of trials) {
    const watched = Object.fromEntries(listGuarded(trial).map((each) => [functions.indexOf(each), "watch" as const]));
    for (const key of [keyOf(trial), NO_TEST]) switches[key] = Object.assign(switches[key] ?? {}, watched);
  }
  const tests = trials.map(({ test }) => test);
  const listPassed = (run: Run | undefined): Trial[] =>
    trials.filter(({ test }) => run?.outcomes.get(test)?.status === "passed");
  const withNeighbours = checkout.withNeighbours(tests);
  stage.controlTests =
    totalDuration(withNeighbours) - totalDuration(tests) > QUICK_NEIGHBOURS_MS ? tests : withNeighbours;
  let run = await stage.run(switches, tests, stage.controlTests);
  if (stage.controlTests === tests && run && listPassed(run).length < trials.length) {
    stage.needsNeighbours = true;
    stage.controlTests = withNeighbours;
    run = await stage.run(switches, tests, withNeighbours);
  }
  if (!run) {
    const reason = await checkout.explainBlockedBuild();
    for (const trial of trials) trial.noSandbox = reason;
  }
  const passed = listPassed(run);
  checkout.markConfinable(passed.map(({ test }) => test));
  return { passed, notes: run?.notes ?? (() => new Set()) };
}

/** Replays the test's reactions so far. That gives either its next break, or its finding. */
function planNext({ functions }: Stage, control: Notes, trial: Trial): Assignment[] {
  const own = keyOf(trial);
  const note = (key: string | undefined, each: SourceFunction) => control(key, functions.indexOf(each));
  const guarded = listGuarded(trial);
  // Code that runs before the test, fills a cache, or runs where its name is unknown needs a break that is always on.
  const isShared = (each: SourceFunction): boolean => note(own, each).size === 0;
  const watched = (each: SourceFunction) => note(isShared(each) ? undefined : own, each);
  const steps = search({
    subjects: guarded.filter((each) => watched(each).size > 0),
    words: trial.code?.words ?? [],
    watched,
    isChanged: (each) => trial.changed.includes(each),
  });
  trial.missed = [];
  let step = steps.next();
  while (!step.done) {
    const next = step.value;
    const reaction = trial.reactions[breakKey(next)];
    if (!reaction) return [{ key: isShared(next.function) ? WHOLE_RUN : own, trial, next }];
    if (reaction.outcome === "passed") trial.missed.push(next);
    step = steps.next(reaction);
  }
  trial.finding = step.value;
  return [];
}

/**
 * Tests with one key, such as Go's subtests, all meet the break of the first of them. A break that is always on waits
 * until it has a run to itself.
 */
function pickCompatible(all: readonly Assignment[]): Assignment[] {
  const keyed = all.filter(({ key }) => key !== WHOLE_RUN);
  const taken = new Map(all.toReversed().map(({ key, next }) => [key, next]));
  if (keyed.length > 0) return keyed.map((each) => ({ ...each, next: taken.get(each.key) ?? each.next }));
  return all.filter(({ next }) => breakKey(next) === breakKey(taken.get(WHOLE_RUN) ?? next));
}

async function runRound(stage: Stage, control: Notes, assignments: readonly Assignment[]): Promise<void> {
  const idOf = (next: Break): number => stage.functions.indexOf(next.function);
  const switches: Switches = Object.fromEntries(assignments.map(({ key, next }) => [key, { [idOf(next)]: next.kind }]));
  const tests = assignments.map(({ trial }) => trial.test);
  const usual = stage.controlTests.filter(({ suite, file }) =>
    tests.some((test) => test.suite === suite && test.file === file),
  );
  const alone = !stage.needsNeighbours && 2 * totalDuration(tests) + RUNNER_START_MS < totalDuration(usual);
  const run = await stage.run(switches, tests, alone ? tests : usual);
  const hasFailure = tests.some((test) => run?.outcomes.get(test)?.status === "failed");
  // Without the tests that ran beside it in the control run, a test may fail with no break too.
  const again = alone && hasFailure ? await stage.run({}, tests, tests) : undefined;
  if (again && tests.some((test) => again.outcomes.get(test)?.status !== "passed")) {
    // The round is repeated, with the tests of the control run.
    stage.needsNeighbours = true;
    return;
  }

  const reactions = assignments.map(({ key, trial, next }): Reaction | undefined => {
    const shown = readReaction(trial, run?.outcomes.get(trial.test));
    const did = run?.notes(key, idOf(next)) ?? new Set();
    if (!did.has(next.kind.startsWith("condition") ? next.kind : "reached")) return shown && { outcome: "unreached" };
    // Without a result, a test that reached its break hung or died of it.
    if (!shown) return { outcome: "crashed" };
    const isNew = (id: number | "process", what: string): boolean =>
      run?.notes(key, id).has(what) === true && !control(key === WHOLE_RUN ? undefined : key, id).has(what);
    if (shown.outcome === "noticed" && isNew("process", "crashed")) return { ...shown, outcome: "crashed" };
    return { ...shown, isBlunt: isNew("process", "failed") || isNew(idOf(next), "threw") };
  });
  // A test that the run never came to waits for the next round, unless that would go no better.
  const isStuck = reactions.every((reaction) => reaction === undefined);
  for (const [index, { trial, next }] of assignments.entries()) {
    const reaction = reactions[index];
    if (reaction || isStuck) trial.reactions[breakKey(next)] = reaction ?? { outcome: "unreached" };
  }
}
