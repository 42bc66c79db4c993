import { orRefusal, Refusal } from "../../base/errors.ts";
import { listSome, plural } from "../../base/text.ts";
import type { WorkChoice } from "../../generated/ticket.ts";
import { type BaseBranch, findBaseBranch, findMergeBase } from "../../repo/git/base.ts";
import { type Range, readCommitsNaming, readRange } from "../../repo/git/range.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import type { Request } from "../../verify/gate.ts";

/** The change under review. With no commits, `files` are those that the ticket is to produce. */
export interface Work extends Range {
  chosenBy: WorkChoice;
  /** Completes "Reviewing …". */
  description: string;
}

export interface RangeEnds {
  base: string | undefined;
  tip: Snapshot;
}

/** `a..b` and `a...b` are what `b` adds since it left `a`. A lone revision is that one commit. */
export async function resolveRange({ repository, snapshots }: Project, range: string): Promise<RangeEnds> {
  const { git } = repository;
  const commitOf = async (name: string): Promise<string> => {
    const commit = await git.resolveCommit(name || "HEAD");
    if (commit) return commit;
    await snapshots.head();
    throw new Refusal("BAD_RANGE", `"${name}" is no commit of this repository. Give a range such as main..HEAD.`);
  };
  const [, from, to = range] = /^(.*?)\.{2,3}(.*)$/.exec(range) ?? [];
  const tip = await commitOf(to);
  const base =
    from === undefined ? await git.resolveCommit(`${tip}^`) : await findMergeBase(git, await commitOf(from), tip);
  if (!base) repository.assertFullHistory(`the start of ${range}`);
  if (base || from === undefined) return { base, tip: snapshots.commit(tip) };
  throw new Refusal("BAD_RANGE", `The ends of ${range} share no history. Give a range such as main..HEAD.`);
}

export async function workIn({ base, tip }: RangeEnds, name: string, chosenBy: WorkChoice): Promise<Work> {
  const range = await readRange(tip, base);
  return { ...range, chosenBy, description: `${name} (${plural(range.commits.length, "commit")})` };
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
  const head = await project.snapshots.head();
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
  const named = await readCommitsNaming(head, id);
  const count = plural(named.commits.length, "commit that names", "commits that name");
  if (named.commits.length > 0) return { ...named, chosenBy: "mentions", description: `${count} ${id}` };
  const base = await baseOf(project);
  const branch = base && (await workIn({ base: base.mergeBase, tip: head }, `the branch since ${base.name}`, "branch"));
  if (branch?.files.length) return branch;
  const description = `the whole checkout, as no commit names ${id} and no branch holds it (--range narrows this)`;
  return { chosenBy: "checkout", description, commits: [], files: producedFiles };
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
