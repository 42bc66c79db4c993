import { remember } from "../../base/collections.ts";
import type { Footprint, FunctionRef, TestTrace } from "../trace.ts";
import { describeSurroundings, isSurroundings, SURROUNDINGS, type SurroundingsUse } from "../tracing/surroundings.ts";

/**
 * A line of the trace: the process that wrote it, its kind, an owner and a target.
 *
 * - `path`, `lookup`, `folder`, `child`, `unknown`: a file of the project, or `SHARED`, used a module or file, asked
 *   for a path, listed a folder, started a Python process, or did what cannot be traced.
 * - The kinds of `SURROUNDINGS` have such owners too.
 * - `call`, `read`, `fixture`: under a label, a function ran, a file was read, or a fixture of wider scope was used.
 *   A label is a test's id, a fixture, or a test file while it loads.
 * - `test`: a file's test ran to its end.
 * - `process`: a traced process started. `pytest`: it is pytest or a worker; the target is "calls" if it records them.
 */
export type TraceRecord = [process: string, kind: string, owner: string, target: string];

export const SHARED = "";
const EDGES = new Set(["path", "lookup", "folder", "child", "unknown", ...SURROUNDINGS]);

type Edge = [kind: string, target: string];

/** Answers what a test file depends on, and what a test ran. */
export class TraceLog {
  readonly #edges = new Map<string, Edge[]>();
  readonly #labelled = new Map<string, Edge[]>();
  readonly #processes = new Set<string>();
  /** The tests that ran, by file. */
  readonly tests = new Map<string, string[]>();
  readonly hasCalls: boolean;

  constructor(records: readonly TraceRecord[]) {
    const runners = new Map(records.filter(([, kind]) => kind === "pytest").map(([id, , , calls]) => [id, calls]));
    const children = new Set(records.filter(([, kind]) => kind === "child").map(([, , , child]) => child));
    this.hasCalls = [...runners.values()].every(Boolean);
    for (const [process, kind, owner, target] of records) {
      if (kind === "process") this.#processes.add(process);
      else if (kind === "test") remember(this.tests, owner, () => []).push(target);
      else if (!EDGES.has(kind)) remember(this.#labelled, owner, () => []).push([kind, target]);
      else {
        // All that a child uses counts for whoever started it. One of unknown origin, such as a script, counts for all.
        const node = runners.has(process) ? owner : children.has(process) ? processNode(process) : SHARED;
        remember(this.#edges, node, () => []).push([kind, target]);
      }
    }
  }

  /** All that can be reached from some files. */
  footprint(roots: readonly string[]): Footprint {
    const nodes = new Set(roots);
    const paths = new Set(roots.filter((root) => root !== SHARED));
    const folders = new Set<string>();
    const surroundings: SurroundingsUse[] = [];
    let unknown: string | undefined;
    for (const node of nodes) {
      for (const [kind, target] of this.#edges.get(node) ?? []) {
        const use = { kind, name: target };
        if (isSurroundings(use)) surroundings.push(use);
        if (kind === "path" || kind === "lookup") paths.add(target);
        if (kind === "path") nodes.add(target);
        if (kind === "folder") folders.add(target);
        if (kind === "unknown") unknown ??= target;
        if (kind !== "child") continue;
        nodes.add(processNode(target));
        if (!this.#processes.has(target)) unknown ??= "it starts a Python process that did not load the tracer";
      }
    }
    return {
      paths: [...paths].sort(),
      folders: [...folders].sort(),
      ...describeSurroundings(surroundings),
      ...(unknown && { unknown }),
    };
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

function processNode(process: string): string {
  return `\0${process}`;
}

function parseCall(call: string): FunctionRef {
  const [line, name = "", ...file] = call.split(" ");
  return { file: file.join(" "), line: Number(line), name };
}
