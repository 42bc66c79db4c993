import type { Cache } from "../../base/cache.ts";
import { remember, unique } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import type { Git } from "./git.ts";
import { type Commit, readCommits } from "./history.ts";
import type { Repository } from "./repository.ts";

// A squash merge indents or bullets the old messages.
const OPENING = /^([ \t]*)(?:[*-][ \t]+)?verifies(?: ?\([^\n]{0,200}?\))? ?:(?!-)/i;
const SEPARATORS = /[\s,;()[\]<>`'"*]+/;
// `owner/repo#12` is an issue, and `requirements.md#1.2` a criterion.
const ID = /^[^#]+#(?:[a-z]|\d+\.\d)[\w:.-]*$/i;
const CACHE_KEY = "claims 2";

/** The criterion ids that a commit message claims with `Verifies:`. Ids are whole: callers compare for equality. */
export function claimedIds(message: string): string[] {
  const ids: string[] = [];
  let depth: number | undefined;
  for (const line of message.split("\n")) {
    const opening = OPENING.exec(line);
    if (opening) depth = opening[1]?.length;
    else if (depth !== undefined && !continuesClaim(line, depth)) depth = undefined;
    if (depth !== undefined) ids.push(...idsIn(line.slice(opening?.[0].length ?? 0)));
  }
  return unique(ids);
}

/** All words of the lines that start with `Verifies:`. A spec's own numbers, such as FR-001, are among them. */
export function claimWords(message: string): string[] {
  const claims = message.split("\n").filter((line) => OPENING.test(line));
  const words = claims.flatMap((line) => line.replace(OPENING, "").split(SEPARATORS));
  return unique(words.map((word) => word.replace(/[.:]+$/, "")));
}

function continuesClaim(line: string, depth: number): boolean {
  const text = line.trimStart();
  if (text === "") return false;
  return line.length - text.length > depth || idsIn(text.replace(/^[*-]\s+/, "").split(/\s/, 1)[0] ?? "").length > 0;
}

function idsIn(text: string): string[] {
  return text
    .split(SEPARATORS)
    .filter((word) => word.length <= 1_000 && ID.test(word))
    .map((word) => word.replace(/[.:]+$/, "").replace(/#ac:/i, "#ac:"));
}

/** The claiming commits among `revisions`, by criterion id, oldest first. */
export async function claimsIn(git: Git, revisions: readonly string[]): Promise<Map<string, Commit[]>> {
  return byCriterion(await claimingCommits(git, revisions));
}

/** Every claim in the history of a commit, from one pass. After that only newer commits are read. */
export async function claimsAt(git: Git, tip: string, cache: Cache): Promise<Map<string, Commit[]>> {
  const name = `claims/${sha256(git.cwd).slice(0, 16)}`;
  const cached = cache.get<{ tip: string; commits: Commit[] }>(name, CACHE_KEY);
  if (cached?.tip === tip) return byCriterion(cached.commits);
  const known = cached && (await git.isAncestor(cached.tip, tip)) ? cached : undefined;
  const commits = [...(known?.commits ?? []), ...(await claimingCommits(git, known ? [tip, `^${known.tip}`] : [tip]))];
  cache.set(name, CACHE_KEY, { tip, commits });
  return byCriterion(commits);
}

/** The same for HEAD, as far as this clone has its history. */
export async function claimsAtHead(repository: Repository, cache: Cache): Promise<Map<string, Commit[]>> {
  const head = await repository.head();
  if (head === undefined) return new Map();
  // The cache would keep a shallow clone's answer after its history has been fetched.
  return repository.isShallow() ? claimsIn(repository.git, [head]) : claimsAt(repository.git, head, cache);
}

async function claimingCommits(git: Git, revisions: readonly string[]): Promise<Commit[]> {
  return (await readCommits(git, revisions, "verifies")).filter(({ message }) => claimedIds(message).length > 0);
}

function byCriterion(commits: readonly Commit[]): Map<string, Commit[]> {
  const claims = new Map<string, Commit[]>();
  for (const commit of commits)
    for (const id of claimedIds(commit.message)) remember(claims, id, () => []).push(commit);
  return claims;
}

/** The part of a criterion id before its `#`. */
export function ownerOf(id: string): string {
  return id.slice(0, Math.max(0, id.lastIndexOf("#")));
}

/** A path as one word that can own criterion ids. `marks` are escaped too: the ids of each gate keep their form. */
export function escapeInId(file: string, marks = ""): string {
  return file.replace(/[\s#%,]/g, (mark) =>
    /[\s#]/.test(mark) || marks.includes(mark) ? encodeURIComponent(mark) : mark,
  );
}
