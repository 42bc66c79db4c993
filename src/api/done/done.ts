import { flatMapInTurn } from "../../base/collections.ts";
import type { Selection } from "../../gates/select.ts";
import { projectAt } from "../../repo/at-snapshot.ts";
import type { Project } from "../../repo/project.ts";
import { settingsAt } from "../../repo/settings.ts";
import { splitAccepted } from "../../verify/approvals.ts";
import { isNewOrEdited } from "../../verify/change/tests.ts";
import { parseChangedCode } from "../../verify/facts/code.ts";
import type { FactContext } from "../../verify/facts/context.ts";
import { type Facts, NO_FACTS } from "../../verify/facts/facts.ts";
import { findFailures } from "../../verify/facts/failures.ts";
import { gatherFacts } from "../../verify/facts/gather.ts";
import { applyRules, type Findings, type Review } from "../../verify/findings.ts";
import type { Session } from "../../verify/session.ts";
import { joinReviews, reviewSinceFailure } from "../../verify/subject-review.ts";
import { readBranch } from "../branch.ts";
import { type CallOptions, openProjectIn, openRepository } from "../open.ts";
import { withSession } from "../session.ts";
import type { Shard } from "../shards/divide.ts";
import { listSlowFiles } from "../shards/durations.ts";
import { listShardFiles } from "../shards/file.ts";
import type { Done } from "./answer.ts";
import { answerConflicts } from "./conflicts.ts";
import { decideSubject, listFilesToProve } from "./decisions.ts";
import { listProvable, proveTogether } from "./prove-together.ts";
import { recordAnswer } from "./receipt.ts";
import { countTotals, countUngraded, describeClaims } from "./totals.ts";

export interface DoneOptions extends CallOptions, Selection {
  /** Where the work began. Default: the merge base or, on the default branch, the last commit that was done. */
  since?: string;
  /** Reuse no result and no proof. */
  fresh?: boolean;
  /** False leaves out the judge that the settings name. */
  judge?: boolean;
  /** Ask about HEAD, and leave uncommitted work out. */
  committed?: boolean;
  /** Ask about the commits of this local branch, which need not be checked out. */
  branch?: string;
  /**
   * For a stop hook, which asks often: keep only the answer's own receipt, and only when the answer has changed. Work
   * that changed nothing that a test uses starts no runner, even for tests that read the clock.
   */
  atStop?: boolean;
  /** For CI: who has approved this commit. That clears the review items of this answer, but not of its receipt. */
  approvedBy?: string;
  /** Only run and prove this part of the tests. A later call that finds all parts in `receipts/shards` unites them. */
  shard?: Shard;
}

/** Whether the work holds what it claims, breaks nothing, and moves no goal. `subjects` are further claims. */
export async function done(options: DoneOptions = {}): Promise<Done> {
  const isOfCommit = options.committed || options.branch !== undefined;
  const repository = await openRepository(options);
  const stopped = isOfCommit ? undefined : await answerConflicts(repository);
  if (stopped) return stopped;
  const shown = options.branch === undefined ? repository : repository.atBranch(options.branch);
  return withSession(await openProjectIn(shown, options), options, (session) => answer(session, options));
}

async function chooseWork({ project }: Session, { committed, branch }: DoneOptions): Promise<Project> {
  if (!committed && branch === undefined) return project;
  const head = await project.snapshots.head();
  return projectAt(project, head, branch === undefined ? undefined : await settingsAt(head));
}

async function answer(session: Session, options: DoneOptions): Promise<Done> {
  const startedAt = new Date().toISOString();
  const fresh = options.fresh === true;
  const project = await chooseWork(session, options);
  const { change, claims } = await readBranch(project, options.since, options);
  const { since, base } = change;

  if (options.shard) return (await import("../shards/run.ts")).runShard(session, { change, claims }, options.shard);
  // Shards are for CI. A hook trusts no file that the agent could have put there.
  const shards = options.atStop || project !== session.project ? [] : listShardFiles(project.root);
  if (shards.length > 0) await (await import("../shards/unite.ts")).uniteShards(session, change, shards);

  const executor = await session.executorFor(change.head);
  // A stop proves only the work's own tests, and following each test of a file is slow.
  const trace = listFilesToProve(change, (id) => !options.atStop || claims.byCriterion.has(id));
  session.whileTestsRun(() => parseChangedCode(change));
  // Proofs will need to know whether a sandbox works here, and that answer is kept.
  if (change.tests.some(isNewOrEdited))
    session.whileTestsRun(async () => (await import("../../execution/sandbox/find.ts")).findSandbox(base));
  const runs = await executor.run({ trace, reusesRecent: options.atStop });
  const start = { session, change, claims, decided: [], runs, fresh, prove: true };
  // An agent that is sent back anyway need not wait for proofs. Such a short check can only ever say no.
  const isFailing = options.atStop && (await hasNewFailure(start));
  const short = isFailing ? await examine({ ...start, mustFail: true }, options) : undefined;
  const { context, facts, findings, receipts } = short?.findings.next.length ? short : await examine(start, options);

  const items = joinReviews(findings.review, await reviewRecordedFailures(context));
  const { next, doubts, review } = session.redactor.value({ ...findings, review: items });
  const { open, accepted } = await splitAccepted(project, base, review, { signedOnly: fresh, since });
  const result: Done = {
    done: next.length + open.length === 0,
    since,
    base: base.commit,
    changed: change.files.length,
    totals: countTotals(change.subjects, facts.criteria),
    ungraded: countUngraded(facts),
    claims: session.redactor.value(describeClaims(facts.criteria, findings.next)),
    next,
    review: open,
    approved: accepted,
    doubts,
    receipts,
  };
  const receipt = await recordAnswer(session, result, {
    head: change.head,
    durations: listSlowFiles(runs),
    startedAt,
    atStop: options.atStop,
    hasNamedBase: options.since !== undefined,
  });
  const recorded = { ...result, receipts: [...result.receipts, receipt] };
  if (!options.approvedBy) return recorded;
  // Anyone can name an approver, an agent included. So the ledger, which the hook and the next base rest on, ignores it.
  const left = await splitAccepted(project, base, review, { signedOnly: fresh, since, approvedBy: options.approvedBy });
  return { ...recorded, done: next.length + left.open.length === 0, review: left.open, approved: left.accepted };
}

async function hasNewFailure(context: FactContext): Promise<boolean> {
  if (context.runs.every(({ result }) => result.status === "passed")) return false;
  const failures = await findFailures(context);
  return applyRules(await context.session.rules(), { ...NO_FACTS, ...failures }).next.length > 0;
}

/** Decides each subject's criteria, gathers the facts, and applies the rules to them. */
async function examine(
  start: FactContext,
  { atStop, judge }: DoneOptions,
): Promise<{ context: FactContext; facts: Facts; findings: Findings; receipts: Done["receipts"] }> {
  const { session, change } = start;
  if (!atStop) await proveTogether(start, await listProvable(start));
  const decided = await flatMapInTurn(change.subjects, (each) => decideSubject(start, each, !atStop));
  const context = { ...start, decided };
  const facts = await gatherFacts(context, judge === false ? undefined : change.project.settings.judge);
  const receipts = decided.flatMap(({ receipt }) => receipt ?? []);
  return { context, facts, findings: applyRules(await session.rules(), facts), receipts };
}

function reviewRecordedFailures({ session, change, decided, fresh, prove }: FactContext): Promise<Review[]> {
  return flatMapInTurn(decided, async (each) => {
    const { target, now } = each.subject;
    if (!now) return [];
    return reviewSinceFailure({ session, target, prepared: now.prepared, decided: each, fresh, prove }, change.base);
  });
}
