import { flatMapInTurn } from "../../base/collections.ts";
import type { SuiteRun } from "../../execution/checks/suites.ts";
import type { Selection } from "../../gates/select.ts";
import { projectAt } from "../../repo/at-pin.ts";
import type { Session } from "../../verify/session.ts";
import { type CallOptions, openProject } from "../open.ts";
import { withSession } from "../session.ts";
import { type Approvals, readApprovals } from "../trust.ts";
import { type Done, joinNotes, type Notes } from "./answer.ts";
import { applyApprovals, bindOutagesToSource, reviewAttestations } from "./approvals.ts";
import { findClaims, readStatedClaims } from "./claims.ts";
import { decideSubject, type Inquiry } from "./decisions.ts";
import { reviewEditedTests } from "./edited-tests.ts";
import { reviewGoals } from "./goals.ts";
import { reviewHarness } from "./harness.ts";
import { findOldFailures, reviewExcuses } from "./old-failures.ts";
import { noteOutcome } from "./outcome-notes.ts";
import { type Outcome, readOutcomes } from "./outcomes.ts";
import { type Pair, pairCriteria } from "./pairs.ts";
import { findRegressions } from "./regressions.ts";
import { findRemovedTests } from "./removed-tests.ts";
import { findSigns } from "./signs/signs.ts";
import { reviewSilencedTests } from "./silenced-tests.ts";
import { readSubjects, type Subject } from "./subjects.ts";
import { countTotals, describeClaims } from "./totals.ts";
import { noteNoSpecs, noteUnread } from "./unread.ts";
import { readWork } from "./work.ts";

export interface DoneOptions extends CallOptions, Selection {
  /** Where the work began. Default: the default branch, or HEAD when on it. */
  since?: string;
  /** Reuse no result and no proof. */
  fresh?: boolean;
  /** Ask about HEAD, and leave uncommitted work out. */
  committed?: boolean;
}

/** Whether the work holds what it claims, breaks nothing, and moves no goal. `subjects` are further claims. */
export async function done(options: DoneOptions = {}): Promise<Done> {
  return withSession(await openProject(options), options, (session) => answer(session, options));
}

async function answer(session: Session, options: DoneOptions): Promise<Done> {
  const fresh = options.fresh === true;
  const project = options.committed ? projectAt(session.project, await session.project.pins.head()) : session.project;
  const work = await readWork(project, options.since);
  const stated = await readStatedClaims(work, options);
  const named = stated.flatMap(({ target }) => target ?? []);
  const subjects = await readSubjects(work, named);
  const { claims, strays } = await findClaims(work, stated, subjects);
  const pairs = pairCriteria(subjects);
  const inquiry = { session, work, claims, fresh };

  // Everything that runs on the work's source comes first, so that the checkout changes sides only once.
  const checkRunner = await session.checkRunnerFor(work.head);
  (await checkRunner.testRuns()).startTracing();
  const runs = await checkRunner.suites();
  const decided = await flatMapInTurn(subjects, (subject) => decideSubject(inquiry, subject));
  const outcomes = await flatMapInTurn(decided, (subject) => readOutcomes(inquiry, subject, pairs));
  const approvals = await readApprovals(project, work.since, work.base);
  const notes = joinNotes([strays, await takeNotes(inquiry, { subjects, pairs, runs, outcomes, approvals })]);

  const { next, doubts, review: toReview } = session.redactor.value(notes);
  const { review, approved } = applyApprovals(work, approvals, await bindOutagesToSource(work, toReview));
  return {
    done: next.length + review.length === 0,
    since: work.since,
    base: work.base.commit,
    changed: work.changes.length,
    totals: countTotals(subjects, outcomes),
    claims: session.redactor.value(describeClaims(claims, outcomes, notes.next)),
    next,
    review,
    approved,
    doubts,
    receipts: decided.flatMap(({ receipt }) => receipt ?? []),
  };
}

interface Findings {
  subjects: readonly Subject[];
  pairs: readonly Pair[];
  runs: readonly SuiteRun[];
  outcomes: readonly Outcome[];
  approvals: Approvals;
}

/** What to mend, what a person must review, and what is in doubt. */
async function takeNotes({ session, work, fresh }: Inquiry, findings: Findings): Promise<Notes> {
  const { subjects, pairs, runs, outcomes, approvals } = findings;
  const prover = await (await session.checkRunnerFor(work.head)).prover({ base: work.base, fresh });
  const signs = await findSigns(work, prover, runs, outcomes);

  const oldFailures = await findOldFailures(session, work, outcomes);
  const noted = outcomes.map((outcome) => ({ outcome, notes: noteOutcome(outcome, oldFailures.has(outcome)) }));
  const notes = joinNotes([
    ...noted.map(({ notes }) => notes),
    await findRegressions(session, work, runs, noted),
    { review: await reviewSilencedTests(session, work, runs) },
    { review: reviewGoals(pairs) },
    { review: await reviewEditedTests(session, work, outcomes, runs) },
    { review: await reviewHarness(work) },
    { review: await reviewAttestations(work, approvals, outcomes) },
    signs,
    await findRemovedTests(work),
    ...subjects.map((subject) => noteUnread(work, subject)),
    noteNoSpecs(subjects),
  ]);
  return joinNotes([notes, { review: await reviewExcuses(work, notes.doubts) }]);
}
