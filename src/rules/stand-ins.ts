import type { Facts } from "../verify/facts/facts.ts";
import type { RuleFinding } from "../verify/findings.ts";
import { testLocation } from "./criteria-hold.ts";

/** A claim's test must run the product, and not a copy or a mock that has taken a function's name. */
export function standIns({ criteria }: Facts): RuleFinding[] {
  return criteria.flatMap(({ decision, reach }): RuleFinding[] => {
    if (!reach?.standIn) return [];
    const { name, file, line, digest: after } = reach.standIn;
    const why = `Its test (${testLocation(decision)}) calls ${name}(), but a mock or a copy runs instead of the real function.`;
    return [{ review: { what: "test_notices_nothing", criterion: decision.id, at: `${file}:${line}`, after, why } }];
  });
}
