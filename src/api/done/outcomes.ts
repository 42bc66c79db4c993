import { groupBy, mapLimited } from "../../base/collections.ts";
import type { Decision, Proof } from "../../generated/receipt.ts";
import type { TestResult } from "../../toolchains/result.ts";
import { observeTests } from "../../verify/deciding/observe-tests.ts";
import { isOpen } from "../totals.ts";
import type { DecidedSubject, Inquiry } from "./decisions.ts";
import { boundBefore, boundNow, type Pair, testDigest } from "./pairs.ts";
import type { Subject } from "./subjects.ts";

/** One criterion after its checks. */
export interface Outcome {
  decided: DecidedSubject;
  decision: Decision;
  isClaimed: boolean;
  /** Whether the work is answerable for how good its tests are: it claims the criterion, or edits one of them. */
  isTouched: boolean;
  /** Whether `checkout.setup` or `checkout.build` failed, so that no test ran. */
  isUnbuilt: boolean;
  /** Absent for a criterion that the base did not have. */
  pair?: Pair;
  tests: TestResult[];
  /** For one that lacks only a skipped case: the grade of the tests that ran. */
  proofBesideSkip?: Proof;
}

export async function readOutcomes(
  { session, work, claims, fresh }: Inquiry,
  decided: DecidedSubject,
  pairs: readonly Pair[],
): Promise<Outcome[]> {
  const checkRunner = await session.checkRunnerFor(decided.subject.now?.prepared.pin ?? work.head);
  const ids = decided.decisions.filter((decision) => !isOpen(decision)).map(({ id }) => id);
  const observed = await observeTests(checkRunner, decided.found, ids, "bound");
  const { setup, build } = work.project.settings.checkout ?? {};
  return mapLimited(decided.decisions, 1, async (decision) => {
    const { id, text } = decision;
    const pair = pairs.find(({ after }) => after?.criterion.id === id);
    const tests = observed.tests.get(id) ?? [];
    const isClaimed = claims.has(id);
    const isTouched = isClaimed || (pair !== undefined && hasEditedTest(pair));
    const isUnbuilt = decision.rerun !== undefined && [setup, build].includes(decision.rerun);
    const outcome = { decided, decision, pair, tests, isClaimed, isTouched, isUnbuilt };

    const lacksOnlySkip = isPartlySkipped(tests) && observed.gaps.get(id)?.length === 0;
    if (decision.verdict !== "error" || !lacksOnlySkip) return outcome;
    const prover = await checkRunner.prover({ base: work.base, fresh });
    const proofs = await prover.prove([{ id, text, tests }]);
    return { ...outcome, proofBesideSkip: proofs.get(id) };
  });
}

function isPartlySkipped(tests: readonly TestResult[]): boolean {
  const statuses = new Set(tests.map(({ status }) => status));
  return statuses.size === 2 && statuses.has("passed") && statuses.has("skipped");
}

function hasEditedTest(pair: Pair): boolean {
  const earlier = new Set(boundBefore(pair).map(testDigest));
  return pair.after !== undefined && boundNow(pair.after).some((binding) => !earlier.has(testDigest(binding)));
}

/** The test that tells most of a criterion, or else its place in the spec. */
export function testLocation({ evidence, location }: Decision): string | undefined {
  const tests = evidence.filter(({ kind }) => kind === "test");
  return (tests.find(({ label }) => label !== "passed") ?? tests[0])?.location ?? location;
}

/** The outcomes that the base had too, each with its pair, by the base's subject. */
export function groupByBaseSubject(outcomes: readonly Outcome[]): Map<Subject, (Outcome & { pair: Pair })[]> {
  const paired = outcomes.filter((outcome): outcome is Outcome & { pair: Pair } => outcome.pair !== undefined);
  return groupBy(paired, ({ pair }) => pair.subject);
}
