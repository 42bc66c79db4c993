import fs from "node:fs";
import { sha256 } from "../../base/digest.ts";
import { Refusal } from "../../base/errors.ts";
import { listFolder, replaceFile, resolveInside } from "../../base/files.ts";
import { parseJsonObject } from "../../base/json.ts";
import type { SuiteRun } from "../../execution/checks/suites.ts";
import type { Proof } from "../../generated/receipt.ts";
import { SHARD_FOLDER, SHARD_NAME } from "../../ledger/paths.ts";
import type { TestResult } from "../../toolchains/result.ts";
import type { Shard } from "./divide.ts";
import type { Terms } from "./plan.ts";

/** What one shard observed. It is handed from job to job and is no part of the ledger, so its form is not public. */
export interface ShardFile extends Shard {
  terms: Terms;
  runs: ShardRun[];
}

export interface ShardRun
  extends Pick<SuiteRun, "name" | "complete" | "result" | "errors" | "unseen" | "traces" | "sharedTrace"> {
  /** The paths that it made, rewrote or removed. Absent if the whole suite ran. */
  left?: string[];
  tests: (TestResult & { proof?: Proof })[];
  /** The text of the result's evidence, by its path. */
  outputs: Record<string, string | undefined>;
}

export function shardPath({ index, count }: Shard): string {
  return `${SHARD_FOLDER}/${index}-of-${count}.json`;
}

/** Gives the file's path. */
export function writeShard(root: string, shard: ShardFile): string {
  const path = shardPath(shard);
  replaceFile(resolveInside(root, `${SHARD_FOLDER}/.gitignore`), "*\n");
  replaceFile(resolveInside(root, path), JSON.stringify({ digest: sha256(JSON.stringify(shard)), shard }));
  return path;
}

export function listShardFiles(root: string): string[] {
  const files = listFolder(`${root}/${SHARD_FOLDER}`).filter((entry) => entry.isFile() && SHARD_NAME.test(entry.name));
  return files.map(({ name }) => `${SHARD_FOLDER}/${name}`).sort();
}

/** Undefined for a file that was cut short or edited. */
export function readShard(root: string, path: string): ShardFile | undefined {
  const { digest, shard = null } = parseJsonObject(fs.readFileSync(resolveInside(root, path), "utf8")) ?? {};
  return digest === sha256(JSON.stringify(shard)) && shard ? (shard as ShardFile) : undefined;
}

export function refuseShards(fault: string): Refusal {
  const hint = `Copy in every shard of this work, or delete ${SHARD_FOLDER} to run all tests here.`;
  return new Refusal("BAD_SHARDS", `${fault} ${hint}`);
}
