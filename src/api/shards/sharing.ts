import path from "node:path";
import { unique } from "../../base/collections.ts";
import { isAtOrUnder } from "../../execution/checkout/folders.ts";
import type { SuiteRun } from "../../execution/checks/suites.ts";
import { Leftovers } from "../../execution/reuse/leftovers.ts";
import { findChangeTime } from "../../execution/reuse/machine.ts";
import { type Tree, toModulePattern } from "../../execution/reuse/tree.ts";
import type { Workspace } from "../../repo/git/workspace.ts";
import type { Footprint } from "../../toolchains/trace.ts";
import type { ShardRun } from "./file.ts";

// In one run of the whole suite, what one test leaves in a file or a fixture can fail another. Shards alone would hide that.

type Used = Record<"paths" | "folders" | "writes" | "outside" | "fixtures", string[]> & { isUnknown: boolean };

/** What a run made, rewrote or removed: in the checkout, and by absolute path beyond it. */
export function listLeft(workspace: Workspace, tree: Tree, run: SuiteRun, started: number): string[] {
  const isNew = (file: string): boolean => (findChangeTime(file) ?? 0) > started;
  // With no trace, each report that a runner writes in a folder of its own would count as a test's file.
  const isDeep = run.traces !== undefined;
  return [...new Leftovers(workspace, tree, started).list(isDeep), ...listUsed(run).outside.filter(isNew)];
}

/** Why the whole suite may fail where its parts passed, or pass where they failed. Undefined if they share nothing. */
export function findInterference(parts: readonly ShardRun[]): string | undefined {
  // A shard that ran the whole suite has seen all that its tests do to each other.
  if (parts.some(({ left }) => !left)) return undefined;
  const tested = parts.filter(({ tests }) => tests.length > 0);
  const seen = tested.map((part) => {
    const used = listUsed(part);
    return { ...used, written: listWritten(part, used, tested) };
  });
  for (const reader of seen) {
    const others = seen.filter((each) => each !== reader);
    const fixture = others.flatMap(({ fixtures }) => fixtures).find((name) => reader.fixtures.includes(name));
    if (fixture) return `tests in two shards use ${fixture}`;
    const file = others.flatMap(({ written }) => written).find((each) => mayMeet(reader, each));
    if (file) return `one shard wrote ${file}, which another may use`;
  }
  return undefined;
}

/** What every shard leaves is a report or a build of the command's own, unless a test was seen to write it. */
function listWritten({ left = [] }: ShardRun, { writes }: Used, all: readonly ShardRun[]): string[] {
  const others = all.map((part) => new Set(part.left));
  return [
    ...writes.filter((file) => left.some((each) => isAtOrUnder(each, file))),
    ...left.filter((file) => path.isAbsolute(file) || !others.every((other) => other.has(file))),
  ];
}

function mayMeet({ paths, folders, outside, isUnknown }: Used, file: string): boolean {
  const isNamed = (each: string): boolean => isAtOrUnder(file, each) || each === toModulePattern(file);
  return path.isAbsolute(file)
    ? outside.some(isNamed) || outside.includes(path.join(path.dirname(file), "/"))
    : isUnknown || [...paths, ...folders].some(isNamed) || folders.includes(path.dirname(file));
}

function listUsed({ traces = [], sharedTrace }: Pick<SuiteRun, "traces" | "sharedTrace">): Used {
  const all: Footprint[] = [...traces, ...(sharedTrace ? [sharedTrace] : [])];
  const list = (key: "paths" | "folders" | "writes" | "outside"): string[] =>
    unique(all.flatMap((each) => each[key] ?? []));
  return {
    paths: list("paths"),
    folders: list("folders"),
    writes: list("writes"),
    outside: list("outside"),
    fixtures: unique(traces.flatMap(({ opaqueFixtures = [] }) => opaqueFixtures)),
    isUnknown: all.length === 0 || all.some(({ unknown }) => unknown),
  };
}
