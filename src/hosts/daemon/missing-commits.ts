import { unique } from "../../base/collections.ts";
import type { Project } from "../../repo/project.ts";

const COMMIT = /^[0-9a-f]{7,64}$/i;
const MOST_SINGLE_LOOKUPS = 8;

/** The commits that HEAD does not contain. A revision that is no commit id, such as `uncommitted`, asks for none. */
export async function commitsNotInHead(
  { repository: { git }, snapshots }: Project,
  revisions: (string | undefined)[],
): Promise<string[]> {
  const commits = unique(revisions).filter((revision): revision is string => COMMIT.test(revision ?? ""));
  if (commits.length === 0) return [];
  const head = (await snapshots.head()).commit;
  const history = commits.length > MOST_SINGLE_LOOKUPS ? (await git.text(["rev-list", head])).split("\n") : undefined;
  const lengths = unique(commits.map(({ length }) => length));
  const prefixes = new Set(lengths.flatMap((length) => (history ?? [head]).map((sha) => sha.slice(0, length))));
  const missing: string[] = [];
  for (const commit of commits.filter((candidate) => !prefixes.has(candidate.toLowerCase()))) {
    if (history || !(await git.isAncestor(commit, head))) missing.push(commit);
  }
  return missing;
}
