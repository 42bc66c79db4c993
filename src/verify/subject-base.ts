import { orRefusal, Refusal } from "../base/errors.ts";
import type { Receipt } from "../generated/receipt.ts";
import { findBase } from "../repo/base.ts";
import { findMergeBase } from "../repo/git/base.ts";
import type { Git } from "../repo/git/git.ts";
import type { Pin } from "../repo/git/pin.ts";
import type { Project } from "../repo/project.ts";
import { SETTINGS_FILE } from "../repo/settings.ts";
import type { Prepared } from "./gate.ts";
import type { Target } from "./targets.ts";

/**
 * The commit from which the work on one subject is measured. A workflow has its own range. A spec's work began at its
 * last pass or, with none, before its first claim; on a branch it is never older than the merge base.
 */
export async function findSubjectBase(project: Project, target: Target, prepared: Prepared): Promise<Pin> {
  const { pin } = prepared;
  const { git } = project.repository;
  if (!(await project.repository.head())) return pin;
  const found = await orRefusal(() => findBase(project));
  const ofBranch = found instanceof Refusal ? undefined : found;
  const usual = (ofBranch && (await findMergeBase(git, ofBranch.mergeBase, pin.revision))) ?? pin.revision;
  if (target.gate.kind === "workflow") return project.pins.commit(prepared.base ?? usual);

  const passed = await findLastPass(project, target, pin);
  if (ofBranch?.isBranch) return project.pins.commit(passed && (await git.isAncestor(usual, passed)) ? passed : usual);
  return project.pins.commit(passed ?? (await findFirstClaimParent(git, prepared)) ?? usual);
}

/** The verdicts since the subject last passed, oldest first. */
export function listSinceLastPass(
  { ledger }: Project,
  { name, gate, subject }: Target,
): { pass?: Receipt; later: Receipt[] } {
  const later: Receipt[] = [];
  for (const receipt of ledger.history(name, subject).newestVerdicts()) {
    if (isSettled(receipt) && (gate.kind === "spec" || receipt.outcome === "pass")) return { pass: receipt, later };
    later.unshift(receipt);
  }
  return { later };
}

/** Criteria that nothing decides yet keep a spec from passing, but they do not keep its other criteria unsettled. */
function isSettled({ outcome, criteria, review }: Receipt): boolean {
  if (review?.length || criteria.some(({ cause }) => cause === "not-asked")) return false;
  const unmet = criteria.filter(({ verdict }) => verdict === "fail" || verdict === "error");
  return outcome === "pass" || (unmet.length > 0 && unmet.every(({ cause }) => cause === "unbound"));
}

/** After a squash or a rebase the verified commit is no ancestor, and the point where the two lines part stands in. */
async function findLastPass(project: Project, target: Target, pin: Pin): Promise<string | undefined> {
  const { pass } = listSinceLastPass(project, target);
  return pass && findMergeBase(project.repository.git, pass.revision, pin.revision);
}

/** Nothing older than the adoption of verdict counts as work. */
async function findFirstClaimParent(git: Git, { pin, criteria }: Prepared): Promise<string | undefined> {
  const claims = new Set(criteria.flatMap(({ claims = [] }) => claims.map(({ sha }) => sha)));
  if (claims.size === 0) return undefined;
  const added = await git.attempt([
    "log",
    "--diff-filter=A",
    "--format=%H",
    pin.revision,
    "--",
    `:(top)${SETTINGS_FILE}`,
  ]);
  const adoption = added?.split("\n").at(-1);
  if (!adoption) return undefined;
  const since = (await git.text(["rev-list", "--topo-order", "--reverse", pin.revision, `^${adoption}`])).split("\n");
  const first = since.find((sha) => claims.has(sha));
  const parent = first && (await git.resolveCommit(`${first}^`));
  return parent && (await git.isAncestor(adoption, parent)) ? parent : first && adoption;
}
