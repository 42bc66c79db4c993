import type { Facts } from "../verify/facts/facts.ts";
import type { RuleFinding } from "../verify/findings.ts";

/** A claim must name a criterion. */
export function unknownClaims(facts: Facts): RuleFinding[] {
  return facts.unknownClaims.map(({ id, by, cause = "There is no such criterion.", mayBeForeign }) => {
    if (mayBeForeign)
      return { warning: { what: "unseen", why: `${id} is claimed by ${by}, and no spec has that number.` } };
    const why = `It is claimed by ${by}. ${cause} Correct the Verifies: line.`;
    return { fix: { do: "fix_claim", text: id, why, run: "verdict criteria" } };
  });
}
