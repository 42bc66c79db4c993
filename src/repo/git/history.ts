import { StringDecoder } from "node:string_decoder";
import { toLf } from "../../base/text.ts";
import type { Git } from "./git.ts";

export interface Commit {
  sha: string;
  message: string;
}

/**
 * The commits in `revisions` (as for `git log`), oldest first, from one pass.
 * `containing` keeps only those whose message holds that text, in any letter case.
 */
export async function readCommits(git: Git, revisions: readonly string[], containing?: string): Promise<Commit[]> {
  const filter = containing === undefined ? [] : ["--fixed-strings", "--regexp-ignore-case", `--grep=${containing}`];
  const commits: Commit[] = [];
  const decoder = new StringDecoder("utf8");
  let rest = "";
  await git.bytes(
    ["log", "-z", "--format=%H %B", "--no-notes", "--date-order", "--ignore-missing", ...filter, "--stdin"],
    {
      input: `${revisions.join("\n")}\n`,
      onData(chunk) {
        const records = (rest + decoder.write(chunk)).split("\0");
        rest = records.pop() ?? "";
        for (const record of records) commits.push(toCommit(record));
      },
    },
  );
  return commits.reverse();
}

function toCommit(record: string): Commit {
  const end = record.indexOf(" ");
  return { sha: record.slice(0, end), message: toLf(record.slice(end + 1)).trimEnd() };
}

/** The paths that each commit changed against its first parent. Commits that no longer exist are left out. */
export async function pathsTouched(git: Git, shas: readonly string[]): Promise<Map<string, string[]>> {
  const touched = new Map<string, string[]>();
  if (shas.length === 0) return touched;
  const format = ["-z", "--format=%x01%H", "--name-only", "--no-renames", "--diff-merges=first-parent"];
  const output = await git.text(["log", "--no-walk=unsorted", "--ignore-missing", ...format, ...shas, "--"]);
  for (const record of output.split("\x01").slice(1)) {
    const [sha = "", ...paths] = record.split("\0").map((part) => part.replace(/^\n/, ""));
    touched.set(sha, paths.filter(Boolean));
  }
  return touched;
}
