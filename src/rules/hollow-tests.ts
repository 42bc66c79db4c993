import type { Facts } from "../verify/facts/facts.ts";
import type { RuleFinding } from "../verify/findings.ts";

/** A new or edited test must be able to fail, bound or not. One that may be a sound guard draws only a warning. */
export function hollowTests({ newTests }: Facts): RuleFinding[] {
  return newTests
    .filter(({ proof }) => proof.grade === "hollow")
    .map(({ id, at, proof: { reason, summary }, rerun }) => {
      if (reason === "unnoticed") return { warning: { what: "hollow", at, why: summary } };
      const why = `${summary} Make it call the code and assert on the result.`;
      return { fix: { do: "strengthen_test", text: id, at, why, run: rerun } };
    });
}
