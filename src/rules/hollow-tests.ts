import type { Facts } from "../verify/facts/facts.ts";
import type { RuleFinding } from "../verify/findings.ts";

/** A new or edited test must be able to fail, bound or not. */
export function hollowTests({ newTests }: Facts): RuleFinding[] {
  return newTests
    .filter(({ proof }) => proof.grade === "hollow")
    .map(({ id, at, proof, rerun }) => {
      const why = `${proof.summary} Make it call the code and assert on the result.`;
      return { fix: { do: "strengthen_test", text: id, at, why, run: rerun } };
    });
}
