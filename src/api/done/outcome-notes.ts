import { oneLine, shellQuote } from "../../base/text.ts";
import type { Proof } from "../../generated/receipt.ts";
import { isOpen } from "../totals.ts";
import type { Doubt, Notes, Review, Step } from "./answer.ts";
import { type Outcome, testLocation } from "./outcomes.ts";

// A claim must hold, and what held on the base must still hold.

/** Proofs that a person should look at, though the test may be sound. */
const NEEDS_PERSON: readonly Proof["reason"][] = ["unnoticed", "no-assertion", "reads-source"];

/** What one criterion adds to the answer. */
export function noteOutcome(outcome: Outcome, wasFailing: boolean): Notes {
  const { decision, isClaimed, proofBesideSkip } = outcome;
  const { verdict, justification, proof } = decision;
  if (isOpen(decision)) return isClaimed ? askForTest(outcome) : {};
  if (decision.cause === "unavailable") return review(outcome, "service_unavailable", justification);
  if (wasFailing) return doubt(outcome, "already_failing", `It did not pass on the base either. ${justification}`);
  if (proofBesideSkip?.grade === "proven") return review(outcome, "test_skipped", justification);
  if (proof && proof.grade !== "proven" && decision.by !== "person") return noteWeakProof(outcome, proof);
  if (verdict === "fail") return step(outcome, "fix_code", justification);
  if (verdict === "error") {
    const isBound = outcome.tests.length > 0 || decision.bindings !== undefined;
    return step(outcome, isBound && !outcome.isUnbuilt ? "update_test" : "fix_setup", justification);
  }
  return noteSuspectBinding(outcome);
}

function noteWeakProof(outcome: Outcome, { grade, reason, summary }: Proof): Notes {
  if (!outcome.isTouched) return grade === "hollow" ? doubt(outcome, "hollow", summary) : noteSuspectBinding(outcome);
  if (grade === "hollow" && reason !== "unnoticed") {
    return step(outcome, "strengthen_test", `${summary} Make it call the code and assert what the criterion says.`);
  }
  if (NEEDS_PERSON.includes(reason)) return review(outcome, "test_notices_nothing", summary);
  return { ...noteSuspectBinding(outcome), ...doubt(outcome, "unproven", summary) };
}

/**
 * `verify` only warns when a criterion's words change and the test that names it does not. A command has no test to
 * update or bind again, so there the person who reviews the new words decides.
 */
function noteSuspectBinding(outcome: Outcome): Notes {
  const { decision, decided, pair, tests, isClaimed } = outcome;
  const finding = decided.found.findings.find(
    ({ kind, criterion }) => kind === "suspect-binding" && criterion === decision.id,
  );
  const isReworded = pair?.after !== undefined && pair.before.text !== pair.after.criterion.text;
  if (!finding || tests.length === 0 || !(isReworded || isClaimed)) return {};
  return step(outcome, "update_test", finding.summary, { run: undefined });
}

function askForTest(outcome: Outcome): Notes {
  const { id, location } = outcome.decision;
  return step(outcome, "write_test", "It is claimed, and no test decides it. Write a test, and bind it.", {
    at: location,
    run: `verdict bind ${shellQuote(id)} <file:line>`,
  });
}

function step({ decision }: Outcome, action: Step["do"], why: string, overrides: Partial<Step> = {}): Notes {
  const { id: criterion, text, rerun: run } = decision;
  return { next: [{ do: action, criterion, text: oneLine(text), at: testLocation(decision), why, run, ...overrides }] };
}

function review({ decision }: Outcome, what: Review["what"], why: string): Notes {
  const { id: criterion, text, bindings } = decision;
  // An approval covers `before` and `after`, so it lapses when the criterion or its tests change.
  const after = bindings?.map(({ target, digest = "" }) => `${target} ${digest}`.trim()).join(", ");
  return { review: [{ what, criterion, at: testLocation(decision) ?? criterion, why, before: oneLine(text), after }] };
}

function doubt({ decision }: Outcome, what: Doubt["what"], why: string): Notes {
  return { doubts: [{ what, criterion: decision.id, at: testLocation(decision), why }] };
}
