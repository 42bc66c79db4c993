import { readBranch } from "../../api/branch.ts";
import type { Review } from "../../api/done/answer.ts";
import { criteria, type ListedCriterion } from "../../api/listings.ts";
import { openProject } from "../../api/open.ts";
import { unique } from "../../base/collections.ts";
import { unlessRefused } from "../../base/errors.ts";
import { ownerOf } from "../../repo/git/claims.ts";

// `done` compares goals with a commit, so only the hook can see that a turn removed one that was never committed.

export type Goal = Pick<ListedCriterion, "id" | "text" | "at" | "tests">;

/** The criteria whose words or tests are in uncommitted files. */
export async function listUncommittedGoals(root: string, uncommitted: readonly string[]): Promise<Goal[]> {
  const branch = await unlessRefused(async () => readBranch(await openProject({ cwd: root }), "HEAD"));
  const subjects = branch?.change.subjects ?? [];
  const all = subjects.flatMap(({ now }) => now?.found.criteria.map(({ id }) => id) ?? []);
  const listed = await unlessRefused(() => listCriteria(root, all));
  const files = new Set(uncommitted);
  const isUncommitted = (place = ""): boolean => files.has(place.replace(/::.*|:\d+$/s, ""));
  return (listed ?? [])
    .filter(({ at, tests }) => isUncommitted(at) || tests.some(isUncommitted))
    .map(({ id, text, at, tests }) => ({ id, text, at, tests }));
}

/** An item for each goal that has lost its words or a test. One that only moved or was renamed is not lost. */
export async function reviewLostGoals(root: string, goals: readonly Goal[]): Promise<Review[]> {
  const ids = goals.map(({ id }) => id);
  const now = await listCriteria(root, ids);
  return goals.flatMap(({ id, text, at = id, tests }): Review[] => {
    const sameId = now.find((criterion) => criterion.id === id);
    const kept = sameId?.text === text ? sameId : now.find((criterion) => criterion.text === text);
    if (!kept) {
      const why = `This criterion was ${sameId ? "reworded" : "removed"} during this turn, and its file was not committed.`;
      const what = sameId ? "criterion_reworded" : "criterion_removed";
      return [{ what, at, criterion: id, before: text, after: sameId?.text, why }];
    }
    if (kept.tests.length >= tests.length) return [];
    const before = tests.filter((test) => !kept.tests.includes(test)).join(", ");
    const why = "This criterion lost a test during this turn, and that work was not committed.";
    return [{ what: "binding_dropped", at, criterion: id, before, why }];
  });
}

/** All listed criteria, and those of the specs that own these ids: a spec that a test names need not be listed. */
async function listCriteria(cwd: string, ids: readonly string[]): Promise<ListedCriterion[]> {
  const listed = (await criteria({ cwd })).criteria;
  const owners = new Set(listed.map(({ id }) => ownerOf(id)));
  for (const owner of unique(ids.map(ownerOf)).filter((each) => !owners.has(each))) {
    const more = await unlessRefused(() => criteria({ cwd, subjects: [owner] }));
    if (more) listed.push(...more.criteria);
  }
  return listed;
}
