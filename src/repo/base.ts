import fs from "node:fs";
import path from "node:path";
import { memoize } from "../base/collections.ts";
import { bestEffort, unlessRefused } from "../base/errors.ts";
import { createFile, readIfPresent } from "../base/files.ts";
import { type DoneReceipt, doneHistory, isFinished } from "../ledger/done.ts";
import { type BaseBranch, findSinceBase } from "./git/base.ts";
import { claimWords } from "./git/claims.ts";
import type { Git } from "./git/git.ts";
import { readCommits } from "./git/history.ts";
import type { Repository } from "./git/repository.ts";
import type { Snapshot } from "./git/snapshot.ts";
import type { Project } from "./project.ts";
import { SETTINGS_FILE } from "./settings.ts";

/** A commit on the first-parent line of the default branch. */
interface LineCommit {
  id: string;
  parents: string[];
}

/** What a run of `done` looked at: a commit or, with `source`, uncommitted work on top of it. */
interface CheckedWork {
  revision: string;
  source?: string;
}

const REPEATS = "repeated-answer";
const MOST_REPEATS = 5;
const LONGEST_LINE = 1_000;
/** How many commits uncommitted work may be split into, and still be recognised as the work that was done. */
const MOST_COMMITS_OF_ONE_WORK = 10;

/**
 * Where the work is measured from, for every command. With `since`, or on a branch, it is the merge base. On the
 * default branch it is the last commit that was done or accepted, or a later one that came from other people.
 */
export function findBase(project: Project, since?: string): Promise<BaseBranch> {
  return since === undefined ? findDefaultBaseOnce(project) : findSinceBase(project.repository, since);
}

const findDefaultBaseOnce = memoize(findDefaultBase);

async function findDefaultBase(project: Project): Promise<BaseBranch> {
  const { git } = project.repository;
  const usual = await findSinceBase(project.repository);
  if (usual.name !== "HEAD") return usual;

  const line = await listFirstParents(git, usual.mergeBase);
  const finished = await findLastFinished(project, line);
  const base = await skipOtherPeople(git, line.slice(finished));
  return base === usual.mergeBase ? usual : { name: base.slice(0, 10), mergeBase: base };
}

/** `start` or, if other people's commits came after it, the last of those that holds none of our own. */
export async function findStartOfOwnWork(git: Git, start: string, tip: string): Promise<string> {
  if (start === tip) return start;
  return skipOtherPeople(git, [{ id: start, parents: [] }, ...(await listFirstParents(git, `${start}..${tip}`))]);
}

/** Remembers where verdict was first set up or hooked into this clone. Work begins there until some is done. */
export async function noteAdoption(repository: Repository): Promise<void> {
  if (fs.existsSync(adoptionNote(repository))) return;
  const base = await unlessRefused(() => findSinceBase(repository));
  if (base) bestEffort(() => createFile(adoptionNote(repository), base.mergeBase));
}

/** A repeated answer gets no new receipt, so this records that the old one holds for newer work too. */
export async function noteRepeatedAnswer({ cache }: Project, answer: DoneReceipt, head: Snapshot): Promise<void> {
  const work = { revision: head.revision, source: head.isUncommitted ? await head.sourceDigest() : undefined };
  const earlier = cache.get<CheckedWork[]>(REPEATS, answer.digest) ?? [];
  cache.set(REPEATS, answer.digest, [...earlier, work].slice(-MOST_REPEATS));
}

function adoptionNote({ commonDir }: Repository): string {
  return path.join(commonDir, "verdict/adopted");
}

/** Oldest first. */
async function listFirstParents(git: Git, tip: string): Promise<LineCommit[]> {
  const list = await git.text(["rev-list", "--first-parent", "--parents", "--reverse", `-${LONGEST_LINE}`, tip]);
  return list.split("\n").map((row) => {
    const [id = "", ...parents] = row.split(" ");
    return { id, parents };
  });
}

/** The place in `line` up to which nothing is left to check. */
async function findLastFinished(project: Project, line: readonly LineCommit[]): Promise<number> {
  const { repository, ledger, cache } = project;
  const places = new Map(line.map(({ id }, place) => [id, place]));
  const placeOf = (commit = ""): number => places.get(commit) ?? -1;
  const answers = doneHistory(ledger, await repository.branch()).verdicts();

  // An answer whose base was found here has already summed up all the answers before it.
  const summary = answers.findLastIndex(({ details }) => !details.named_base && places.has(details.base));
  let place = summary >= 0 ? placeOf(answers[summary]?.details.base) : await findAdoption(repository, line);
  const setByHand = await repository.git.attempt(["config", "verdict.base"]);
  if (setByHand) place = Math.max(place, placeOf(await repository.git.resolveCommit(setByHand)));

  for (const answer of answers.slice(Math.max(summary, 0))) {
    if (!isFinished(ledger, answer)) continue;
    // `done --since HEAD`, or since a merged branch, passes without looking at earlier commits, so it must not finish them.
    const { named_base, base } = answer.details;
    const isEarlier = async () =>
      places.has(base) ? placeOf(base) <= place : repository.git.isAncestor(base, `${line[place]?.id}`);
    if (named_base && !(await isEarlier())) continue;
    const own = { revision: answer.revision, source: answer.snapshot && answer.inputs.source };
    for (const work of [own, ...(cache.get<CheckedWork[]>(REPEATS, answer.digest) ?? [])]) {
      const revision = placeOf(work.revision);
      if (revision < place) continue;
      const steps = work.source ? await countCommitsOf(project, answer, work, line.slice(revision + 1)) : 0;
      if (steps !== undefined) place = revision + steps;
    }
  }
  return place;
}

/** How many of the `later` commits add up to the uncommitted work that an answer was about. Undefined if none do. */
async function countCommitsOf(
  { snapshots, repository: { git } }: Project,
  answer: DoneReceipt,
  work: CheckedWork,
  later: readonly LineCommit[],
): Promise<number | undefined> {
  const claimed = answer.details.claims.map(({ criterion }) => criterion.toLowerCase());
  const isNewClaim = (word: string): boolean => !claimed.some((id) => id === word || id.endsWith(`#${word}`));
  for (const [index, { id }] of later.slice(0, MOST_COMMITS_OF_ONE_WORK).entries()) {
    if ((await snapshots.commit(id).sourceDigest()) !== work.source) continue;
    // The answer saw neither these commits' messages nor, since it is not source, their settings file.
    const commits = await readCommits(git, [id, `^${work.revision}`]);
    const claims = commits.flatMap(({ message }) => claimWords(message)).filter(Boolean);
    const edited = await git.text(["diff-tree", "--diff-filter=MD", work.revision, id, "--", SETTINGS_FILE]);
    return edited !== "" || claims.some((word) => isNewClaim(word.toLowerCase())) ? undefined : index + 1;
  }
  return undefined;
}

/** With no answer to go by: the note, or else the commit that added the settings, but nothing from before the clone. */
async function findAdoption(repository: Repository, line: readonly LineCommit[]): Promise<number> {
  const { git } = repository;
  const placeOf = (commit: string | undefined): number => line.findIndex(({ id }) => id === commit);
  const noted = placeOf(readIfPresent(adoptionNote(repository)));
  if (noted >= 0) return noted;

  const [oldest, newest] = [line[0]?.id, line.at(-1)?.id];
  const additions = ["log", "--first-parent", "--diff-filter=A", "--no-patch", "--format=%H", `${oldest}..${newest}`];
  const [atOldest, added, reflog] = await Promise.all([
    git.text(["ls-tree", `${oldest}`, "--", SETTINGS_FILE]),
    git.text([...additions, "--", SETTINGS_FILE]),
    git.attempt(["reflog", "show", "--format=%H %gs", `refs/heads/${await repository.branch()}`, "--"]),
  ]);
  const adopted = atOldest ? 0 : placeOf(added.split("\n").at(-1) || newest);
  const cloned = /^(\w+) (?:clone|branch): .*$/.exec(reflog?.split("\n").at(-1) ?? "")?.[1];
  return Math.max(adopted, placeOf(cloned));
}

/** The newest commit, from the first of `line` on, that holds none of our own later commits. */
async function skipOtherPeople(git: Git, [start, ...later]: readonly LineCommit[]): Promise<string> {
  const tip = later.at(-1)?.id;
  if (!start || !tip) return start?.id ?? "";
  const range = `${start.id}..${tip}`;
  const [committers, unpushed, identity = ""] = await Promise.all([
    git.text(["log", "--format=%H <%ce>", range, "--"]),
    git.text(["rev-list", range, "--not", "--remotes"]),
    git.attempt(["var", "GIT_COMMITTER_IDENT"]),
  ]);
  const email = /<.*>/.exec(identity)?.[0];
  const isOurs = (id: string): boolean => unpushed.includes(id) || committers.includes(`${id} ${email}`);
  // A merge that brings in someone else's commit is a pull, whoever made it.
  const pulledBy = ({ parents: [, merged] }: LineCommit): string[] => (merged && !isOurs(merged) ? [merged] : []);

  const first = later.findIndex((commit) => isOurs(commit.id) && pulledBy(commit).length === 0);
  const firstOwn = later[first];
  if (!firstOwn) return tip;
  for (const pulled of later.slice(first).flatMap(pulledBy).reverse()) {
    if (!(await git.isAncestor(firstOwn.id, pulled))) return pulled;
  }
  return (later[first - 1] ?? start).id;
}
