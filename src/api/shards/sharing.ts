import path from "node:path";
import { unique } from "../../base/collections.ts";
import { isAtOrUnder } from "../../execution/checkout/folders.ts";
import type { SuiteRun } from "../../execution/checks/suites.ts";
import { Leftovers } from "../../execution/reuse/leftovers.ts";
import { statOrNothing } from "../../execution/reuse/machine.ts";
import { type Tree, toModulePattern } from "../../execution/reuse/tree.ts";
import type { Footprint } from "../../toolchains/trace.ts";
import type { ShardRun } from "./file.ts";

// In one run of the whole suite, a file that one test leaves behind can fail another. Shards alone would hide that.

type Used = Record<"paths" | "folders" | "outside", string[]> & { isUnknown: boolean };

/** What a run made, rewrote or removed: in the checkout, and by absolute path beyond it. */
export function listLeft(checkout: string, tree: Tree, run: SuiteRun, started: number): string[] {
  const isNew = (file: string): boolean => {
    const stats = statOrNothing(file);
    return stats !== undefined && (stats.isDirectory() ? stats.birthtimeMs : stats.ctimeMs) > started;
  };
  return [...new Leftovers(checkout, tree, started).list(), ...listUsed(run).outside.filter(isNew)];
}

/** A file that one shard left behind, and that the tests of another used or looked for. */
export function findSharedFile(parts: readonly ShardRun[], isPlain: boolean): string | undefined {
  // A shard that ran the whole suite has seen all that its tests do to each other.
  if (parts.some(({ left }) => !left)) return undefined;
  const tested = parts.filter(({ tests }) => tests.length > 0);
  // What every shard leaves is a report, or the output of a build if the command has one.
  const isFromCommand = (file: string): boolean => tested.every(({ left }) => left?.includes(file));
  for (const reader of tested) {
    const { paths, folders, outside, isUnknown } = listUsed(reader);
    const isUsed = (file: string): boolean =>
      [...paths, ...folders, ...outside].some((each) => isAtOrUnder(file, each) || each === toModulePattern(file));
    const mayBeSeen = (file: string): boolean =>
      path.isAbsolute(file)
        ? outside.includes(path.join(path.dirname(file), "/"))
        : isUnknown || folders.includes(path.dirname(file));
    const shared = unique(tested.flatMap((part) => (part === reader ? [] : (part.left ?? [])))).find((file) =>
      isFromCommand(file) ? isPlain && isUsed(file) : isUsed(file) || mayBeSeen(file),
    );
    if (shared) return shared;
  }
  return undefined;
}

function listUsed({ traces = [], sharedTrace }: Pick<SuiteRun, "traces" | "sharedTrace">): Used {
  const all: Footprint[] = [...traces, ...(sharedTrace ? [sharedTrace] : [])];
  const list = (key: "paths" | "folders" | "outside"): string[] => unique(all.flatMap((each) => each[key] ?? []));
  return {
    ...{ paths: list("paths"), folders: list("folders"), outside: list("outside") },
    isUnknown: all.length === 0 || all.some(({ unknown }) => unknown),
  };
}
