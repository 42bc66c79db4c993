import { describeError, describeTest } from "../execution/checks/failure.ts";
import type { Facts } from "../verify/facts/facts.ts";
import type { RuleFinding } from "../verify/findings.ts";

/**
 * A test that needs an ignored file fails in the checkout on the base too, which would excuse anything that the work
 * did to its code. The setup is what must be fixed, so there is one finding for each set of files that is missing.
 */
export function missingFiles({ criteria, unpassedTests, suiteErrors }: Facts): RuleFinding[] {
  const ofCriteria = new Set(
    criteria.filter(({ decision }) => decision.verdict !== "pass").flatMap(({ tests }) => tests.map(({ id }) => id)),
  );
  const failures = [
    ...unpassedTests
      .filter(({ test }) => test.status === "failed" && !ofCriteria.has(test.id))
      .map(({ test, rerun }) => ({ failure: test.failure, why: describeTest(test), run: rerun })),
    ...suiteErrors.map(({ error, command }) => ({ failure: error.failure, why: describeError(error), run: command })),
  ];
  const findings = new Map<string, RuleFinding>();
  for (const { failure, why, run } of failures) {
    const text = failure?.missing?.join(", ");
    if (text && !findings.has(text))
      findings.set(text, { fix: { do: "fix_setup", text, at: failure?.location, why, run } });
  }
  return [...findings.values()];
}
