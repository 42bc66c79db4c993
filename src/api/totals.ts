import { unlessRefused } from "../base/errors.ts";
import { isSpecSource } from "../gates/list.ts";
import type { Decision, Receipt } from "../generated/receipt.ts";
import type { Project } from "../repo/project.ts";
import { subjectBindings } from "../verify/bindings.ts";
import { isOpen } from "../verify/deciding/criterion.ts";
import type { SubjectState } from "../verify/subject-state.ts";
import type { Target } from "../verify/targets.ts";

/** Criteria by where they stand. */
export interface Totals {
  passing: number;
  failing: number;
  /** Something decides them, but has not on this source. */
  unverified: number;
  /** By a person. */
  waived: number;
  /** Nothing decides them yet. */
  open: number;
}

/** Where one criterion stands. A pass is proven or unproven. */
export type Category = "proven" | "unproven" | Exclude<keyof Totals, "passing">;

export const CATEGORIES: readonly Category[] = ["proven", "unproven", "failing", "unverified", "waived", "open"];

/** How many criteria are in each category. Every command's totals come from this. */
export type Tally = Record<Category, number>;

export function countCategories(categories: Iterable<Category>): Tally {
  const tally: Tally = { proven: 0, unproven: 0, failing: 0, unverified: 0, waived: 0, open: 0 };
  for (const category of categories) tally[category]++;
  return tally;
}

export function addTallies(tallies: readonly Tally[]): Tally {
  const sum = countCategories([]);
  for (const tally of tallies) for (const category of CATEGORIES) sum[category] += tally[category];
  return sum;
}

export function tallyDecisions(decisions: readonly Decision[]): Tally {
  return countCategories(decisions.map(categorise));
}

export function toTotals({ proven, unproven, ...others }: Tally): Totals {
  return { passing: proven + unproven, ...others };
}

/** By criterion id. Empty for a subject that cannot be read and has no current verdict. */
export async function categoriseSubject(
  project: Project,
  target: Target,
  { freshness, receipt, now }: SubjectState,
): Promise<Map<string, Category>> {
  if (freshness === "current" && receipt) return new Map(receipt.criteria.map((each) => [each.id, categorise(each)]));
  if (!now) return new Map();
  const decided = new Set(receipt?.criteria.filter((decision) => !isOpen(decision)).map(({ id }) => id));
  const isAnyUndecided = now.criteria.some(({ id }) => !decided.has(id));
  const found = isAnyUndecided ? await unlessRefused(() => subjectBindings(project, target, now)) : undefined;
  const bound = new Set(found?.bindings.map(({ criterion }) => criterion));
  return new Map(now.criteria.map(({ id }) => [id, decided.has(id) || bound.has(id) ? "unverified" : "open"]));
}

export function categorise(decision: Decision): Category {
  if (isOpen(decision)) return "open";
  if (decision.verdict === "pass") return decision.proof?.grade === "proven" ? "proven" : "unproven";
  return decision.verdict === "deferred" ? "waived" : "failing";
}

/** The word that people read for a criterion's verdict. */
export function describeVerdict(decision: Decision): string {
  if (decision.verdict === "deferred") return decision.by === "person" ? "waived" : "deferred";
  return isOpen(decision) ? "open" : decision.verdict;
}

/** The word that people read for a run. A spec's run fails while a criterion has no test, which is no fault of the code. */
export function describeOutcome({ gate, label, outcome, criteria }: Receipt): string {
  const { failing, open } = tallyDecisions(criteria);
  const isOnlyOpen = outcome === "fail" && isSpecSource(gate) && open > 0 && failing === 0;
  return isOnlyOpen ? "partial" : label;
}

/** "2 passed, 1 failed, 80 open", for one run. */
export function describeRun(decisions: readonly Decision[]): string {
  return describeTotals(toTotals(tallyDecisions(decisions)), ["passed", "failed"]);
}

/** "24 passing, 1 failing, 1143 open", and the other two where there are any. */
export function describeTotals(totals: Totals, [passed, failed] = ["passing", "failing"]): string {
  const { passing, failing, unverified, waived, open } = totals;
  const parts = [
    `${passing} ${passed}`,
    `${failing} ${failed}`,
    ...(unverified > 0 ? [`${unverified} to verify`] : []),
    ...(waived > 0 ? [`${waived} waived`] : []),
    `${open} open`,
  ];
  return parts.join(", ");
}
