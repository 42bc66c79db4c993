import { listSome } from "../base/text.ts";
import type { Facts } from "../verify/facts/facts.ts";
import type { Doubt, RuleFinding } from "../verify/findings.ts";

/** Warns of new criteria that no test decides, and of what could not be looked at. */
export function untested({ code, criteria, untestedCriteria, unseen }: Facts): RuleFinding[] {
  const warnings: Doubt[] = [];
  const unclaimed = untestedCriteria.filter(
    ({ id }) => !criteria.some(({ decision, claim }) => claim && decision.id === id),
  );
  if (code.isChanged && unclaimed[0]) {
    const why = `The work changes code, and adds criteria that no test decides: ${listSome(unclaimed.map(({ id }) => id))}.`;
    warnings.push({ what: "untested_criterion", at: unclaimed[0].at, why });
  }
  for (const { at, why } of unseen) warnings.push({ what: "unseen", at, why });
  return warnings.map((warning) => ({ warning }));
}
