import { listSome, plural } from "../../base/text.ts";
import type { RecordedReview } from "../../generated/receipt.ts";
import type { Edit } from "../../verify/change/edits.ts";

import { describeClaims } from "../claims.ts";
import type { BranchChanges, ChangedVerdict } from "./branch/changes.ts";
import type { ChangedTest } from "./branch/tests.ts";
import type { DoneHistory, Moment } from "./done-history.ts";
import { code, contrasted, PROOF_HEADER, proofCells, section, text } from "./markdown-parts.ts";
import type { ReportedCriterion, ReportedSubject } from "./overview.ts";
import { problemsOf, reviewItemsOf } from "./problems.ts";
import { reviewSection } from "./review-section.ts";
import { filesSection } from "./summary.ts";
import { countStates, formatTime, headline, subjectStateName } from "./wording.ts";

/** The state of every subject; with `branch`, the summary for a pull request. */
export function markdownReport(all: readonly ReportedSubject[], branch?: BranchChanges, done?: DoneHistory): string {
  const subjects = branch ? all.filter((subject) => concernsBranch(subject, branch)) : all;
  const isPartial = subjects.length < all.length;
  const counts = countStates(subjects);
  const title =
    isPartial && subjects.length === 0 ? "This branch touches no spec that is verified." : headline(subjects);
  // A long table is cut short, so open criteria come last and never push out a failure.
  const isOpenRow = (row: string[]): number => Number(row[1] === stressed("open"));
  const problems = subjects
    .flatMap((subject) => problemRows(subject, branch))
    .sort((a, b) => isOpenRow(a) - isOpenRow(b));
  const blocks = [
    branch ? `## Verdicts since ${code(branch.since)}` : "## Verdicts",
    `**${title}**${counts.length > 1 ? ` ${counts.join(", ")}.` : ""}`,
    ...(branch ? [] : section("Ticked or claimed", ["Feature or change", "Claims"], claimRows(subjects), 3_000)),
    ...(branch
      ? branchBlocks(branch)
      : section("Subjects", ["Subject", "State", "Passed", "Last run"], subjects.map(subjectRow))),
    ...section("Not shown to pass", ["What", "State", "Why", "Where"], problems),
    ...reviewSection("To review", subjects.flatMap(reviewItemsOf), 2_500),
    ...(done ? doneSections(done, branch ? 800 : 5_000) : []),
    ...(branch ? [...proofSection(all, branch), ...openLine(all, branch)] : []),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function doneSections({ answers, findings }: DoneHistory, room: number): string[] {
  const when = ({ at, revision }: Moment): string => `${formatTime(at)} at ${code(revision)}`;
  const found = findings.map(({ what, about, location, why, found, state, ended }) => [
    `${text(what.replaceAll("_", " "))} ${code(about ?? location)}`,
    text(why),
    when(found),
    ended ? `${state} ${when(ended)}` : `**${state}**`,
  ]);
  const called = answers.map((answer) => [
    when(answer),
    code(answer.branch),
    code(listSome(answer.claims)),
    text(answer.label),
  ]);
  return [
    ...section("Called done", ["When", "Branch", "Claims", "Answer"], called, room),
    ...section("Found by done", ["What", "Why", "Found", "Now"], found, 2 * room),
  ];
}

/** A spec that nobody has verified, and that the branch leaves alone, is no news. */
function concernsBranch({ gate, subject, state, criteria }: ReportedSubject, branch: BranchChanges): boolean {
  const ids = new Set([`${gate} ${subject}`, ...criteria.map(({ id }) => id)]);
  return state !== "never" || [...branch.criteria, ...branch.verdicts].some(({ id }) => ids.has(id));
}

/** Whether a criterion still has no test, and the branch neither edited it nor took a pass from it. */
function isOldNews({ id, decision }: ReportedCriterion, { criteria, verdicts }: BranchChanges): boolean {
  const hadPass = verdicts.some((verdict) => verdict.id === id && verdict.before.startsWith("pass"));
  return decision?.cause === "unbound" && !hadPass && !criteria.some((edit) => edit.id === id);
}

/** How each verdict that the branch changed was graded. */
function proofSection(subjects: readonly ReportedSubject[], { verdicts }: BranchChanges): string[] {
  const changed = new Set(verdicts.map(({ id }) => id));
  const rows = subjects
    .flatMap(({ criteria }) => criteria)
    .filter(({ id, decision }) => changed.has(id) && decision?.proof)
    .map(({ id, decision }) => [code(id), ...proofCells(decision?.proof)]);
  return section("Proofs", ["Criterion", ...PROOF_HEADER], rows, 5_000);
}

function openLine(subjects: readonly ReportedSubject[], branch: BranchChanges): string[] {
  const open = subjects.flatMap((subject) =>
    subject.criteria.filter((criterion) => !concernsBranch(subject, branch) || isOldNews(criterion, branch)),
  );
  if (open.length === 0) return [];
  return [`${plural(open.length, "other criterion is", "other criteria are")} open, as before this branch.`];
}

function claimRows(subjects: readonly ReportedSubject[]): string[][] {
  return subjects.flatMap(({ name, claims }) => (claims.length > 0 ? [[text(name), describeClaims(claims)]] : []));
}

function subjectRow(reported: ReportedSubject): string[] {
  const { gate, subject, criteria, receipt } = reported;
  const passed = criteria.filter((criterion) => criterion.state === "pass").length;
  const run = receipt ? `${receipt.finished_at.slice(0, 10)} at ${code(receipt.short_revision)}` : "";
  return [code(`${gate} ${subject}`), stressed(subjectStateName(reported)), `${passed}/${criteria.length}`, run];
}

function problemRows(subject: ReportedSubject, branch?: BranchChanges): string[][] {
  const old = new Set(subject.criteria.flatMap((each) => (branch && isOldNews(each, branch) ? each.id : [])));
  return problemsOf(subject)
    .filter(({ criterion = "" }) => !old.has(criterion))
    .map(({ criterion, word, message, locations }) => [
      code(criterion ?? `${subject.gate} ${subject.subject}`),
      stressed(word),
      text(message),
      code(locations.at(-1)),
    ]);
}

function branchBlocks({ verdicts, criteria, tests, settings, harness, files }: BranchChanges): string[] {
  const isUntouched = [criteria, tests, settings, harness, files].every(({ length }) => length === 0);
  return [
    ...(verdicts.length === 0 ? ["No verdict changed."] : []),
    isUntouched
      ? "This branch changes no criterion or deciding setting, and no file known as a test, fixture, script or hook."
      : "**This branch changes what is verified, or how.** Review that before you rely on a pass.",
    ...section("Changed verdicts", ["What", "Before", "Now"], verdicts.map(verdictRow)),
    ...section("Changed criteria", ["What", "Change", "Before", "Now"], criteria.map(criterionRow)),
    ...section("Changed bound tests", ["Test", "Change", "Bound to", "Where"], tests.map(testRow)),
    ...section("Changed checks and settings", ["Key", "Change", "Before", "Now"], settings.map(settingRow)),
    ...section("Changes to how the tests run", ["Where", "Change", "Before", "Now"], harness.map(reviewRow), 5_000),
    ...filesSection(files),
  ];
}

function verdictRow({ id, before, now }: ChangedVerdict): string[] {
  return [code(id), before, stressed(now)];
}

function criterionRow({ id, change, before, now }: Edit): string[] {
  return [code(id), change, ...contrasted(before, now).map(text)];
}

function testRow({ title, change, criteria, location }: ChangedTest): string[] {
  return [text(title), change, code(criteria.join(" ")), code(location)];
}

function settingRow({ id, change, before, now }: Edit): string[] {
  return [code(id), change, ...contrasted(before, now).map(code)];
}

function reviewRow({ at, why, before, after }: RecordedReview): string[] {
  return [code(at), text(why), ...contrasted(before, after).map(code)];
}

function stressed(state: string): string {
  return state.startsWith("pass") ? state : `**${state}**`;
}
