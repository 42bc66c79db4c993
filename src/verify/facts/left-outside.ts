import path from "node:path";
import { unique } from "../../base/collections.ts";
import { digestOf } from "../../base/digest.ts";
import type { SuiteRun } from "../../execution/checks/suites.ts";
import { findChangeTime, statOrNothing } from "../../execution/reuse/machine.ts";
import { isFailure } from "../../toolchains/result.ts";
import type { FactContext } from "./context.ts";
import type { Facts } from "./facts.ts";

/**
 * The base runs after the work, so it meets whatever the work's tests left outside the repository. This gives the names
 * of such files that a test used when it failed on the base. Their folders are left out, since a receipt repeats them.
 */
export function findLeftOutside({ change, runs }: FactContext, baseRuns: readonly SuiteRun[]): Facts["leftOutside"] {
  if (change.files.length === 0) return [];
  const { cache, commit } = change.base;
  const workStarted = Math.min(...runs.flatMap(({ started }) => started ?? []));
  const baseStarted = Math.min(...baseRuns.flatMap(({ started }) => started ?? []));

  const isLeft = (file: string): boolean => {
    const time = findChangeTime(file);
    // What the base's run wrote again is the base's own.
    if (time === undefined || (statOrNothing(file)?.ctimeMs ?? 0) >= baseStarted) return false;
    // The next run may reuse the test that left it, and must give the same answer.
    const entry = [`left-outside/${digestOf(file).slice(-24)}`, digestOf([commit, time])] as const;
    if (time >= workStarted) cache?.set(...entry, true);
    return time >= workStarted || cache?.get<boolean>(...entry) === true;
  };
  return baseRuns.flatMap((onBase) => {
    // Under `reuse: false`, the run that confirms a failure with the whole suite is not traced.
    const { traces = [], sharedTrace } = (onBase.traces ? onBase : runs.find(({ name }) => name === onBase.name)) ?? {};
    return listFailedFiles(onBase).flatMap((test) => {
      const used = [traces.find(({ file }) => file === test), sharedTrace].flatMap((trace) => trace?.outside ?? []);
      const names = unique(used.filter(isLeft).map((file) => path.basename(file))).sort();
      return names.length > 0 ? { test, names } : [];
    });
  });
}

function listFailedFiles({ tests, errors }: SuiteRun): string[] {
  const failed = tests.filter(({ status }) => isFailure(status));
  return unique([...failed.map(({ file }) => file), ...errors.flatMap(({ files }) => files ?? "")]);
}
