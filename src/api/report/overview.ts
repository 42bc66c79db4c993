import type { Selection } from "../../gates/select.ts";
import type { Decision, Receipt, Verdict } from "../../generated/receipt.ts";
import type { Project } from "../../repo/project.ts";
import { countVerdicts } from "../../verify/deciding/criterion.ts";
import type { Freshness, SubjectState } from "../../verify/subject-state.ts";
import type { Target } from "../../verify/targets.ts";
import { claimsOfSubject, type ListedClaim, subjectName } from "../claims.ts";
import { ChangeNamer, knownTargets, safeSubjectState } from "../status.ts";
import { type Category, categorise, categoriseSubject } from "../totals.ts";

/** Worst first. `incomplete` is a pass of the gate that leaves a criterion without one. */
export const STATES = ["damaged", "fail", "blocked", "stale", "never", "incomplete", "pass"] as const;
export type State = (typeof STATES)[number];

export interface ReportedCriterion {
  id: string;
  text: string;
  location?: string;
  /** Its verdict while that holds; otherwise the reason that it has none. */
  state: Verdict | "damaged" | "stale" | "never";
  category: Category;
  /** Present only while the verdict holds. */
  decision?: Decision;
}

export interface ReportedSubject {
  gate: string;
  subject: string;
  /** Its feature or change, as people call it. */
  name: string;
  /** Those of its criteria that are ticked or claimed. */
  claims: ListedClaim[];
  state: State;
  freshness: Freshness;
  /** What is damaged, what made it stale, or why it cannot be read. */
  reasons: string[];
  criteria: ReportedCriterion[];
  /** Its verdict, which may be stale. */
  receipt?: Receipt;
}

/** Where every subject stands. All formats are drawn from this, so they agree on what is a pass. */
export async function overviewOf(project: Project, selection: Selection): Promise<ReportedSubject[]> {
  const changes = new ChangeNamer();
  const subjects: ReportedSubject[] = [];
  for (const target of await knownTargets(project, selection)) {
    const state = await safeSubjectState(project, target);
    const categories = await categoriseSubject(project, target, state);
    subjects.push({
      ...describe(target, state, categories, damageIn(project, state), await changes.of(state)),
      name: subjectName(target),
      claims: await claimsOfSubject(project, target, state),
    });
  }
  return subjects.sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));
}

function describe(
  { name, subject }: Target,
  { freshness, receipt, now }: SubjectState,
  categories: ReadonlyMap<string, Category>,
  damage: string[],
  changed: string[],
): Omit<ReportedSubject, "name" | "claims"> {
  const common = { gate: name, subject, freshness, reasons: [...damage, ...changed], receipt };
  if (receipt && freshness === "current" && damage.length === 0) {
    const criteria = receipt.criteria.map((decision) => {
      const { id, text, location, verdict } = decision;
      return { id, text, location, state: verdict, category: categorise(decision), decision };
    });
    return { ...common, state: stateOf(receipt), criteria };
  }
  const state = damage.length > 0 ? "damaged" : receipt ? "stale" : "never";
  const criteria: readonly Pick<Decision, "id" | "text" | "location">[] = now?.criteria ?? receipt?.criteria ?? [];
  const undecided = criteria.map(({ id, text, location }): ReportedCriterion => {
    return { id, text, location, state, category: categories.get(id) === "open" ? "open" : "unverified" };
  });
  return { ...common, state, criteria: undecided };
}

export function stateOf({ outcome, criteria }: Receipt): State {
  if (outcome !== "pass") return outcome;
  const { fail, error, unmapped } = countVerdicts(criteria);
  return fail + error + unmapped > 0 ? "incomplete" : "pass";
}

function damageIn({ ledger }: Project, { damaged, receipt }: SubjectState): string[] {
  const lost = (receipt?.evidence ?? []).filter((file) => !ledger.evidence(file));
  return [
    ...damaged.map(({ path, message }) => `${path} ${message}`),
    ...lost.map((file) => `${file} is missing or damaged`),
  ];
}
