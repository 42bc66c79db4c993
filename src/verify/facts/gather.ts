import type { JudgeSettings } from "../../generated/settings.ts";
import { findBaseTests } from "./base-tests.ts";
import { readCodeFacts } from "./code.ts";
import type { FactContext } from "./context.ts";
import {
  describeCriteria,
  listUnrunCommands,
  listUntestedCriteria,
  markBaseFailures,
  markNewAttestations,
  markWeakenedTests,
} from "./criteria.ts";
import { type Facts, NO_FACTS } from "./facts.ts";
import { findBorrowedPackages, findFailures } from "./failures.ts";
import { readGoals } from "./goals.ts";
import { gradeNewTests } from "./new-tests.ts";
import { listUnread } from "./unread.ts";

/** The facts about how a change passes its criteria. A run of one subject needs no more than these. */
export async function gatherGoalFacts(context: FactContext, concerns?: (testFile: string) => boolean): Promise<Facts> {
  const { change } = context;
  const criteria = await describeCriteria(context);
  await markWeakenedTests(context, criteria);
  const code = await readCodeFacts(context, criteria);
  return {
    ...NO_FACTS,
    goals: readGoals(change.criteria),
    harness: change.harness,
    criteria,
    code,
    baseTests: await findBaseTests(context, concerns),
  };
}

/** The facts about the whole change. What runs on the work's source comes first, so the checkout changes sides once. */
export async function gatherFacts(context: FactContext, judge?: JudgeSettings): Promise<Facts> {
  const { change, claims, decided } = context;
  const newTests = context.mustFail ? [] : await gradeNewTests(context);
  const facts = await gatherGoalFacts(context);
  const claimReviews =
    judge && !context.mustFail
      ? await (await import("./claim-review.ts")).reviewClaims(context, facts.criteria, judge)
      : [];
  const { unseen, ...failures } = await findFailures(context);
  await markBaseFailures(context, facts.criteria);
  await markNewAttestations(context, facts.criteria);
  return {
    ...facts,
    ...failures,
    newTests,
    claimReviews,
    unknownClaims: claims.unknown,
    untestedCriteria: listUntestedCriteria(change, decided),
    borrowedPackages: await findBorrowedPackages(change),
    unseen: [...unseen, ...listUnread(change), ...listUnrunCommands(facts.criteria)],
  };
}
