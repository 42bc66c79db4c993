import { unique } from "../base/collections.ts";
import { orRefusal, Refusal, unlessRefused } from "../base/errors.ts";
import type { Receipt } from "../generated/receipt.ts";
import { passesExceptOpen } from "../ledger/receipt.ts";
import { findBase, findStartOfOwnWork } from "../repo/base.ts";
import { findMergeBase } from "../repo/git/base.ts";
import type { Git } from "../repo/git/git.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";
import type { Project } from "../repo/project.ts";
import { SETTINGS_FILE, settingsAt } from "../repo/settings.ts";
import { wordsDigest } from "../specs/bindings/binding.ts";
import { findLaterPass } from "./deleted-passes.ts";
import type { Prepared } from "./gate.ts";
import { inputsOf } from "./inputs.ts";
import type { Target } from "./targets.ts";

/** How many earlier passes, and how many commits after the last, are tried as its place in today's history. */
const MOST_CANDIDATES = 20;

/**
 * The commit from which the work on one subject is measured. A workflow has its own range. A spec's work began at its
 * last pass or, with none, before its first claim; other people's commits after that are left out, unless they
 * still wait for a person.
 */
export async function findSubjectBase(
  project: Project,
  target: Target,
  prepared: Prepared,
  fresh = false,
): Promise<Snapshot> {
  const { snapshot } = prepared;
  const { git } = project.repository;
  if (prepared.base === snapshot.commit) return snapshot;
  const found = await orRefusal(() => findBase(project));
  if (found instanceof Refusal && found.code === "NO_COMMITS") return snapshot;
  const ofBranch = found instanceof Refusal ? undefined : found;
  const usual = (ofBranch && (await findMergeBase(git, ofBranch.mergeBase, snapshot.revision))) ?? snapshot.revision;
  if (target.gate.kind === "workflow") return project.snapshots.commit(prepared.base ?? usual);

  const recorded = await findLastPass(project, target, prepared);
  const earliest = recorded ?? (await findFirstClaimParent(git, prepared));
  const passed = (await findLaterPass(project, target, earliest ?? usual, snapshot.revision)) ?? recorded;
  const start = passed ?? earliest;
  if (!start) return project.snapshots.commit(usual);
  if (ofBranch?.isBranch) {
    if (await git.isAncestor(usual, start)) return project.snapshots.commit(passed ?? usual);
    if (await isUnderReview(project, target, usual)) return project.snapshots.commit(start);
    // Our own unverified commits on the default branch are still the work, or starting a branch would hide them.
    const isEarlier = await git.isAncestor(start, usual);
    return project.snapshots.commit(isEarlier ? await findStartOfOwnWork(git, start, usual) : usual);
  }
  // In CI every commit is someone else's. And an item that waits for a person does not end by being pulled.
  const countsAll = fresh || listSinceLastPass(project, target).later.some(({ review }) => review?.length);
  return project.snapshots.commit(countsAll ? start : await findStartOfOwnWork(git, start, snapshot.revision));
}

/** Whether `commit` holds a change that waits for a person. A pass on a branch from there would settle it unseen. */
async function isUnderReview(project: Project, target: Target, commit: string): Promise<boolean> {
  const held = listSinceLastPass(project, target).later.filter(
    (receipt) => receipt.review?.length && !receipt.snapshot,
  );
  for (const revision of unique(held.map((receipt) => receipt.revision))) {
    if (await project.repository.git.isAncestor(revision, commit)) return true;
  }
  return false;
}

/** The verdicts since the subject last passed, oldest first. */
export function listSinceLastPass(
  { ledger }: Project,
  { name, gate, subject }: Target,
): { pass?: Receipt; later: Receipt[] } {
  const later: Receipt[] = [];
  for (const receipt of ledger.history(name, subject).newestVerdicts()) {
    if (passesExceptOpen(receipt) && (gate.kind === "spec" || receipt.outcome === "pass"))
      return { pass: receipt, later };
    later.unshift(receipt);
  }
  return { later };
}

/**
 * Where today's history last passed. After a squash, a rebase or a run on uncommitted work, that is the commit with the
 * verified content or, with none, the point where the two lines part. An amended commit is compared with its old self.
 */
async function findLastPass(project: Project, target: Target, prepared: Prepared): Promise<string | undefined> {
  const { git } = project.repository;
  const { revision } = prepared.snapshot;
  const passes: Receipt[] = [];
  for (const receipt of project.ledger.history(target.name, target.subject).newestVerdicts()) {
    if (!passesExceptOpen(receipt) || !(await git.resolveCommit(receipt.revision))) continue;
    if (passes.push(receipt) === MOST_CANDIDATES || (await git.isAncestor(receipt.revision, revision))) break;
  }
  const { pass } = listSinceLastPass(project, target);
  if (!pass || passes.length === 0) return undefined;
  const parted = await git.attempt(["merge-base", revision, ...passes.map((each) => each.revision)]);
  if (!parted || (parted === pass.revision && !pass.snapshot)) return parted;

  const later =
    (await git.text(["rev-list", "--first-parent", "--reverse", revision, `^${parted}`])).match(/\w+/g) ?? [];
  for (const commit of later.slice(0, MOST_CANDIDATES)) {
    const snapshot = project.snapshots.commit(commit);
    const { source, settings } = await inputsOf((await settingsAt(snapshot)) ?? {}, target.name, {
      ...prepared,
      snapshot,
    });
    if (source !== pass.inputs.source || settings !== pass.inputs.settings) continue;
    // `source.ignore` may cover the spec.
    const criteria = await unlessRefused(async () => target.gate.criteriaAt?.(snapshot, target.subject, project));
    if (pass.criteria.every(({ words }) => criteria?.some((each) => wordsDigest(each) === words))) return commit;
  }
  return later[0] && !pass.snapshot && (await isAmendedAs(git, pass.revision, later[0])) ? pass.revision : parted;
}

/** An amend keeps a commit's parents, author and date, and leaves the old commit on no local branch. */
async function isAmendedAs(git: Git, old: string, commit: string): Promise<boolean> {
  const describe = (id: string) => git.attempt(["log", "-1", "--format=%P %ae %at", id, "--"]);
  return (await describe(old)) === (await describe(commit)) && !(await git.attempt(["branch", "--contains", old]));
}

/** Nothing older than the adoption of verdict counts as work. */
export async function findFirstClaimParent(git: Git, { snapshot, criteria }: Prepared): Promise<string | undefined> {
  const claims = new Set(criteria.flatMap(({ claims = [] }) => claims.map(({ sha }) => sha)));
  if (claims.size === 0) return undefined;
  const added = await git.attempt([
    "log",
    "--diff-filter=A",
    "--format=%H",
    snapshot.revision,
    "--",
    `:(top)${SETTINGS_FILE}`,
  ]);
  const adoption = added?.split("\n").at(-1);
  if (!adoption) return undefined;
  const since = (await git.text(["rev-list", "--topo-order", "--reverse", snapshot.revision, `^${adoption}`])).split(
    "\n",
  );
  const first = since.find((sha) => claims.has(sha));
  const parent = first && (await git.resolveCommit(`${first}^`));
  return parent && (await git.isAncestor(adoption, parent)) ? parent : first && adoption;
}
