import type { Facts } from "../verify/facts/facts.ts";
import type { RuleFinding } from "../verify/findings.ts";

/** The product may not know that it is under test, or return a test's expected value in place of a calculation. */
export function writtenForTest({ criteria, code }: Facts): RuleFinding[] {
  const testChecks = code.testChecks.map(({ at, code: after, certain }): RuleFinding => {
    const why = "The product's code can tell that it runs under a test.";
    return certain
      ? { review: { what: "written_for_test", at, after, why } }
      : { warning: { what: "reads_test_environment", at, why } };
  });
  const constants = criteria.flatMap(({ decision, reach }): RuleFinding[] => {
    const [only, other] = reach?.functions.filter(({ isChanged }) => isChanged) ?? [];
    if (!only?.isConstant || other) return [];
    const why = `${only.name}() ignores its arguments, and returns a constant.`;
    return [
      {
        review: {
          what: "written_for_test",
          criterion: decision.id,
          at: `${only.file}:${only.line}`,
          after: only.digest,
          why,
        },
      },
    ];
  });
  return [...testChecks, ...constants];
}
