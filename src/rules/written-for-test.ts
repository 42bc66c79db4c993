import type { Facts } from "../verify/facts/facts.ts";
import type { RuleFinding } from "../verify/findings.ts";

/** A table or a chain of branches that knows much besides the tests' examples is the work itself. */
const SHARE_FROM_TESTS = 2 / 3;

/** The product may not ask whether it is under test, or answer a test's own inputs with its expected values. */
export function writtenForTest({ code: { testChecks, specialCases } }: Facts): RuleFinding[] {
  const checks = testChecks.map(({ at, code }) => review(at, code, "The code asks whether a test is running."));
  const cases = specialCases
    .filter(({ fromTests, answers }) => fromTests / answers > SHARE_FROM_TESTS)
    .map(({ at, code, test, constantOf }) =>
      review(
        at,
        code,
        constantOf
          ? `${constantOf}() ignores its arguments, and returns the value that ${test} expects.`
          : `The code looks for the very input of ${test}, and answers with the value that it expects.`,
      ),
    );
  return [...checks, ...cases];
}

function review(at: string, after: string, why: string): RuleFinding {
  return { review: { what: "written_for_test", at, after, why } };
}
