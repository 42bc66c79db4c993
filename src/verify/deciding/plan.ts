import { groupBy, mapInTurn } from "../../base/collections.ts";
import type { Decider } from "../../generated/receipt.ts";
import { decidingBindings } from "../../specs/bindings/binding.ts";
import type { FoundBindings } from "../../specs/bindings/find.ts";
import type { Criterion, Rules, Ruling } from "./criterion.ts";
import { attested, carried, type Past } from "./earlier.ts";

// Who decides a criterion. A run and `--dry-run` both ask here, so they cannot disagree.

export interface Planning extends Past {
  hasJudge: boolean;
  /** Carry nothing. */
  fresh: boolean;
}

export interface PlannedCriterion {
  id: string;
  commits: string[];
  by: Decider;
  /** The ids of its bound tests, as far as their source shows. */
  tests: string[];
}

const UNMAPPED: Ruling = { verdict: "unmapped", by: "none", justification: "no commits reference this AC" };

function isUnclaimed({ mapBy }: Rules, { claims = [] }: Criterion): boolean {
  return mapBy !== undefined && !(mapBy.includes("commits") && claims.length > 0);
}

/** An attestation maps a criterion too, or it would stand in for a failing test that no commit has claimed. */
export function mayBeChecked({ rules, history, formerHistories }: Past, criterion: Criterion): boolean {
  if (criterion.problem !== undefined) return false;
  if (!isUnclaimed(rules, criterion) || rules.mapBy?.includes("tests")) return true;
  return attested(history, criterion, formerHistories) !== undefined;
}

/** What decides a criterion that no check does: a ruling that is already known, the judge, or nothing. */
export async function decideWithoutCheck(planning: Planning, criterion: Criterion): Promise<Ruling | "judge" | "none"> {
  const { history, formerHistories, rules, fresh, hasJudge } = planning;
  if (criterion.problem !== undefined) {
    return { verdict: "error", by: "none", cause: "undecidable", justification: criterion.problem };
  }
  const byPerson = attested(history, criterion, formerHistories);
  if (byPerson) return byPerson;
  if (isUnclaimed(rules, criterion)) return UNMAPPED;
  if (criterion.judge === false) return "none";
  const earlierPass = rules.carry && !fresh ? await carried(planning, criterion) : undefined;
  return earlierPass ?? (hasJudge ? "judge" : "none");
}

/** Who would decide each criterion, found without running anything. */
export async function planDecisions(
  planning: Planning,
  found: FoundBindings<Criterion>,
  reportsTests: boolean,
): Promise<PlannedCriterion[]> {
  const bindings = groupBy(found.bindings, ({ criterion }) => criterion);
  return mapInTurn(found.criteria, async (criterion) => {
    const own = decidingBindings(bindings.get(criterion.id) ?? []).filter(({ test }) => reportsTests || !test);
    const planned = {
      id: criterion.id,
      commits: (criterion.claims ?? []).map(({ sha }) => sha),
      tests: [...new Set(own.flatMap(({ test, target }) => (test ? target : [])))],
    };
    const hasCheck = own.length > 0 || criterion.literal?.settles;
    if (hasCheck && mayBeChecked(planning, criterion)) return { ...planned, by: "check" };
    const next = await decideWithoutCheck(planning, criterion);
    return { ...planned, by: typeof next === "string" ? next : next.by };
  });
}

/** Before retries. Under `when: always` the judge also reviews what checks pass. */
export function countJudgeCalls({ hasJudge, settings }: Planning, planned: readonly PlannedCriterion[]): number {
  const reviewsChecks = hasJudge && settings.judge?.when === "always";
  return planned.filter(({ by }) => by === "judge" || (by === "check" && reviewsChecks)).length;
}
