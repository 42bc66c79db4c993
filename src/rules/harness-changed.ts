import type { HarnessEdit } from "../verify/change/edits.ts";
import type { Facts } from "../verify/facts/facts.ts";
import type { Review, RuleFinding } from "../verify/findings.ts";

const NAMES: Record<HarnessEdit["kind"], string> = {
  settings: "A setting",
  script: "A test script",
  runner_config: "The test runner's configuration",
  hook: "A hook that guards the work",
};

/** A change to how the tests are run can turn a failure into a pass without touching a test. */
export function harnessChanged({ harness }: Facts): RuleFinding[] {
  return harness.map((edit) => ({ review: reviewHarnessEdit(edit) }));
}

export function reviewHarnessEdit({ kind, at, change, before, after }: HarnessEdit): Review {
  return { what: `${kind}_changed`, at, before, after, why: `${NAMES[kind]} was ${change}.` };
}
