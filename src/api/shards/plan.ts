import path from "node:path";
import { groupBy } from "../../base/collections.ts";
import { digestOf, sha256 } from "../../base/digest.ts";
import { BUILD } from "../../generated/build.ts";
import { isAmong } from "../../toolchains/runner.ts";
import { isTestPath } from "../../toolchains/source/paths.ts";
import type { Change } from "../../verify/change/change.ts";
import { listFilesToProve } from "../done/decisions.ts";
import { divideWork, FILE_MS } from "./divide.ts";
import { readDurations } from "./durations.ts";

/** About how many more times a test file runs when its tests are proven. */
const PROOF_RUNS = 3;

/** What all shards and the run that unites them must agree on. Each key is also the wording of the refusal. */
export type Terms = Record<"commit" | "source" | "settings" | "base" | "version of verdict" | "division", string>;

export interface ShardPlan {
  terms: Terms;
  /** The shard of each file, from 1. Every file has one, since a runner may treat any file as a test. */
  owners: ReadonlyMap<string, number>;
}

/** Divides the test files. It reads only the work, its base and committed receipts, so every job finds the same. */
export async function planShards(change: Change, count: number): Promise<ShardPlan> {
  const { project, head, base } = change;
  const all = [...(await head.projectFiles()).keys()];
  const durations = await readDurations(project);
  const files = all.filter((file) => isTestPath(file) || durations.has(file)).sort();
  const filesToProve = listFilesToProve(change);
  const estimate = (file: string, ms = 0): number =>
    ms + (isAmong(filesToProve, file) ? PROOF_RUNS * (FILE_MS + ms) : 0);
  const estimates = new Map(files.map((file) => [file, estimate(file, durations.get(file))]));
  // The test files of a Go package are one program, in which each may leave state for the next.
  const units = [...groupBy(files, (file) => (file.endsWith(".go") ? path.dirname(file) : file)).values()];
  const division = divideWork(units, estimates, count);
  const planned = new Map(units.flatMap((unit, position) => unit.map((file) => [file, division[position]] as const)));
  const byName = (file: string): number => Number.parseInt(sha256(file).slice(0, 8), 16) % count;
  return {
    terms: {
      commit: head.revision,
      source: await head.sourceDigest(),
      settings: digestOf(project.settings),
      base: base.commit,
      "version of verdict": BUILD,
      division: digestOf([count, ...planned]),
    },
    owners: new Map(all.map((file) => [file, 1 + (planned.get(file) ?? byName(file))])),
  };
}
