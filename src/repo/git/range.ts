import { unique } from "../../base/collections.ts";
import { escapeRegExp } from "../../base/text.ts";
import { SETTINGS_FILE } from "../settings.ts";
import { type Commit, pathsTouched, readCommits } from "./history.ts";
import type { Snapshot } from "./snapshot.ts";

/** Some commits, oldest first, and the source files that they change. */
export interface Range {
  /** The commit before them, if there is one. */
  base?: string;
  commits: Commit[];
  files: string[];
}

/** What `tip` adds to `base`, uncommitted work included. With no base, that is everything. */
export async function readRange(tip: Snapshot, base: string | undefined): Promise<Range> {
  const commits = await readCommits(tip.git, [tip.revision, ...(base ? [`^${base}`] : [])]);
  return { base, commits, files: (await tip.changesSince(base)).map(({ path }) => path) };
}

/** The commits whose messages name an id. One that changes no source, such as the filing of a ticket, is not its work. */
export async function readCommitsNaming({ git, commit, isSource }: Snapshot, id: string): Promise<Range> {
  const whole = new RegExp(`(?<![a-z0-9])${escapeRegExp(id)}(?![a-z0-9]|\\.\\d)`, "i");
  const naming = (await readCommits(git, [commit], id)).filter(({ message }) => whole.test(message));
  const shas = naming.map(({ sha }) => sha);
  const touched = await pathsTouched(git, shas);
  const sourceOf = ({ sha }: Commit): string[] => (touched.get(sha) ?? []).filter(isSource);
  const commits = naming.filter((each) => sourceOf(each).length > 0);
  // The settings are no source, but an edit of them under this id belongs to the work.
  const first = naming.find((each) => commits.includes(each) || touched.get(each.sha)?.includes(SETTINGS_FILE));
  const base = first && (await git.resolveCommit(`${first.sha}^`));
  return { base, commits, files: unique(commits.flatMap(sourceOf)).sort() };
}

/** Every file that differs from `base`, source or not, with its counts of lines. A binary file has none. */
export async function countChangedLines(
  { git, commit }: Snapshot,
  base: string,
): Promise<{ path: string; added?: number; removed?: number }[]> {
  const records = await git.records(["diff-tree", "-r", "-z", "--no-renames", "--numstat", base, commit]);
  return records.map((record) => {
    const [added, removed, ...name] = record.split("\t");
    return { path: name.join("\t"), ...(added !== "-" && { added: Number(added), removed: Number(removed) }) };
  });
}
