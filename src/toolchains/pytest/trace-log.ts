import { once, remember, unique } from "../../base/collections.ts";
import type { Footprint, FunctionRef, TestTrace } from "../trace.ts";
import { describeSurroundings, isSurroundings, SURROUNDINGS, type SurroundingsUse } from "../tracing/surroundings.ts";

/**
 * A line of the trace: the process that wrote it, its kind, an owner and a target.
 *
 * - `path`, `lookup`, `write`, `folder`, `child`, `program`, `unknown`: a file of the project, or `SHARED`, used a module or file,
 *   asked for a path, changed one, listed a folder, started a Python process, started another program, or did something else that cannot be traced.
 * - The kinds of `SURROUNDINGS` have such owners too.
 * - `call`, `read`, `fixture`: under a label, a function ran, a file was read, or a fixture of wider scope was used.
 *   A label is a test's id, a fixture, or a test file while it loads.
 * - `watched`: a module's calls are recorded. `text`: a file was read by something other than the importer.
 * - `leaves`: a test file may leave something in a cache or a fixture for the files after it.
 * - `opaque`: a test file used a cached function, or a fixture of wider scope whose value cannot be looked into.
 * - `outside-test`: an owner did the unrepeatable thing that the target names, in a hook, a wider fixture or a file's last teardown.
 * - `report`: pytest or a plugin wrote a file for itself, outside the tests.
 * - `test`: a file's test ran to its end.
 * - `process`: a traced process started. `counts`: it misses no call. `pytest`: it is pytest or a worker; the target is "calls" if it records them.
 */
export type TraceRecord = [process: string, kind: string, owner: string, target: string];

const SHARED = "";
const EDGES = new Set(["path", "lookup", "write", "folder", "child", "program", "unknown", ...SURROUNDINGS]);

/** What these gave may be cached for the test files that follow, but cannot reach those that had ended. */
const UNREPEATABLE = new Set(["clock", "random", "connect", "program"]);

/** `ended` is how many tests had ended by then. */
type Edge = [kind: string, target: string, ended?: number];

/** Answers what a test file depends on, and what a test ran. */
export class TraceLog {
  readonly #edges = new Map<string, Edge[]>();
  readonly #labelled = new Map<string, Edge[]>();
  readonly #processes = new Set<string>();
  /** The modules that matter only through the functions that ran. Undefined if some process may have missed a call. */
  readonly #counted: Set<string> | undefined;
  /** By module and line, how many tests had ended before a function first ran. Zero if it ever ran outside a test. */
  readonly #firstCalls = new Map<string, Map<number, number>>();
  /** By test file, how many tests had ended when its last one did. */
  readonly #ends = new Map<string, number>();
  /** The tests that ran, by file. */
  readonly tests = new Map<string, string[]>();
  readonly hasCalls: boolean;

  constructor(records: readonly TraceRecord[]) {
    const runners = new Map(records.filter(([, kind]) => kind === "pytest").map(([id, , , calls]) => [id, calls]));
    const children = new Set(records.filter(([, kind]) => kind === "child").map(([, , , child]) => child));
    this.hasCalls = [...runners.values()].every(Boolean);
    this.#counted = findCountedModules(records);
    this.#orderCalls(records);
    // A session's teardown or a last hook comes late, and may yet fail the files that have ended.
    const unordered = new Set(
      records.flatMap(([, kind, owner, use]) => (kind === "outside-test" ? `${use} ${owner}` : [])),
    );
    const reports = new Set(records.flatMap(([, kind, , file]) => (kind === "report" ? file : [])));
    let ended = 0;
    for (const [process, kind, owner, target] of records) {
      // pytest looks at the path of a report before it writes there, which makes that no input.
      if (kind === "lookup" && owner === SHARED && reports.has(target)) continue;
      if (kind === "test") ended++;
      if (kind === "process") this.#processes.add(process);
      else if (kind === "test") remember(this.tests, owner, () => []).push(target);
      else if (!EDGES.has(kind)) remember(this.#labelled, owner, () => []).push([kind, target]);
      else {
        // All that a child uses counts for whoever started it. One of unknown origin, such as a script, counts for all.
        const node = runners.has(process) ? owner : children.has(process) ? processNode(process) : SHARED;
        const isOrdered = runners.has(process) && !unordered.has(`${kind} ${owner}`);
        remember(this.#edges, node, () => []).push([kind, target, isOrdered ? ended : 0]);
      }
    }
  }

  #orderCalls(records: readonly TraceRecord[]): void {
    const tests = new Set(records.filter(([, kind]) => kind === "test").map(([, , , id]) => id));
    let ended = 0;
    for (const [, kind, owner, target] of records) {
      if (kind === "test") this.#ends.set(owner, ++ended);
      if (kind !== "call") continue;
      const { file, line } = parseCall(target);
      const lines = remember(this.#firstCalls, file, () => new Map());
      lines.set(line, tests.has(owner) ? (lines.get(line) ?? ended) : 0);
    }
  }

  /**
   * The functions on which a test file may depend. All files share one process, and any object can cache what a function
   * returned, so these are all that ran before the file ended, whichever test ran them.
   */
  #listCalls(paths: Iterable<string>, testFile: string): Footprint["calls"] {
    // An edited function may fail only on what this file leaves behind, so it must run again beside its followers.
    if (this.#labelled.get(testFile)?.some(([kind]) => kind === "leaves")) return undefined;
    const end = this.#ends.get(testFile) ?? 0;
    const listRun = (file: string): number[] =>
      [...(this.#firstCalls.get(file) ?? [])].flatMap(([line, first]) => (first < end ? line : []));
    const modules = [...paths].filter((file) => this.#counted?.has(file));
    return this.#counted && Object.fromEntries(modules.map((file) => [file, { ran: listRun(file) }]));
  }

  /** What counts for every test file. */
  readonly shared: () => Footprint = once(() => this.footprint(SHARED));

  /** A module that all files load, such as one that conftest.py imports, may first read the clock in a late test. `listen` tells which servers are the tests' own. */
  readonly #sharedSurroundings = once(() =>
    this.#reach([SHARED]).filter(([kind]) => UNREPEATABLE.has(kind) || kind === "listen"),
  );

  /** The edges that can be reached from these nodes. */
  #reach(roots: readonly string[]): Edge[] {
    const nodes = new Set(roots);
    const reached: Edge[] = [];
    for (const node of nodes) {
      for (const edge of this.#edges.get(node) ?? []) {
        const [kind, target] = edge;
        reached.push(edge);
        if (kind === "path" || kind === "child") nodes.add(kind === "path" ? target : processNode(target));
      }
    }
    return reached;
  }

  /** All that can be reached from a test file, or from `SHARED`, and from some other files. */
  footprint(owner: string, others: readonly string[] = []): Footprint {
    const roots = [owner, ...others];
    // Only a use before any test had ended counts for every file.
    const end = owner === SHARED ? 1 : (this.#ends.get(owner) ?? Number.POSITIVE_INFINITY);
    const paths = new Set(roots.filter((root) => root !== SHARED));
    const [folders, writes] = [new Set<string>(), new Set<string>()];
    const surroundings: SurroundingsUse[] = [];
    let unknown: string | undefined;
    for (const [kind, target, ended = 0] of [...this.#reach(roots), ...this.#sharedSurroundings()]) {
      if (UNREPEATABLE.has(kind) && ended >= end) continue;
      const use = { kind, name: target };
      if (isSurroundings(use)) surroundings.push(use);
      if (kind === "path" || kind === "lookup") paths.add(target);
      if (kind === "write") writes.add(target);
      if (kind === "folder") folders.add(target);
      if (kind === "unknown" || kind === "program") unknown ??= target;
      if (kind === "child" && !this.#processes.has(target))
        unknown ??= "it starts a Python process that did not load the tracer";
    }
    return {
      paths: [...paths].sort(),
      folders: [...folders].sort(),
      ...(writes.size > 0 && { writes: [...writes].sort() }),
      calls: this.#listCalls([...paths, ...(owner === SHARED ? [] : this.shared().paths)], owner),
      ...describeSurroundings(surroundings),
      ...(unknown && { unknown }),
    };
  }

  listOpaqueFixtures(testFile: string): string[] | undefined {
    const names = this.#labelled.get(testFile)?.flatMap(([kind, name]) => (kind === "opaque" ? name : [])) ?? [];
    return names.length > 0 ? unique(names) : undefined;
  }

  /** What ran under a label, and in the fixtures that it used. */
  activity(label: string): TestTrace {
    const labels = new Set([label]);
    const [calls, reads] = [new Set<string>(), new Set<string>()];
    for (const each of labels) {
      for (const [kind, target] of this.#labelled.get(each) ?? []) {
        if (kind === "call") calls.add(target);
        if (kind === "read") reads.add(target);
        if (kind === "fixture") labels.add(target);
      }
    }
    return { functions: [...calls].map(parseCall), reads: [...reads] };
  }
}

function findCountedModules(records: readonly TraceRecord[]): Set<string> | undefined {
  const list = (wanted: string, field: 0 | 3): Set<string> =>
    new Set(records.filter(([, kind]) => kind === wanted).map((record) => record[field]));
  if (list("counts", 0).size < list("process", 0).size) return undefined;
  const texts = list("text", 3);
  return new Set([...list("watched", 3)].filter((file) => !texts.has(file)));
}

function processNode(process: string): string {
  return `\0${process}`;
}

function parseCall(call: string): FunctionRef {
  const [line, name = "", ...file] = call.split(" ");
  return { file: file.join(" "), line: Number(line), name };
}
