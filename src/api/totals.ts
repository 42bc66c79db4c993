import { orRefusal, Refusal } from "../base/errors.ts";
import type { Decision } from "../generated/receipt.ts";
import type { Project } from "../repo/project.ts";
import { subjectBindings } from "../verify/bindings.ts";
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

export function addTotals(all: readonly Totals[]): Totals {
  const sum: Totals = { passing: 0, failing: 0, unverified: 0, waived: 0, open: 0 };
  for (const totals of all) for (const key of Object.keys(sum) as (keyof Totals)[]) sum[key] += totals[key];
  return sum;
}

export function isOpen({ verdict, cause, by }: Decision): boolean {
  return verdict === "unmapped" || cause === "unbound" || (verdict === "deferred" && by !== "person");
}

/** Where one criterion stands. A pass is proven or unproven. */
export type Category = "proven" | "unproven" | Exclude<keyof Totals, "passing">;

export async function subjectTotals(project: Project, target: Target, state: SubjectState): Promise<Totals> {
  const totals = addTotals([]);
  for (const category of (await categoriseSubject(project, target, state)).values()) {
    totals[category === "proven" || category === "unproven" ? "passing" : category]++;
  }
  return totals;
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
  const found = isAnyUndecided ? await orRefusal(() => subjectBindings(project, target, now)) : undefined;
  const bound = new Set(found instanceof Refusal ? [] : found?.bindings.map(({ criterion }) => criterion));
  return new Map(now.criteria.map(({ id }) => [id, decided.has(id) || bound.has(id) ? "unverified" : "open"]));
}

export function categorise(decision: Decision): Category {
  if (isOpen(decision)) return "open";
  if (decision.verdict === "pass") return decision.proof?.grade === "proven" ? "proven" : "unproven";
  return decision.verdict === "deferred" ? "waived" : "failing";
}

/** "24 passing, 1 failing, 1143 open", and the other two where there are any. */
export function describeTotals({ passing, failing, unverified, waived, open }: Totals): string {
  const parts = [
    `${passing} passing`,
    `${failing} failing`,
    ...(unverified > 0 ? [`${unverified} to verify`] : []),
    ...(waived > 0 ? [`${waived} waived`] : []),
    `${open} open`,
  ];
  return parts.join(", ");
}
