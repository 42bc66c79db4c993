import { oneLine, shellQuote } from "../base/text.ts";
import { describeError } from "../execution/checks/failure.ts";
import { noticesNothing } from "../execution/proof/grade.ts";
import type { Decision, Proof } from "../generated/receipt.ts";
import { isOpen } from "../verify/deciding/criterion.ts";
import type { CheckedCriterion, Facts } from "../verify/facts/facts.ts";
import type { Doubt, Review, RuleFinding, Step } from "../verify/findings.ts";

/** A claim must hold, and a criterion that held on the base must still hold. */
export function criteriaHold({ criteria, code }: Facts): RuleFinding[] {
  return criteria.flatMap((criterion) => [
    ...judgeCriterion(criterion, code.isChanged),
    ...reviewAttestation(criterion),
  ]);
}

export function judgeCriterion(criterion: CheckedCriterion, hasCodeChange = true): RuleFinding[] {
  const { decision, claim, tests, failedOnBase, proofBesideSkip, isUnbuilt } = criterion;
  const { id, location, verdict, justification, proof } = decision;
  if (isOpen(decision)) {
    const { ambiguousTest: test } = criterion;
    const why = test
      ? `A new test names ${test.written}, but other specs have that id too. If it tests this criterion, bind it.`
      : "The work claims this criterion, which has no test. Write one, and bind it.";
    const run = `verdict bind ${shellQuote(id)} ${test ? shellQuote(test.target) : "<file:line>"}`;
    return claim ? fix(decision, "write_test", why, { at: location, run }) : [];
  }
  if (isAwaited(criterion)) return [];
  if (decision.cause === "unavailable") return review(decision, "service_unavailable", justification);
  const lacksFile = tests.some(({ status, failure }) => status === "failed" && failure?.missing);
  if (lacksFile && verdict !== "pass") return fix(decision, "fix_setup", justification);
  if (failedOnBase) return warn(decision, "already_failing", `It did not pass on the base either. ${justification}`);
  if (proofBesideSkip?.grade === "proven") return review(decision, "test_skipped", justification);
  if (proof && proof.grade !== "proven" && decision.by !== "person")
    return judgeWeakProof(criterion, proof, hasCodeChange);
  if (verdict === "fail") return fix(decision, "fix_code", justification);
  if (verdict === "error") {
    const { loadError } = criterion;
    if (loadError) return fix(decision, "fix_code", describeError(loadError), { at: loadError.failure.location });
    const isBound = tests.length > 0 || decision.bindings !== undefined;
    return fix(decision, isBound && !isUnbuilt ? "update_test" : "fix_setup", justification);
  }
  return judgeBinding(criterion);
}

/** A test that is written ahead of its code, and marked as an expected failure, leaves an unclaimed criterion open. */
export function isAwaited({ claim, tests, wasBound, failedOnBase }: CheckedCriterion): boolean {
  const unpassed = tests.filter(({ status }) => status !== "passed");
  const isExpected = unpassed.length > 0 && unpassed.every(({ status }) => status === "expected-failure");
  return isExpected && (claim ? claim.kind === "binding" && !wasBound : failedOnBase === true);
}

/** The test that says most about a criterion, or else its place in the spec. */
export function testLocation({ evidence, location }: Decision): string | undefined {
  const tests = evidence.filter(({ kind }) => kind === "test");
  return (tests.find(({ label }) => label !== "passed") ?? tests[0])?.location ?? location;
}

/** The work answers for how good a criterion's tests are only if it claims the criterion or edits one of them. */
function judgeWeakProof(criterion: CheckedCriterion, proof: Proof, hasCodeChange: boolean): RuleFinding[] {
  const { decision, claim, hasEditedTest, wasProven } = criterion;
  const { grade, summary } = proof;
  if (!claim && !hasEditedTest) return grade === "hollow" ? warn(decision, "hollow", summary) : judgeBinding(criterion);
  if (grade === "hollow") {
    return fix(decision, "strengthen_test", `${summary} Make it call the code and assert what the criterion says.`);
  }
  if (noticesNothing(proof) && wasProven)
    return review(decision, "test_changed", `Its test was proven on the base, and is weaker now. ${summary}`);
  // Binding tests to code that stays as it was is adoption, which claims no work.
  const claimsWork = claim !== undefined && (claim.kind !== "binding" || hasCodeChange);
  if (noticesNothing(proof) && claimsWork) return review(decision, "test_notices_nothing", summary);
  return [...judgeBinding(criterion), ...warn(decision, "unproven", summary)];
}

/**
 * A test must be updated when its criterion's words change. A command has no test to update or bind again, so there
 * the person who reviews the new words decides.
 */
function judgeBinding({ decision, suspectBinding, tests, isReworded, claim }: CheckedCriterion): RuleFinding[] {
  if (!suspectBinding || tests.length === 0 || !(isReworded || claim)) return [];
  return fix(decision, "update_test", suspectBinding, { run: undefined });
}

function reviewAttestation({ decision, newAttestation }: CheckedCriterion): RuleFinding[] {
  if (!newAttestation) return [];
  const { id: criterion, location: at = criterion, text: before, justification } = decision;
  const why = `A person's decision was recorded during this work. ${justification}`;
  return [{ review: { what: "approved_on_branch", criterion, at, before, after: newAttestation.digest, why } }];
}

function fix(decision: Decision, action: Step["do"], why: string, overrides: Partial<Step> = {}): RuleFinding[] {
  const { id: criterion, text, rerun: run } = decision;
  return [{ fix: { do: action, criterion, text: oneLine(text), at: testLocation(decision), why, run, ...overrides } }];
}

function review(decision: Decision, what: Review["what"], why: string): RuleFinding[] {
  const { id: criterion, text, bindings } = decision;
  // An approval covers `before` and `after`, so it lapses when the criterion or its tests change.
  const after = bindings?.map(({ target, digest = "" }) => `${target} ${digest}`.trim()).join(", ");
  return [{ review: { what, criterion, at: testLocation(decision) ?? criterion, why, before: oneLine(text), after } }];
}

function warn(decision: Decision, what: Doubt["what"], why: string): RuleFinding[] {
  return [{ warning: { what, criterion: decision.id, at: testLocation(decision), why } }];
}
