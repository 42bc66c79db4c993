import { unique } from "../../base/collections.ts";
import { isTestPath } from "../../toolchains/source/paths.ts";
import { describeChange, findChange } from "./input.ts";
import type { PackedTrace } from "./packed-trace.ts";
import { type Entry, type ResultStore, WHOLE_SUITE } from "./store.ts";
import type { SuiteInputs } from "./suite-inputs.ts";

export interface Held extends Entry {
  trace?: PackedTrace;
}

/** Which of a suite's results still hold, and why the others do not. */
export interface Selection {
  held: Map<string, Held>;
  /** By test file, why it must run. `WHOLE_SUITE` is among them when the runner must look for test files. */
  stale: Map<string, string>;
  /** The test files that the suite had when it last ran whole. */
  known?: string[];
}

export interface Wanted {
  /** Undefined for all. */
  only: readonly string[] | undefined;
  /** Whether the results must come with the functions that each test ran. */
  trace: boolean;
}

const NO_RESULT = "it has no passed result yet";

/** Compares stored results with today's inputs. It runs nothing and writes nothing. */
export function selectTests(store: ResultStore, suite: string, today: SuiteInputs, wanted: Wanted): Selection {
  const selection: Selection = { held: new Map(), stale: new Map() };
  const look = (file: string): Held | string => {
    const found = findResult(store.entries(suite, file), today);
    if (typeof found === "string" || !wanted.trace || found.tests.length === 0) return found;
    const trace = found.hasFunctions ? store.readTrace(found) : undefined;
    return trace ? { ...found, trace } : "a proof needs to know which functions it runs";
  };
  const note = (file: string, found: Held | string): void => {
    if (typeof found === "string") selection.stale.set(file, found);
    else selection.held.set(file, found);
  };

  const listing = wanted.only ? undefined : look(WHOLE_SUITE);
  if (typeof listing !== "string") {
    for (const file of wanted.only ?? listing?.files ?? []) note(file, look(file));
    if (listing) store.noteUse(listing);
    return wanted.only ? selection : keepTogether(selection);
  }

  // Every file without a valid cached result goes to the runner, so a file that is missing here still runs.
  const [last] = store.entries(suite, WHOLE_SUITE);
  const { files } = today.tree;
  for (const file of unique([...(last?.files ?? []), ...[...files.keys()].filter(isTestPath)])) {
    const found = look(file);
    const isTestFile = typeof found === "string" ? found !== NO_RESULT && files.has(file) : found.tests.length > 0;
    if (isTestFile) note(file, found);
  }
  selection.stale.set(WHOLE_SUITE, listing === NO_RESULT ? "it has not passed as a whole yet" : listing);
  return keepTogether({ ...selection, known: last?.files });
}

/** A suite whose results cannot be split by file runs in full as soon as any part of it must run. */
function keepTogether(selection: Selection): Selection {
  const reason = [...selection.held.values()].find(({ together }) => together)?.together;
  if (reason === undefined || selection.stale.size === 0) return selection;
  const others = [...selection.held.keys()].map((file) => [file, `the suite runs whole, as ${reason}`] as const);
  return { ...selection, held: new Map(), stale: new Map([...selection.stale, ...others]) };
}

/** Returns the cached result that is still valid, or the reason why the last used result is not. */
function findResult(entries: Iterable<Entry>, today: SuiteInputs): Entry | string {
  let reason: string | undefined;
  for (const entry of entries) {
    const changed = findChange(entry.marks, today.mark);
    if (changed === undefined && entry.unknown === undefined) return entry;
    reason ??= entry.unknown ?? describeChange(changed ?? "");
  }
  return reason ?? NO_RESULT;
}
