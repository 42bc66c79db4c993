import path from "node:path";
import { Refusal } from "../../base/errors.ts";
import { listFolder } from "../../base/files.ts";
import { firstLine } from "../../base/text.ts";
import type { Repository } from "./repository.ts";

/**
 * Fetches in one request the files of a commit that a partial clone lacks: all of them, or only those with the `wanted`
 * ids. git would fetch them one at a time, and not at all for a checkout of ours, which has no remote.
 */
export async function fetchMissingFiles(
  { git, commonDir }: Repository,
  commit: string,
  wanted?: readonly string[],
): Promise<void> {
  if (!listFolder(path.join(commonDir, "objects/pack")).some(({ name }) => name.endsWith(".promisor"))) return;
  const objects = await git.attempt(["rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", commit]);
  const isWanted = new Set(wanted);
  const missing = (objects?.match(/(?<=^\?)\w+/gm) ?? []).filter((id) => !wanted || isWanted.has(id));
  if (missing.length === 0) return;

  const promisors = await git.attempt(["config", "--get-regexp", String.raw`^remote\..*\.promisor$`]);
  const remote = /^remote\.(.*)\.promisor true$/m.exec(promisors ?? "")?.[1] ?? "origin";
  const options = ["--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin"];
  const fetch = ["-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-auto-gc", ...options, remote];
  const { exitCode, stderr } = await git.run(fetch, { input: `${missing.join("\n")}\n` });
  if (exitCode === 0) return;
  throw new Refusal(
    "PARTIAL_CLONE",
    `This partial clone lacks files of commit ${commit.slice(0, 10)}, and ${remote} did not send them (${firstLine(stderr)}). Run the command again when ${remote} can be reached.`,
  );
}
