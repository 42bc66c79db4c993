import { once, unique } from "../../base/collections.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { totalDuration } from "../../toolchains/result.ts";
import { isAmong } from "../../toolchains/runner.ts";
import { isTestPath } from "../../toolchains/source/paths.ts";
import { describeChange } from "./input.ts";
import type { PackedTrace } from "./packed-trace.ts";
import { addFilesSharingFixtures } from "./shared-fixtures.ts";
import { type Entry, type Held, type ResultStore, WHOLE_SUITE } from "./store.ts";
import type { SuiteInputs } from "./suite-inputs.ts";

/** Which of a suite's results still hold, and why the others do not. */
export interface Selection {
  held: Map<string, Held>;
  /** By test file, why it must run. `WHOLE_SUITE` is among them when the runner must look for test files. */
  stale: Map<string, string>;
  /** The test files that the suite had when it last ran whole. */
  known?: string[];
  /** Edited modules that no run has loaded yet. The results that depend on one hold only if the next run loads it. */
  unloaded?: string[];
}

export interface Wanted {
  /** Undefined for all. */
  only: readonly string[] | undefined;
  /** Whether the results must come with their traces, and for which files with the functions that each test ran. */
  trace: boolean | readonly string[];
  /** If no code and nothing that any test used has changed, recent results that used the clock or random numbers hold too. */
  reusesRecent?: boolean;
}

interface Selecting {
  store: ResultStore;
  suite: string;
  snapshot: Snapshot;
  today: SuiteInputs;
  wanted: Wanted;
}

const NO_RESULT = "it has no passed result yet";
const RECENT_MS = 3_600_000;

/** Compares stored results with today's inputs. It runs no test and writes nothing. */
export async function selectTests(selecting: Selecting): Promise<Selection> {
  const selection = selectByFile(selecting, isRepeatable);
  const mayBeRecent = selecting.wanted.reusesRecent && selection.stale.size > 0;
  const recent = mayBeRecent ? selectRecent(selecting) : undefined;
  if (recent) return recent;
  await selectByFunction(selecting, selection);
  addFilesUsingLeftovers(selection);
  addFilesSharingFixtures(selecting.store, selecting.suite, selection);
  return selecting.wanted.only ? selection : keepTogether(selection);
}

function isRepeatable({ unknown }: Entry): boolean {
  return unknown === undefined;
}

function selectRecent(selecting: Selecting): Selection | undefined {
  const { store, suite, today } = selecting;
  const holds = (entry: Entry): boolean =>
    isRepeatable(entry) ||
    (entry.usesClockOrRandom === true && Date.now() - Date.parse(entry.origin.finished_at) < RECENT_MS);
  if (typeof findResult(store.entries(suite, WHOLE_SUITE), today, holds) === "string") return undefined;
  const selection = selectByFile(selecting, holds);
  return selection.stale.size === 0 ? selection : undefined;
}

function selectByFile({ store, suite, today, wanted }: Selecting, mayHold: (entry: Entry) => boolean): Selection {
  const selection: Selection = { held: new Map(), stale: new Map() };
  const look = (file: string, entries: Iterable<Entry> = store.entries(suite, file)): Held | string => {
    const found = findResult(entries, today, mayHold);
    if (typeof found === "string" || !wanted.trace || found.tests.length === 0) return found;
    const trace = found.hasFunctions || !isAmong(wanted.trace, file) ? store.readTrace(found) : undefined;
    return trace ? { ...found, trace } : "a proof needs to know which functions it runs";
  };
  const note = (file: string, found: Held | string): void => {
    if (typeof found === "string") selection.stale.set(file, found);
    else selection.held.set(file, found);
  };

  const listing = wanted.only ? undefined : look(WHOLE_SUITE);
  if (typeof listing !== "string") {
    for (const file of wanted.only ?? listing?.files ?? []) note(file, look(file));
    if (listing) store.noteUse(suite, listing);
    return selection;
  }

  // Every file without a valid cached result goes to the runner, so a file that is missing here still runs.
  const [last] = store.entries(suite, WHOLE_SUITE);
  const { files } = today.tree;
  for (const file of unique([...(last?.files ?? []), ...[...files.keys()].filter(isTestPath)])) {
    const found = look(file, untilTogether(store.entries(suite, file)));
    const isTestFile = typeof found === "string" ? found !== NO_RESULT && files.has(file) : found.tests.length > 0;
    if (isTestFile) note(file, found);
  }
  selection.stale.set(WHOLE_SUITE, listing === NO_RESULT ? "it has not passed as a whole yet" : listing);
  return { ...selection, known: last?.files };
}

/**
 * Takes back the stale files that ran none of the edited functions. Only a file's latest result is tried, so that an
 * older pass never hides a failure that came after it.
 */
async function selectByFunction({ store, suite, snapshot, today, wanted }: Selecting, selection: Selection) {
  const { held, stale } = selection;
  const open = once(async () => new (await import("./by-function.ts")).FunctionSelection(store, snapshot, today));
  const traces = new Map<string, PackedTrace | undefined>();
  for (const file of [...stale.keys()].filter((each) => each !== WHOLE_SUITE)) {
    const [last] = store.entries(suite, file);
    const trace = last && !last.unknown && !last.together ? store.readTrace(last) : undefined;
    traces.set(file, trace);
    if (!last || !trace?.calls || (isAmong(wanted.trace, file) && !last.hasFunctions)) continue;
    const result = await (await open()).carryOver({ ...last, trace });
    if (!result) continue;
    held.set(file, result);
    stale.delete(file);
  }

  // A mistake in a function that nothing runs can still keep its module from compiling, so some file must load it.
  const isLoaded = (module: string): boolean =>
    [...held.values()].some((each) => !each.edited && (each.trace ?? store.readTrace(each))?.calls?.[module]);
  selection.unloaded = unique([...held.values()].flatMap(({ edited = [] }) => edited)).filter(
    (each) => !isLoaded(each),
  );
  for (const module of selection.unloaded) {
    if ([...stale.keys()].some((file) => traces.get(file)?.calls?.[module])) continue;
    const users = [...held].filter(([, { edited }]) => edited?.includes(module));
    const [quickest] = users.reduce((best, each) =>
      totalDuration(each[1].tests) < totalDuration(best[1].tests) ? each : best,
    );
    held.delete(quickest);
    stale.set(quickest, `${module} changed, and one test file must show that it still loads`);
  }
}

/** A file that runs must meet what the others leave behind in the checkout. */
function addFilesUsingLeftovers({ held, stale }: Selection): void {
  if (stale.size === 0) return;
  for (const [file] of [...held].filter(([, { usesLeftover }]) => usesLeftover)) {
    held.delete(file);
    stale.set(file, "it uses a file that a test leaves behind");
  }
}

/** Once a suite that runs whole must run, a file's older results are of no use, and reading them takes time. */
function* untilTogether(entries: Iterable<Entry>): Generator<Entry> {
  for (const entry of entries) {
    yield entry;
    if (entry.together) return;
  }
}

/** A suite whose results cannot be split by file runs in full as soon as any part of it must run. */
function keepTogether(selection: Selection): Selection {
  const reason = [...selection.held.values()].find(({ together }) => together)?.together;
  if (reason === undefined || selection.stale.size === 0) return selection;
  const others = [...selection.held.keys()].map((file) => [file, `the suite runs whole, as ${reason}`] as const);
  return { ...selection, held: new Map(), stale: new Map([...selection.stale, ...others]), unloaded: [] };
}

/** Returns the cached result that is still valid, or the reason why the last used result is not. */
function findResult(entries: Iterable<Entry>, today: SuiteInputs, mayHold: (entry: Entry) => boolean): Entry | string {
  let reason: string | undefined;
  for (const entry of entries) {
    const changed = today.findChange(entry);
    if (changed === undefined && mayHold(entry)) return entry;
    reason ??= entry.unknown ?? describeChange(changed ?? "");
  }
  return reason ?? NO_RESULT;
}
