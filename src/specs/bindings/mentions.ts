import { compareText, unique } from "../../base/collections.ts";
import { GitError } from "../../repo/git/git.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { isTestPath } from "../../toolchains/source/paths.ts";

/** A line outside test files that holds something like a criterion id. */
export interface Mention {
  file: string;
  text: string;
}

/** The files of a commit that hold a mention. Their lines are not kept, since nothing redacts the cache. */
interface Searched {
  commit: string;
  files: string[];
}

const MAY_FEED_TESTS = /\.(?:[cm]?[jt]sx?|py|go|rs|json5?|jsonl|ya?ml|toml|csv|tsv|txt|ini|cfg)$/;
const NEVER_FEEDS_TESTS = /^verdict\.|^\.github\/|(?:^|[/.-])lock\.\w+$/;
const PLAIN_COMMENT = /^\s*(?:\/\/|\/?\*|#)(?!.*verifies)/i;
const ID_LIKE = "[^[:space:]\"'(&]#[[:alnum:]$%{\"']";
const GREP = ["grep", "-a", "-z", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules", "-E"];
/** git compares each file with each name that it is given. */
const MOST_NAMED = 300;

/** Ids in code and data from which a test could take its title. */
export async function findMentions(snapshot: Snapshot): Promise<Mention[]> {
  const { git, commit, revision, cache } = snapshot;
  const entry = ["mentions", snapshot.listingKey] as const;
  const present = await snapshot.projectFiles();
  const isWanted = (file: string): boolean =>
    present.has(file) && MAY_FEED_TESTS.test(file) && !NEVER_FEEDS_TESTS.test(file) && !isTestPath(file);

  // Only the files that held a mention at the last search, or have changed since, can hold one now.
  const last = cache?.get<Searched>(...entry);
  const changed = last && (await snapshot.pathsChangedSince(last.commit));
  const known = last && changed ? unique([...last.files, ...changed]) : undefined;
  const paths = (known ?? [...present.keys()]).filter(isWanted);
  const args = [...GREP, ID_LIKE, commit, "--", ...listPathspecs(paths)];
  const result = paths.length > 0 ? await git.run(args) : undefined;
  if (result && result.exitCode > 1) throw new GitError(args, result);
  const mentions = String(result?.stdout ?? "")
    .split("\n")
    .map((line) => line.slice(commit.length + 1).split("\0"))
    .flatMap(([file = "", text = ""]) => (isWanted(file) && !PLAIN_COMMENT.test(text) ? { file, text } : []));

  if (last?.commit !== revision) {
    // Uncommitted work is gone later, so it stands as the commit that it is on, with its own files to be searched again.
    const uncommitted = await snapshot.pathsChangedSince(revision);
    const files = unique([...mentions.map(({ file }) => file), ...(uncommitted ?? [])]).sort(compareText);
    if (uncommitted) cache?.set(...entry, { commit: revision, files } satisfies Searched);
  }
  return mentions;
}

/** Naming the top folders keeps git from walking the ledger and its views. */
function listPathspecs(paths: readonly string[]): string[] {
  // A name that is not UTF-8 cannot be given back to git.
  if (paths.length <= MOST_NAMED && !paths.join().includes("\ufffd"))
    return paths.map((file) => `:(top,literal)${file}`);
  return unique(
    paths.map((file) => {
      const extension = file.slice(file.lastIndexOf("."));
      const top = file.slice(0, file.indexOf("/") + 1).replace(/[\\*?[]/g, "\\$&");
      return top ? `:(top)${top}*${extension}` : `:(top,glob)*${extension}`;
    }),
  );
}
