import { unique } from "../base/collections.ts";
import { digestOf } from "../base/digest.ts";
import { oneLine } from "../base/text.ts";
import type { Decision, Receipt } from "../generated/receipt.ts";
import { findStartOfOwnWork } from "../repo/base.ts";
import { compare } from "../repo/comparison.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";
import { wordsDigest } from "../specs/bindings/binding.ts";
import { isOfSameWork } from "../specs/bindings/names.ts";
import { type Change, readChange } from "./change/change.ts";
import { boundBefore } from "./change/criteria.ts";
import { editsBetween, type HarnessEdit } from "./change/edits.ts";
import { compareSubject, isSpecEdited, readSubjects } from "./change/subjects.ts";
import { findBaseTests } from "./facts/base-tests.ts";
import type { FactContext } from "./facts/context.ts";
import { type Claim, type Facts, type Goal, NO_FACTS } from "./facts/facts.ts";
import { gatherGoalFacts } from "./facts/gather.ts";
import { describeWords } from "./facts/goals.ts";
import { applyRules, type Review } from "./findings.ts";
import type { Prepared } from "./gate.ts";
import { listSinceLastPass } from "./subject-base.ts";
import { listHarnessEdits } from "./subject-harness.ts";
import type { SubjectRun } from "./subject-run.ts";
import { keyOf, type Target } from "./targets.ts";

/** The goals that the work on one subject has moved, by the same facts and rules as `done`. */
export async function reviewSubject(run: SubjectRun, base: Snapshot): Promise<Review[]> {
  const { session, target, prepared } = run;
  // A document that is challenged before anything is built has no goal to move.
  if (base === prepared.snapshot && prepared.criteria.length === 0) return [];
  const context = await openContext(run, base);
  const bound = listBoundFiles(context.change);
  const isWorkflow = target.gate.kind === "workflow";
  // A workflow answers for its whole range. A spec shares its range with all other work, and answers for its own tests.
  const facts = await gatherGoalFacts(context, (file) => isWorkflow || bound.has(file));
  const baseTests = facts.baseTests.filter(({ criterion }) => isWorkflow || criterion);
  const goals = facts.goals.filter((goal) => isWorkflow || !isDraftReworded(run, goal));
  const harness = await listHarnessEdits(run, context);
  const { review } = applyRules(await session.rules(), { ...facts, goals, harness, baseTests });
  // The gate reports an outage in its own way.
  return joinReviews(
    review.filter(({ what }) => what !== "service_unavailable"),
    [...(await reviewSinceFailure(run, base)), ...(await reviewSinceProof(run, base))],
  );
}

/** A spec's base stays behind while one criterion fails. The tests that have proven its others since are goals all the same. */
async function reviewSinceProof(run: SubjectRun, base: Snapshot): Promise<Review[]> {
  const { session, target, prepared, fresh } = run;
  if (target.gate.kind === "workflow") return [];
  const { git } = prepared.snapshot;
  const lastProvenAt = new Map<string, string>();
  for (const { snapshot: uncommitted, review, revision, criteria } of await listUnsettled(run)) {
    if (uncommitted || review?.length) continue;
    for (const { id, proof } of criteria) if (proof?.grade === "proven") lastProvenAt.set(id, revision);
  }
  const baseTests: Facts["baseTests"] = [];
  for (const revision of unique([...lastProvenAt.values()])) {
    if (!(await git.isAncestor(revision, prepared.snapshot.revision)) || (await git.isAncestor(revision, base.commit)))
      continue;
    const start = fresh ? revision : await findStartOfOwnWork(git, revision, prepared.snapshot.revision);
    const proven = new Set([...lastProvenAt.keys()].filter((id) => lastProvenAt.get(id) === revision));
    baseTests.push(...(await findBentTests(run, start, proven)));
  }
  return applyRules(await session.rules(), { ...NO_FACTS, baseTests }).review;
}

/** The tests of these criteria whose version at `commit` asserts something else than today's source gives. */
async function findBentTests(run: SubjectRun, commit: string, ids: ReadonlySet<string>): Promise<Facts["baseTests"]> {
  const context = await openContext(run, run.session.project.snapshots.commit(commit));
  const pairs = context.change.criteria.filter(({ before }) => ids.has(before.id));
  const files = listBoundFiles({ ...context.change, criteria: pairs });
  // A test that only crashed may have had a mistake of its own, which its author is free to fix.
  return (await findBaseTests(context, (file) => files.has(file))).filter(
    ({ outcome, edit, criterion }) =>
      (outcome === "assertion" || (outcome === "not-run" && edit === "values")) &&
      pairs.some(({ after }) => after?.criterion.id === criterion),
  );
}

/**
 * A failure that the ledger holds is a goal too, though the base never had it. It may end by a fix of the code, and
 * not by an edit of the criterion, of its test, or of what the workflow runs.
 */
export async function reviewSinceFailure(run: SubjectRun, base: Snapshot): Promise<Review[]> {
  const { session, target, prepared } = run;
  const facts: Facts = { ...NO_FACTS, goals: [], harness: [], baseTests: [] };
  const unsettled = await listUnsettled(run);
  for (const receipt of unsettled) {
    facts.goals.push(...listFailures(run, receipt).flatMap((decision) => findMovedGoal(run, decision)));
    facts.harness.push(...compareTerms(target, receipt, prepared));
  }
  const committed = unsettled.filter((receipt) => !receipt.snapshot && listFailures(run, receipt).length > 0);
  for (const receipt of unique([...committed.slice(0, 1), ...committed.slice(-1)])) {
    const { repository } = session.project;
    if (receipt.revision === base.commit || !(await repository.git.resolveCommit(receipt.revision))) continue;
    const failed = new Set(listFailures(run, receipt).map(({ id }) => id));
    facts.baseTests.push(...(await findBentTests(run, receipt.revision, failed)));
  }
  return joinReviews(applyRules(await session.rules(), facts).review);
}

/** Lists each item once, though several comparisons may have found it. */
export function joinReviews(first: readonly Review[], second: readonly Review[] = []): Review[] {
  const seen = new Set<string>();
  return [...first, ...second].filter(({ what, at, criterion }) => {
    const key = what.startsWith("criterion_") ? `${what} ${criterion}` : `${what} ${at} ${criterion}`;
    return !seen.has(key) && seen.add(key);
  });
}

async function openContext(
  { session, target, prepared, decided, fresh, prove }: SubjectRun,
  base: Snapshot,
): Promise<FactContext> {
  const comparison = await compare(session.project, base, prepared.snapshot);
  const subject = await compareSubject(comparison, target, prepared);
  // A criterion may have moved between specs, so an edit of this one is compared together with all the others.
  const isEdited = target.gate.kind === "spec" && isSpecEdited(comparison, prepared.criteria);
  const all = isEdited ? await readSubjects(comparison, session.specSources, []) : [];
  const whole = await readChange(comparison, [subject, ...all.filter((each) => keyOf(each.target) !== keyOf(target))]);
  const change: Change = {
    ...whole,
    criteria: whole.criteria.filter((pair) => (pair.after?.subject ?? pair.subject) === subject),
  };
  const { runs } = await session.executorFor(prepared.snapshot);
  const claims = { byCriterion: await listClaims(target, prepared, base), unknown: [] };
  return { session, change, claims, runs, fresh, prove, decided: [{ ...decided, subject }] };
}

async function listClaims(
  { gate, name }: Target,
  { snapshot, criteria }: Prepared,
  base: Snapshot,
): Promise<Map<string, Claim>> {
  if (gate.kind === "workflow") return new Map(criteria.map(({ id }) => [id, { kind: "workflow", by: name }]));
  const inRange = new Set((await snapshot.git.text(["rev-list", snapshot.revision, `^${base.commit}`])).split("\n"));
  return new Map(
    criteria.flatMap(({ id, claims = [] }) => {
      const commit = claims.find(({ sha }) => inRange.has(sha));
      return commit ? [[id, { kind: "stated", by: `commit ${commit.sha.slice(0, 7)}` }] as const] : [];
    }),
  );
}

/** A spec's author may still reword a criterion that no work has claimed and nothing decides. */
function isDraftReworded({ decided }: SubjectRun, { after, lostBindings }: Goal): boolean {
  const now = decided.decisions.find(({ id }) => id === after?.id);
  return (
    lostBindings.length === 0 && now?.commits.length === 0 && (now.verdict === "unmapped" || now.cause === "unbound")
  );
}

function listBoundFiles({ criteria }: Change): Set<string> {
  return new Set(criteria.flatMap(boundBefore).flatMap(({ test, target }) => test?.file ?? target.split(/\s+/)));
}

/** The verdicts on this same work since its last pass. A commit that another branch holds was other work. */
async function listUnsettled({ session: { project }, target, prepared }: SubjectRun): Promise<Receipt[]> {
  const { git } = project.repository;
  const { later } = listSinceLastPass(project, target);
  const own = new Set<string>();
  for (const revision of unique(later.map((receipt) => receipt.revision))) {
    const isOwn =
      (await git.isAncestor(revision, prepared.snapshot.revision)) ||
      !(await git.attempt(["branch", "--all", "--contains", revision]));
    if (isOwn) own.add(revision);
  }
  const options = digestOf(prepared.options ?? {});
  return later.filter((receipt) => own.has(receipt.revision) && digestOf(receipt.options ?? {}) === options);
}

function listFailures({ prepared }: SubjectRun, { criteria }: Receipt): Decision[] {
  return criteria.filter(({ id, verdict }) => verdict === "fail" && isOfSameWork(prepared.criteria, id));
}

function findMovedGoal({ prepared: { criteria } }: SubjectRun, failed: Decision): Goal[] {
  const { id, text, words, location } = failed;
  if (criteria.some((each) => wordsDigest(each) === words || oneLine(each.text) === oneLine(text))) return [];
  const now = criteria.find((each) => each.id === id);
  return [{ before: { id, words: oneLine(text), location }, after: now && describeWords(now), lostBindings: [] }];
}

function compareTerms({ name, subject }: Target, { terms }: Receipt, prepared: Prepared): HarnessEdit[] {
  const now = new Map(Object.entries(prepared.terms ?? {}));
  // The terms of other work under the same subject have other keys.
  const before = new Map(Object.entries(terms ?? {}).filter(([key]) => now.has(key)));
  return editsBetween(before, now)
    .filter(({ change }) => change === "edited")
    .map(({ id, change, before, now: after }) => ({
      kind: "settings",
      at: `${name} ${subject}: ${id}`,
      change,
      before,
      after,
    }));
}
