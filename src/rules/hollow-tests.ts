import { noticesNothing } from "../execution/proof/grade.ts";
import type { Facts } from "../verify/facts/facts.ts";
import type { RuleFinding } from "../verify/findings.ts";

/** A new or edited test must be able to fail, bound or not. One that is only weak, such as a smoke test, draws a warning. */
export function hollowTests({ newTests }: Facts): RuleFinding[] {
  return newTests.flatMap(({ id, at, proof, rerun, isUnread }): RuleFinding[] => {
    if (isUnread && proof.grade !== "proven") {
      const why = `The new test ${id} may be hollow. It is not proven, and verdict cannot find its code. Declare it in the runner's usual way.`;
      return [{ warning: { what: "unproven", at, why } }];
    }
    if (proof.grade !== "hollow")
      return noticesNothing(proof) ? [{ warning: { what: "unproven", at, why: proof.summary } }] : [];
    const why = `${proof.summary} Make it call the code and assert on the result.`;
    return [{ fix: { do: "strengthen_test", text: id, at, why, run: rerun } }];
  });
}
