import { unique } from "../../base/collections.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { escapeRegExp, listSome, plural } from "../../base/text.ts";
import type { WorkChoice } from "../../generated/ticket.ts";
import { type BaseBranch, findBaseBranch, findMergeBase } from "../../repo/git/base.ts";
import { type Commit, pathsTouched, readCommits } from "../../repo/git/history.ts";
import type { Pin } from "../../repo/git/pin.ts";
import type { Project } from "../../repo/project.ts";
import type { Request } from "../../verify/gate.ts";

/** The change under review. */
export interface Work {
  chosenBy: WorkChoice;
  /** Completes "Reviewing …". */
  description: string;
  /** Oldest first. */
  commits: Commit[];
  /** The commit before them, where they form a range that has one. */
  base?: string;
  /** The source files that they change; with no commits, those that the ticket is to produce. */
  files: string[];
}

export interface Range {
  base: string | undefined;
  tip: Pin;
}

/** `a..b` and `a...b` are what `b` adds since it left `a`. A lone revision is that one commit. */
export async function resolveRange({ repository, pins }: Project, range: string): Promise<Range> {
  const { git } = repository;
  const commitOf = async (name: string): Promise<string> => {
    const commit = await git.resolveCommit(name || "HEAD");
    if (commit) return commit;
    await pins.head();
    throw new Refusal("BAD_RANGE", `"${name}" is no commit of this repository. Give a range such as main..HEAD.`);
  };
  const [, from, to = range] = /^(.*?)\.{2,3}(.*)$/.exec(range) ?? [];
  const tip = await commitOf(to);
  const base =
    from === undefined ? await git.resolveCommit(`${tip}^`) : await findMergeBase(git, await commitOf(from), tip);
  if (!base) repository.assertFullHistory(`the start of ${range}`);
  if (base || from === undefined) return { base, tip: pins.commit(tip) };
  throw new Refusal("BAD_RANGE", `The ends of ${range} share no history. Give a range such as main..HEAD.`);
}

export async function workIn({ base, tip }: Range, name: string, chosenBy: WorkChoice): Promise<Work> {
  const commits = await readCommits(tip.git, [tip.commit, ...(base ? [`^${base}`] : [])]);
  const files = (await tip.changesSince(base)).map(({ path }) => path);
  return { chosenBy, description: `${name} (${plural(commits.length, "commit")})`, commits, base, files };
}

export function assertSomeWork(work: Work): Work {
  if (work.files.length > 0) return work;
  throw new Refusal(
    "EMPTY_RANGE",
    `There is nothing to review: ${work.description} changes no source. Commit the work, or give another range.`,
  );
}

/** Tickets record no commits. The work is `range`, else the commits that name the ticket, else the branch, else all. */
export async function workOfTicket(
  project: Project,
  id: string,
  range: string | undefined,
  producedFiles: string[],
): Promise<Work> {
  const head = await project.pins.head();
  if (range !== undefined) {
    const resolved = await resolveRange(project, range);
    if (await head.git.isAncestor(resolved.tip.commit, head.commit)) {
      return assertSomeWork(await workIn(resolved, `the range ${range}`, "range"));
    }
    throw new Refusal(
      "BAD_RANGE",
      `A ticket is verified at HEAD, which lacks the end of ${range}. Check that out first.`,
    );
  }
  project.repository.assertFullHistory(`the commits of ${id}`);
  const named = await workNaming(head, id);
  if (named) return named;
  const base = await baseOf(project);
  const branch = base && (await workIn({ base: base.mergeBase, tip: head }, `the branch since ${base.name}`, "branch"));
  if (branch?.files.length) return branch;
  const description = `the whole checkout, as no commit names ${id} and no branch holds it (--range narrows this)`;
  return { chosenBy: "checkout", description, commits: [], files: producedFiles };
}

/** A commit that only files the ticket, or its verdicts, is not its work. */
async function workNaming(head: Pin, id: string): Promise<Work | undefined> {
  const whole = new RegExp(`(?<![a-z0-9])${escapeRegExp(id)}(?![a-z0-9]|\\.\\d)`, "i");
  const naming = (await readCommits(head.git, [head.commit], id)).filter(({ message }) => whole.test(message));
  const touched = await pathsTouched(
    head.git,
    naming.map(({ sha }) => sha),
  );
  const sourceOf = ({ sha }: Commit): string[] => (touched.get(sha) ?? []).filter(head.isSource);
  const commits = naming.filter((commit) => sourceOf(commit).length > 0);
  if (commits.length === 0) return undefined;
  const description = `${plural(commits.length, "commit that names", "commits that name")} ${id}`;
  return { chosenBy: "mentions", description, commits, files: unique(commits.flatMap(sourceOf)).sort() };
}

export async function baseOf({ repository }: Project, branch?: string): Promise<BaseBranch | undefined> {
  const base = await orRefusal(() => findBaseBranch(repository, branch));
  if (!(base instanceof Refusal)) return base;
  if (base.code !== "AMBIGUOUS_BASE") throw base;
  // These commands take a range where others take a base.
  const tip = branch ?? "HEAD";
  throw new Refusal(
    base.code,
    `Several branches could be the base of ${tip}. Give the work as a range, such as <base>..${tip}; a ticket takes it as --range.`,
  );
}

export async function warnOfUncommitted({ project, progress }: Request): Promise<void> {
  const dirty = (await project.repository.dirtyPaths()).filter(project.isSource);
  if (dirty.length > 0) progress(`Warning: uncommitted changes are not reviewed: ${listSome(dirty)}.`);
}
