import { oneLine, plural, truncate } from "../../base/text.ts";
import type { CommandRun, CriterionNote, IssueDetails } from "../../generated/issue.ts";
import type { Decision, Finding } from "../../generated/receipt.ts";
import type { Result, Run } from "../../verify/gate.ts";
import { seemsToChange } from "./comments.ts";
import { measureCoverage } from "./coverage.ts";
import { conclude, markOf } from "./ladder.ts";
import { decideCriteria, type Opinion, suitsPairing, verifyPaired } from "./pairing.ts";
import type { PreparedIssue } from "./prepare.ts";
import { type Review, review } from "./review.ts";
import {
  describeUnrunCommands,
  findSignalGaps,
  NO_REVIEW,
  NO_REVIEW_GAP,
  newTests,
  preflightFindings,
  runCommands,
} from "./signals.ts";

export async function verify(run: Run<IssueDetails>, prepared: PreparedIssue): Promise<Result<IssueDetails>> {
  const unseen = [
    ...commentNotes(run, prepared),
    ...(await uncommitted(run, prepared)),
    ...describeUnrunCommands(prepared.criteria),
  ];
  const coverage = await measureCoverage(run, prepared);
  const { commands, findings, missingSuites } = await runCommands(run, prepared.commands);
  const observed = [...findings, ...(await preflightFindings(run, prepared))];
  const opinion: Opinion = prepared.paired
    ? await verifyPaired(run, prepared, observed)
    : { criteria: await decideCriteria(run, prepared.criteria) };
  const { criteria } = opinion;
  if (!prepared.trivial) observed.push(...findSignalGaps(commands, criteria));

  // What a review of these same inputs found stands, whether or not the judge is asked again.
  const earlierFindings = run.same()?.findings.filter(({ kind }) => kind === "review") ?? [];
  const hasCommand = commands.length > 0 || criteria.some(({ rerun }) => rerun);
  const isClean =
    observed.length + earlierFindings.length + unseen.length === 0 &&
    criteria.every(({ verdict }) => verdict === "pass");
  // Where commands settle every criterion, only the review reads the comments.
  const hasUnreadComment = prepared.requirements.some(({ unapplied }) => unapplied.length > 0);
  const depth = prepared.depth === "LIGHT" && hasCommand && isClean && !hasUnreadComment ? "LIGHT" : "FULL";
  if (depth !== prepared.depth) run.progress("A LIGHT report cannot be issued; switching to FULL.");
  const reviewed =
    opinion.review ?? (depth === "FULL" && run.judge ? await review(run.judge, prepared.background) : undefined);
  unseen.push(...missingSuites);
  // A LIGHT report is one line, with no room for this.
  if (depth === "LIGHT") for (const line of missingSuites) run.progress(line);
  if (depth === "FULL" && !reviewed) {
    unseen.push(NO_REVIEW);
    if (!prepared.trivial) observed.push(NO_REVIEW_GAP);
  }
  const found = reviewFindings(reviewed);
  const kept = earlierFindings.filter(
    (old) => !found.some((each) => each.summary === old.summary && each.severity === old.severity),
  );
  if (run.judge && !prepared.paired && suitsPairing(prepared))
    run.progress("A change of this size or sensitivity suits two verifiers: add --paired.");

  return conclude(criteria, [...observed, ...kept, ...found], unseen, {
    scope: prepared.scope,
    title: prepared.title,
    issues: prepared.issues,
    round: 1 + run.earlier().reduce((most, { details }) => Math.max(most, details.round), 0),
    depth,
    base: prepared.change.base,
    files: prepared.change.files,
    references: prepared.references.map(({ name }) => name),
    commands,
    edge_cases: reviewed?.edgeCases ?? [],
    review: reviewed?.evidence,
    new_tests: await newTests(run, prepared),
    coverage,
    notes: notesOn(run, prepared, criteria),
    waiting: waitingFor(commands, reviewed),
    paired: opinion.paired,
    post: prepared.post,
  });
}

/** What comments replaced and, with no judge, those that nothing read. One that seems to change something is a finding. */
function commentNotes({ judge }: Run<IssueDetails>, { requirements }: PreparedIssue): string[] {
  return requirements.flatMap(({ replaced, unapplied }) => [
    ...replaced,
    ...unapplied
      .filter((comment) => !judge && !seemsToChange(comment))
      .map(({ id, body }) => `No judge read comment ${id}: ${truncate(oneLine(body), 200)}`),
  ]);
}

/** An issue is verified at HEAD, which a user with unsaved work may not expect. */
async function uncommitted(
  { project, progress }: Run<IssueDetails>,
  { scope, change }: PreparedIssue,
): Promise<string[]> {
  const dirty = scope === "issue" ? (await project.repository.dirtyPaths()).filter(project.isSource) : [];
  if (dirty.length > 0) progress('Verifying HEAD. For the uncommitted work, run "verdict verify issue uncommitted".');
  const own = dirty.filter((file) => change.files.includes(file)).length;
  return own > 0 ? [`HEAD was verified, without the uncommitted edits to ${plural(own, "file")} of this change`] : [];
}

function reviewFindings(reviewed: Review | undefined): Finding[] {
  const findings = (reviewed?.findings ?? []).map(({ symbol: _, ...finding }) => finding);
  if (reviewed?.failure?.status !== "malformed") return findings;
  const summary = "The testing beyond the criteria gave no usable result";
  return [...findings, { summary, severity: "High", kind: "malformed-review", detail: reviewed.failure.reason }];
}

function waitingFor(commands: readonly CommandRun[], reviewed: Review | undefined): string[] {
  const down = commands.filter(({ status }) => status === "unavailable").map(({ summary }) => summary);
  return reviewed?.failure?.status === "unavailable" ? [...down, reviewed.failure.reason] : down;
}

function notesOn(run: Run<IssueDetails>, prepared: PreparedIssue, criteria: Decision[]): IssueDetails["notes"] {
  const written: IssueDetails["notes"] = Object.assign({}, ...prepared.requirements.map(({ notes }) => notes));
  const route = prepared.references.some(({ name }) => name.startsWith("docs/ux/")) ? "design-qa" : "verify";
  const earlier = run.earlier();
  const beforeFix = run.same() ? undefined : earlier.at(-1);
  const noteOn = (decision: Decision): CriterionNote => {
    const { id, text, verdict, by, from } = decision;
    const failedBefore = beforeFix?.criteria.some((old) => old.text === text && old.verdict === "fail");
    return {
      ...written[id],
      route: markOf(decision) === "OUT-OF-SCOPE" ? route : undefined,
      since_round: by === "carried" ? earlier.find((receipt) => receipt.id === from)?.details.round : undefined,
      failed_in_round: verdict === "fail" && failedBefore ? beforeFix?.details.round : undefined,
    };
  };
  const notes = criteria.map((decision) => [decision.id, noteOn(decision)] as const);
  return Object.fromEntries(notes.filter(([, note]) => Object.values(note).some((value) => value !== undefined)));
}
