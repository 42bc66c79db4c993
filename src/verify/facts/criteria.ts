import { flatMapInTurn, groupBy } from "../../base/collections.ts";
import { listSome } from "../../base/text.ts";
import { noticesNothing } from "../../execution/proof/grade.ts";
import type { ProofOptions } from "../../execution/proof/proof-runs.ts";
import { Prover } from "../../execution/proof/prover.ts";
import type { Decision } from "../../generated/receipt.ts";
import { committedReceipts } from "../../ledger/committed.ts";
import { attestationItem } from "../../ledger/signing/approvals.ts";
import { type Binding, declaredId } from "../../specs/bindings/binding.ts";
import type { TestResult } from "../../toolchains/result.ts";
import { splitAccepted } from "../approvals.ts";
import { formerHistories } from "../bindings.ts";
import type { Change } from "../change/change.ts";
import { boundBefore, type CriterionPair, hasEditedTest, isReworded } from "../change/criteria.ts";
import { decideByChecks } from "../deciding/checks-only.ts";
import { isOpen } from "../deciding/criterion.ts";
import type { DecidedSubject, FactContext } from "./context.ts";
import type { CheckedCriterion, Facts } from "./facts.ts";

type Paired = { criterion: CheckedCriterion; pair: CriterionPair };

export async function describeCriteria(context: FactContext): Promise<CheckedCriterion[]> {
  const { session, change, claims, fresh } = context;
  const executor = await session.executorFor(change.head);
  const pairs = indexPairs(change);
  const errors = context.runs.flatMap((run) => run.errors);
  const criteria: CheckedCriterion[] = [];
  for (const { subject, decisions, tests: testsById, gaps } of context.decided) {
    const { bindings = [], findings = [], ambiguous = [] } = subject.now?.found ?? {};
    const bindingsById = groupBy(bindings, ({ criterion }) => criterion);
    for (const decision of decisions) {
      const { id, verdict } = decision;
      const pair = pairs.get(id);
      const tests = testsById.get(id) ?? [];
      const testFiles = bindingsById.get(id)?.flatMap(({ test }) => test?.file ?? []) ?? [];
      const criterion: CheckedCriterion = {
        decision,
        tests,
        claim: claims.byCriterion.get(id),
        testFiles,
        wasBound: pair !== undefined && boundBefore(pair).length > 0,
        hasEditedTest: pair !== undefined && hasEditedTest(pair),
        isReworded: pair?.after !== undefined && (isReworded(pair) || pair.before.text !== pair.after.criterion.text),
        isUnbuilt: executor.hasFailedSetup,
        loadError: errors.find(({ files }) => files?.some((file) => testFiles.includes(file))),
        ambiguousTest: ambiguous.find((each) => each.criterion === id && isNewTest(change, each)),
        suspectBinding: findings.find((each) => each.kind === "suspect-binding" && each.criterion === id)?.summary,
      };
      if (context.prove && verdict === "error" && isPartlySkipped(tests) && gaps.get(id)?.length === 0) {
        const prover = await Prover.open(executor, { base: change.base, fresh });
        criterion.proofBesideSkip = (await prover.prove([{ id, tests }])).get(id);
      }
      criteria.push(criterion);
    }
  }
  return criteria;
}

/** Finds the unclaimed criteria that do not pass, and did not on the base either. Only those run there. */
export async function markBaseFailures(context: FactContext, criteria: CheckedCriterion[]): Promise<void> {
  const { change } = context;
  const pairs = indexPairs(change);
  const paired: Paired[] = [];
  for (const criterion of criteria.filter(
    ({ decision, claim }) => !claim && (isUnmet(decision) || isUndecided(decision)),
  )) {
    const pair = pairs.get(criterion.decision.id);
    if (pair && change.base !== change.head) paired.push({ criterion, pair });
    else criterion.failedOnBase = true;
  }
  for (const { criterion, onBase } of await decideOnBase(context, paired)) {
    if (isUndecided(criterion.decision) && onBase?.verdict === "pass") {
      criterion.decision = { ...criterion.decision, verdict: "fail", cause: undefined };
    }
    criterion.failedOnBase = onBase !== undefined && excuses(onBase, criterion.decision);
  }
}

/** Grades the base's tests of each criterion whose edited tests notice nothing. */
export async function markWeakenedTests(context: FactContext, criteria: CheckedCriterion[]): Promise<void> {
  const pairs = indexPairs(context.change);
  const weak = criteria.flatMap((criterion) => {
    const { id, proof } = criterion.decision;
    const pair = pairs.get(id);
    const isWeak = proof?.grade === "unproven" && noticesNothing(proof);
    return pair && isWeak && criterion.wasBound && criterion.hasEditedTest ? { criterion, pair } : [];
  });
  for (const { criterion, onBase } of await decideOnBase(context, weak, { fresh: context.fresh }))
    criterion.wasProven = onBase?.proof?.grade === "proven";
}

/** Decides the base's version of each criterion on the base's source. Nothing is claimed there. */
function decideOnBase(
  { session, change: { base } }: FactContext,
  paired: readonly Paired[],
  prove?: ProofOptions,
): Promise<{ criterion: CheckedCriterion; onBase: Decision | undefined }[]> {
  const options = { claimed: { has: () => false, base }, prove };
  return flatMapInTurn(
    groupBy(paired, ({ pair }) => pair.subject),
    async ([{ target, before }, own]) => {
      const executor = await session.isolatedExecutorFor(base);
      const asked = own.map(({ pair }) => pair.before);
      const { decisions } = await decideByChecks(session, executor, target, before, asked, options);
      return own.map(({ criterion }, index) => ({ criterion, onBase: decisions[index] }));
    },
  );
}

/** The unclaimed criteria whose commands had no sandbox, or cannot pass in it. One entry stands for them all. */
export function listUnrunCommands(criteria: readonly CheckedCriterion[]): { at?: string; why: string }[] {
  const [first, ...others] = criteria.map(({ decision }) => decision).filter(({ cause }) => cause === "not-asked");
  if (!first) return [];
  const ids = listSome([first, ...others].map(({ id }) => id));
  return [{ at: first.location, why: `${ids}: ${first.justification}` }];
}

/** Anyone who can run `attest --yes` can approve, an agent included. So a decision counts only once the base holds it. */
export async function markNewAttestations(
  { change, decided }: FactContext,
  criteria: CheckedCriterion[],
): Promise<void> {
  const { project, base, since } = change;
  for (const criterion of criteria.filter(({ decision }) => decision.by === "person" && decision.verdict !== "fail")) {
    const { id, from } = criterion.decision;
    const own = decided.find(({ decisions }) => decisions.includes(criterion.decision));
    if (!own) continue;
    const { target, now } = own.subject;
    const receipt = [
      project.ledger.history(target.name, target.subject),
      ...formerHistories(project, target, now?.found.criteria ?? []),
    ]
      .flatMap((history) => (from ? history.withId(from) : history.attestationsOf(id)))
      .at(-1);
    if (receipt) {
      const held = await committedReceipts(base, receipt.gate, receipt.subject);
      if (held.some(({ digest }) => digest === receipt.digest)) continue;
      const { accepted } = await splitAccepted(project, base, [attestationItem(receipt)], { signedOnly: true, since });
      if (accepted.length > 0) continue;
    }
    criterion.newAttestation = { digest: receipt?.digest };
  }
}

export function listUntestedCriteria(change: Change, decided: readonly DecidedSubject[]): Facts["untestedCriteria"] {
  const pairs = indexPairs(change);
  const settled = new Set(
    decided.flatMap(({ decisions }) => decisions.flatMap((each) => (isOpen(each) ? [] : each.id))),
  );
  return change.subjects
    .flatMap(({ now }) => now?.found.criteria ?? [])
    .filter(({ id }) => !pairs.has(id) && !settled.has(id))
    .map(({ id, location }) => ({ id, at: location }));
}

/** By the id that each criterion has now. */
function indexPairs({ criteria }: Change): Map<string | undefined, CriterionPair> {
  return new Map(criteria.toReversed().map((pair) => [pair.after?.criterion.id, pair]));
}

function isPartlySkipped(tests: readonly TestResult[]): boolean {
  const statuses = new Set(tests.map(({ status }) => status));
  return statuses.size === 2 && statuses.has("passed") && statuses.has("skipped");
}

function isNewTest({ tests }: Change, { target }: Binding): boolean {
  return tests.some(({ before, after }) => !before && after && declaredId(after) === target);
}

/** Its command failed in the sandbox, which may be the only cause. */
function isUndecided({ verdict, confined }: Decision): boolean {
  return verdict === "unmapped" && confined === true;
}

function isUnmet(decision: Decision): boolean {
  if (isOpen(decision) || decision.proof?.grade === "hollow") return false;
  return decision.verdict === "fail" || decision.verdict === "error";
}

/** A base that cannot be run excuses nothing, unless the work fares just the same. */
function excuses(before: Decision, now: Decision): boolean {
  return before.verdict === "fail" || isOpen(before) || (before.verdict === "error" && now.verdict === "error");
}
