import { isManifest } from "../../execution/checkout/dependencies.ts";
import type { Decision } from "../../generated/receipt.ts";
import type { Session } from "../../verify/session.ts";
import { isOpen } from "../totals.ts";
import type { Doubt, Review } from "./answer.ts";
import { decideByChecks } from "./decisions.ts";
import { groupByBaseSubject, type Outcome } from "./outcomes.ts";
import type { Work } from "./work.ts";

/** The unclaimed criteria that do not pass, and did not on the base either. Only those that do not pass run there. */
export async function findOldFailures(
  session: Session,
  work: Work,
  outcomes: readonly Outcome[],
): Promise<Set<Outcome>> {
  const unmet = outcomes.filter(({ decision, isClaimed }) => !isClaimed && isUnmet(decision));
  if (work.base === work.head) return new Set(unmet);

  const old = new Set(unmet.filter(({ pair }) => !pair));
  for (const [subject, own] of groupByBaseSubject(unmet)) {
    const checkRunner = await session.isolatedRunnerFor(work.base);
    const criteria = own.map(({ pair }) => pair.before);
    const decisions = await decideByChecks(session, checkRunner, subject.target, subject.before, criteria);
    for (const [index, outcome] of own.entries()) {
      const before = decisions[index];
      if (before && isExcuse(before, outcome.decision)) old.add(outcome);
    }
  }
  return old;
}

/** Where the base borrows the working tree's packages, its failure may come from an upgrade that the work made. */
export async function reviewExcuses({ project, head, changes }: Work, doubts: readonly Doubt[]): Promise<Review[]> {
  const { in_place, setup, copy = [] } = project.settings.checkout ?? {};
  const borrowsPackages = (in_place && !setup) || copy.some((each) => /node_modules|venv/.test(each));
  const manifest = changes.find(({ path }) => isManifest(path));
  const excuse = doubts.find(({ what }) => what === "already_failing");
  if (!borrowsPackages || !manifest || !excuse) return [];
  const why = `The packages changed and a test fails. The base has no packages of its own, so this may be new. ${excuse.why}`;
  return [{ what: "packages_changed", at: manifest.path, after: `source ${await head.sourceDigest()}`, why }];
}

function isUnmet(decision: Decision): boolean {
  if (isOpen(decision) || decision.proof?.grade === "hollow") return false;
  return decision.verdict === "fail" || decision.verdict === "error";
}

/** A base that cannot be run excuses nothing, unless the work fares just the same. */
function isExcuse(before: Decision, now: Decision): boolean {
  return before.verdict === "fail" || isOpen(before) || (before.verdict === "error" && now.verdict === "error");
}
