import path from "node:path";
import { groupBy, once, unique } from "../../base/collections.ts";
import { mergeCalls, mergeFootprints } from "../../toolchains/merge-footprints.ts";
import type { TestResult } from "../../toolchains/result.ts";
import { isAmong, type RunRequest } from "../../toolchains/runner.ts";
import type { FileTrace, Footprint } from "../../toolchains/trace.ts";
import { isContradicted, type KeptFile, type SuiteRun } from "../checks/suites.ts";
import { type Input, input, listNames, type Marks } from "./input.ts";
import { packTrace } from "./packed-trace.ts";
import { type Origin, type ResultStore, type StoredResult, WHOLE_SUITE } from "./store.ts";
import type { SuiteInputs } from "./suite-inputs.ts";
import type { TracedInputs } from "./traced-inputs.ts";

export interface Keeping {
  store: ResultStore;
  suite: string;
  today: SuiteInputs;
  traced: TracedInputs;
  origin: Origin;
  /** The files for which the run was asked for the functions that each test ran. */
  functions: RunRequest["functions"];
}

export const FAILED = "it failed last time";
const NO_MARKS: Marks = {};

/**
 * Stores the result of each test file that passed, and drops what a failure disproves. `asked` are files that were
 * named to the runner: that one of them holds no test is a result too.
 */
export function keepResults(keeping: Keeping, run: SuiteRun, asked: readonly string[]): Map<string, KeptFile> {
  const { store, suite, today, traced, origin } = keeping;
  const tests = groupBy(run.tests, ({ file }) => file);
  const traces = new Map(run.traces?.map((trace) => [trace.file, trace]));
  const shared = listShared(keeping, run);
  const sharedMarks = typeof shared === "string" ? NO_MARKS : today.markAll(shared);
  const findCalls = callFinder(today, run.sharedTrace);
  const readByAll = once(() => (run.sharedTrace?.paths ?? []).map((each) => input("file", each)));
  const sharesLeftover = run.sharedTrace !== undefined && traced.leftovers.findUsed(run.sharedTrace) !== undefined;
  const ranWhole = new Set(run.only);
  const kept = new Map<string, KeptFile>();

  for (const file of unique([...tests.keys(), ...run.errors.flatMap(({ files }) => files ?? []), ...asked])) {
    const own = tests.get(file) ?? [];
    const trace = traces.get(file);
    const fault = findFault(run, file, own, today.isPlain);
    // A runner may run a part of a file that was not asked for.
    if (file === WHOLE_SUITE || (fault === undefined && run.only && !ranWhole.has(file))) continue;

    const footprint = trace ?? { paths: [], folders: [], unknown: own.length > 0 ? "it left no trace" : undefined };
    const unknown = fault ?? (typeof shared === "string" ? shared : undefined);
    const inputs = unknown ?? traced.list({ ...footprint, paths: unique([file, ...footprint.paths]) });
    const seen = { origin, unseen: run.unseen, opaqueFixtures: trace?.opaqueFixtures };
    const result = { ...seen, marks: NO_MARKS, shared: NO_MARKS, tests: [], hasFunctions: false };
    // A verdict must still go stale when something that git does not hold, such as `.env`, is known to have changed.
    const describeUnknown = (reason: string): KeptFile => ({
      unknown: reason,
      get inputs() {
        return [...footprint.paths.map((each) => input("file", each)), ...readByAll()];
      },
    });
    if (typeof inputs === "string") {
      if (fault !== undefined) dropHolding(keeping, file);
      store.add(suite, file, { ...result, unknown: inputs });
      kept.set(file, describeUnknown(inputs));
    } else {
      const chance = describeClockOrRandom(today, [run.sharedTrace, trace]);
      const hasFunctions = isAmong(keeping.functions, file) || Object.keys(trace?.tests ?? {}).length > 0;
      const marks = { marks: today.markAll(inputs), shared: sharedMarks };
      const together = run.sharedTrace?.together ?? trace?.together;
      const packed = trace && packTrace({ ...trace, calls: findCalls(trace) });
      const usesLeftover = sharesLeftover || traced.leftovers.findUsed(footprint) !== undefined;
      store.add(
        suite,
        file,
        { ...result, ...marks, ...chance, tests: own, hasFunctions, together, usesLeftover },
        packed,
      );
      kept.set(file, chance ? describeUnknown(chance.unknown) : describeKept(marks));
    }
  }
  return kept;
}

/** Stores which test files a suite has, so that the runner need not be started to find that there is no new one. */
export function keepListing(keeping: Keeping, made: SuiteRun, whole: SuiteRun): void {
  const { store, suite, today, origin } = keeping;
  const shared = listShared(keeping, made);
  if (whole.result.status !== "passed" || typeof shared === "string") {
    dropHolding(keeping, WHOLE_SUITE);
    return;
  }
  const files = unique(whole.tests.map(({ file }) => file)).sort();
  if (files.includes(WHOLE_SUITE)) return;
  const extensions = unique(files.map((file) => path.extname(file) || "none")).sort();
  const candidates = today.isPlain
    ? input("code", extensions.join(" "))
    : input("source", "the suite's command does more than start the runner");
  const marks = { marks: today.markAll([candidates]), shared: today.markAll(shared) };
  store.add(suite, WHOLE_SUITE, {
    ...marks,
    ...describeClockOrRandom(today, [made.sharedTrace]),
    origin,
    files,
    tests: [],
    unseen: [],
    hasFunctions: false,
  });
}

/** Undefined unless one of these footprints holds the clock or random numbers, and the suite does not accept that. */
function describeClockOrRandom(
  today: SuiteInputs,
  footprints: readonly (Footprint | undefined)[],
): { unknown: string; usesClockOrRandom: true } | undefined {
  const unknown = footprints.map((each) => today.findUnrepeatable(each ?? {}, ["clock", "random"])).find(Boolean);
  return unknown === undefined ? undefined : { unknown, usesClockOrRandom: true };
}

/** Only a receipt needs the list of inputs, so it is made when asked for. */
export function describeKept(
  { marks, shared, unknown }: Pick<StoredResult, "marks" | "shared" | "unknown">,
  origin?: Origin,
): KeptFile {
  return {
    origin,
    unknown,
    get inputs() {
      return Object.keys({ ...shared, ...marks });
    },
  };
}

/** Finds the modules on which a test file depends only through the functions that it ran. */
function callFinder(today: SuiteInputs, shared: Footprint | undefined): (trace: FileTrace) => Footprint["calls"] {
  const common = shared && mergeFootprints(shared, usedWhole(listNames(today.listCommon(), "file")));
  return (trace) => {
    const calls = common && !trace.together ? mergeCalls(trace, common) : undefined;
    delete calls?.[trace.file];
    return calls;
  };
}

function usedWhole(paths: string[]): Footprint {
  return { paths, folders: [], calls: {} };
}

/** Explains why a test file's result cannot be cached as a pass. */
function findFault(run: SuiteRun, file: string, own: readonly TestResult[], isPlain: boolean): string | undefined {
  const has = (status: TestResult["status"]): boolean => own.some((test) => test.status === status);
  if (has("failed") || run.errors.some(({ files }) => files?.includes(file) ?? true)) return FAILED;
  if (has("flaky")) return "it passed only on a retry last time";
  if (!run.complete || isContradicted(run)) return "its last run did not end well";
  // After a failure the runner may stop early, and a command may skip a second start of it.
  const mayBeCut = run.result.status === "failed" && (own.length === 0 || has("not-run") || !isPlain);
  return mayBeCut ? "a failure may have cut its last run short" : undefined;
}

function listShared({ today, traced }: Keeping, { sharedTrace }: SuiteRun): Input[] | string {
  const inputs = sharedTrace ? traced.list(sharedTrace) : "the runner left no trace";
  return typeof inputs === "string" ? inputs : unique([...today.listCommon(), ...inputs]);
}

/** The same inputs have now given another result, so the earlier pass was luck, or rested on something unseen. */
function dropHolding({ store, suite, today }: Keeping, file: string): void {
  for (const entry of store.entries(suite, file)) {
    if (today.findChange(entry) === undefined) store.remove(entry);
  }
}
