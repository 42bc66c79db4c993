import { flatMapInTurn } from "../../base/collections.ts";
import type { Selection } from "../../gates/select.ts";
import { projectAt } from "../../repo/at-pin.ts";
import { splitAccepted } from "../../verify/approvals.ts";
import type { FactContext } from "../../verify/facts/context.ts";
import { gatherFacts } from "../../verify/facts/gather.ts";
import { applyRules, type Review } from "../../verify/findings.ts";
import type { Session } from "../../verify/session.ts";
import { joinReviews, reviewSinceFailure } from "../../verify/subject-review.ts";
import { readBranch } from "../branch.ts";
import { type CallOptions, openProject } from "../open.ts";
import { withSession } from "../session.ts";
import type { Done } from "./answer.ts";
import { decideSubject } from "./decisions.ts";
import { recordAnswer } from "./receipt.ts";
import { countTotals, describeClaims } from "./totals.ts";

export interface DoneOptions extends CallOptions, Selection {
  /** Where the work began. Default: the default branch, or HEAD when on it. */
  since?: string;
  /** Reuse no result and no proof. */
  fresh?: boolean;
  /** Ask about HEAD, and leave uncommitted work out. */
  committed?: boolean;
  /** For a stop hook, which asks often: keep only the answer's own receipt, and only when the answer has changed. */
  atStop?: boolean;
}

/** Whether the work holds what it claims, breaks nothing, and moves no goal. `subjects` are further claims. */
export async function done(options: DoneOptions = {}): Promise<Done> {
  return withSession(await openProject(options), options, (session) => answer(session, options));
}

async function answer(session: Session, options: DoneOptions): Promise<Done> {
  const startedAt = new Date().toISOString();
  const fresh = options.fresh === true;
  const project = options.committed ? projectAt(session.project, await session.project.pins.head()) : session.project;
  const { change, claims } = await readBranch(project, options.since, options);
  const { since, base } = change;

  const checkRunner = await session.checkRunnerFor(change.head);
  (await checkRunner.testRuns()).startTracing();
  const runs = await checkRunner.suites();
  const decided = await flatMapInTurn(change.subjects, (each) =>
    decideSubject({ session, change, claims, fresh }, each, !options.atStop),
  );
  const context = { session, change, claims, decided, runs, fresh, prove: true };
  const facts = await gatherFacts(context);

  const findings = applyRules(await session.rules(), facts);
  const items = joinReviews(findings.review, await reviewRecordedFailures(context));
  const { next, doubts, review } = session.redactor.value({ ...findings, review: items });
  const { open, accepted } = await splitAccepted(project, base, review, { signedOnly: fresh, since });
  const result: Done = {
    done: next.length + open.length === 0,
    since,
    base: base.commit,
    changed: change.files.length,
    totals: countTotals(change.subjects, facts.criteria),
    claims: session.redactor.value(describeClaims(facts.criteria, findings.next)),
    next,
    review: open,
    approved: accepted,
    doubts,
    receipts: decided.flatMap(({ receipt }) => receipt ?? []),
  };
  const receipt = await recordAnswer(session, result, {
    head: change.head,
    startedAt,
    atStop: options.atStop,
    hasNamedBase: options.since !== undefined,
  });
  return { ...result, receipts: [...result.receipts, receipt] };
}

function reviewRecordedFailures({ session, change, decided, fresh, prove }: FactContext): Promise<Review[]> {
  return flatMapInTurn(decided, async (each) => {
    const { target, now } = each.subject;
    if (!now) return [];
    return reviewSinceFailure({ session, target, prepared: now.prepared, decided: each, fresh, prove }, change.base);
  });
}
