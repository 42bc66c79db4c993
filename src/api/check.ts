import { groupBy } from "../base/collections.ts";
import { listSome, shellQuote } from "../base/text.ts";
import { type Selection, type Skipped, selectedTargets, splitSelection } from "../gates/select.ts";
import type { Decision, Receipt } from "../generated/receipt.ts";
import { ownerOf } from "../repo/git/claims.ts";
import type { Project } from "../repo/project.ts";
import { isReworded } from "../verify/change/criteria.ts";
import { isOpen } from "../verify/deciding/criterion.ts";
import type { UnknownClaim } from "../verify/facts/facts.ts";
import { assertKnown, type Freshness, type SubjectState } from "../verify/subject-state.ts";
import type { Target } from "../verify/targets.ts";
import { keyOf } from "../verify/targets.ts";
import { passedAt } from "./baseline.ts";
import type { Branch } from "./branch.ts";
import { verifyCommand } from "./hints.ts";
import { type CallOptions, openProject, progressOf } from "./open.ts";
import { describeSkipped } from "./skipped.ts";
import { ChangeNamer, safeSubjectState } from "./status.ts";
import { describeVerdict } from "./totals.ts";

export interface CheckOptions extends CallOptions, Selection {
  /** Only regressions, and criteria that this branch claims or edits. */
  since?: string;
  /** Accept no judged or carried pass. */
  strict?: boolean;
  /** Accept only a pass that is graded `proven`, or a person's. */
  proven?: boolean;
  /** Accept only receipts and approvals signed by a key that the base lists under `signers:`. */
  signed?: boolean;
}

export interface CheckedSubject {
  gate: string;
  subject: string;
  ok: boolean;
  freshness: Freshness;
  problems: { criterion?: string; message: string; location?: string; rerun?: string; unbound?: true }[];
}

export interface Checked {
  ok: boolean;
  subjects: CheckedSubject[];
  /** Why the check failed, when no subject is to blame. */
  message?: string;
}

type Problem = CheckedSubject["problems"][number];

/** Whether every subject has an intact, current receipt in which every criterion passes. It runs nothing. */
export async function check(options: CheckOptions = {}): Promise<Checked> {
  const project = await openProject(options);
  const { words } = splitSelection(options);
  const progress = progressOf(options);
  const { targets, skipped } = await selectedTargets(project, options);
  const { dropped, notes } = reviewSkipped(project, skipped);
  for (const note of notes) progress(`Not checked: ${note}`);
  const branch =
    options.since === undefined ? undefined : await (await import("./branch.ts")).readBranch(project, options.since);
  if (targets.length + dropped.length === 0) {
    const message =
      "There is no eligible subject, so nothing is shown to pass. Name one, or set doc.include in verdict.yaml.";
    return { ok: false, subjects: [], message };
  }
  const signatureProblems = options.signed
    ? await (await import("./check-signed.ts")).signatureCheck(project, options.since)
    : undefined;
  const changes = new ChangeNamer();
  const subjects = [...dropped];
  for (const target of targets) {
    const state = await safeSubjectState(project, target);
    if (words.length > 0) assertKnown(state);
    const scope = branch && (await scopeSince(branch, target, state));
    for (const note of scope ? leftOut(target, state, scope, branch?.claims.unknown ?? []) : []) progress(note);
    if (scope?.size === 0) continue;
    const problems =
      state.freshness === "current" && state.receipt
        ? [
            ...damageIn(project, state, state.receipt),
            ...unmetIn(state.receipt, scope, options),
            ...(signatureProblems?.(target.gate, state.receipt) ?? []),
          ]
        : [notCurrent(target, state, await changes.of(state)), ...damageIn(project, state)];
    const { freshness } = state;
    subjects.push({ gate: target.name, subject: target.subject, ok: problems.length === 0, freshness, problems });
  }
  return { ok: subjects.every(({ ok }) => ok), subjects };
}

/** An edit to a verified subject must not take it out of the gate, least of all in silence. */
function reviewSkipped(
  { ledger }: Project,
  skipped: readonly Skipped[],
): { dropped: CheckedSubject[]; notes: string[] } {
  const dropped: CheckedSubject[] = [];
  const noted: Skipped[] = [];
  for (const item of skipped) {
    const { gate, subject, reason, hint, required } = item;
    const latest = ledger.history(gate, subject).latest();
    // Calling a subject finished does not end a failure.
    const isFailing = hint !== undefined && latest.some(({ outcome }) => outcome !== "pass");
    if (latest.length > 0 && (required || isFailing)) {
      const message = `It was verified before, and cannot be now: ${reason}.${hint ? ` ${hint}` : ""}`;
      dropped.push({ gate, subject, ok: false, freshness: "stale", problems: [{ message }] });
    } else if (latest.length > 0 || hint) noted.push({ ...item, subject: `${gate} ${subject}` });
  }
  return { dropped, notes: describeSkipped(noted) };
}

/** The criteria that passed at the base, and those that the branch claims or edits. Undefined stands for all. */
async function scopeSince(
  { change, claims }: Branch,
  target: Target,
  { now }: SubjectState,
): Promise<Set<string> | undefined> {
  if (!now || target.gate.kind === "workflow") return undefined;
  const pairs = change.criteria.filter(({ after }) => after && keyOf(after.subject.target) === keyOf(target));
  const unchanged = new Set<string | undefined>();
  for (const [subject, own] of groupBy(pairs, (pair) => pair.subject)) {
    const passed = new Set(await passedAt(change.project, change.base, subject.target));
    for (const pair of own)
      if (!passed.has(pair.before.id) && !isReworded(pair)) unchanged.add(pair.after?.criterion.id);
  }
  return new Set(now.criteria.map(({ id }) => id).filter((id) => !unchanged.has(id) || claims.byCriterion.has(id)));
}

/** What `--since` passes over that a reader would want to know. */
function leftOut(
  { subject }: Target,
  { freshness, receipt }: SubjectState,
  scope: Set<string>,
  unknown: readonly UnknownClaim[],
): string[] {
  const decisions = freshness === "current" ? (receipt?.criteria ?? []) : [];
  const failing = decisions.filter(({ id, verdict }) => !scope.has(id) && (verdict === "fail" || verdict === "error"));
  const unknownIds = unknown.map(({ id }) => id).filter((id) => ownerOf(id) === subject);
  return [
    ...(failing.length > 0
      ? [`Not counted, since no receipt shows a pass at the base: ${listSome(failing.map(({ id }) => id))}.`]
      : []),
    ...(unknownIds.length > 0
      ? [`Claimed on this branch, but there is no such criterion: ${listSome(unknownIds)}.`]
      : []),
  ];
}

function notCurrent({ name, subject }: Target, { freshness }: SubjectState, changed: string[]): Problem {
  const state = freshness === "never" ? "It has never been verified" : "Its verdict is stale";
  const rerun = verifyCommand({ gate: name, subject });
  return { message: changed.length > 0 ? `${state} (${changed.join("; ")})` : state, rerun };
}

function damageIn({ ledger }: Project, { damaged }: SubjectState, receipt?: Receipt): Problem[] {
  const broken = (receipt?.evidence ?? []).filter((file) => !ledger.evidence(file));
  return [
    ...damaged.map((damage) => `${damage.path} ${damage.message}`),
    ...broken.map((file) => `${file} is ${ledger.has(file) ? "damaged" : "missing"}`),
  ].map((message) => ({ message: `${message}. Restore it from git, or verify again with --fresh.` }));
}

function unmetIn(
  receipt: Receipt,
  scope: Set<string> | undefined,
  { strict = false, proven }: CheckOptions,
): Problem[] {
  const isUnmet = ({ verdict, by }: Decision): boolean =>
    verdict === "pass" ? strict && (by === "judge" || by === "carried") : verdict !== "deferred";
  const problems = receipt.criteria
    .filter((decision) => isUnmet(decision) && (!scope || scope.has(decision.id)))
    .map((decision): Problem => {
      const { id, verdict, by, justification, location, rerun } = decision;
      const reason =
        verdict === "pass" ? `a ${by === "judge" ? "judged" : by} pass, which --strict does not accept` : justification;
      return {
        criterion: id,
        message: verdict === "pass" ? reason : `${describeVerdict(decision)}: ${reason}`,
        location,
        rerun,
        ...(verdict === "error" && isOpen(decision) && { unbound: true }),
      };
    });
  if (proven) problems.push(...findUnproven(receipt).filter(({ criterion = "" }) => scope?.has(criterion) ?? true));
  for (const { at, why, criterion } of receipt.review ?? []) {
    problems.push({ criterion, message: `review: ${why}`, location: at, rerun: "verdict attest review --all" });
  }
  // A gate can fail on more than its criteria, such as a review or a sweep.
  const isExplained = receipt.criteria.some(({ verdict }) => verdict === "fail" || verdict === "error");
  if (receipt.outcome !== "pass" && !(isExplained && (scope || problems.length > 0))) {
    problems.push({
      message: `The verdict is ${receipt.label}.`,
      rerun: `verdict show ${receipt.gate} ${shellQuote(receipt.subject)}`,
    });
  }
  return problems;
}

function findUnproven({ gate, subject, criteria }: Receipt): Problem[] {
  return criteria
    .filter(({ verdict, by, proof }) => verdict === "pass" && by !== "person" && proof?.grade !== "proven")
    .map(({ id, proof, location }) => ({
      criterion: id,
      message: proof ? `unproven: ${proof.summary}` : "a pass with no proof, which --proven does not accept",
      location,
      rerun: `${verifyCommand({ gate, subject })} --prove`,
    }));
}
