import { groupBy } from "../../base/collections.ts";
import { listSome, oneLine, plural, truncate } from "../../base/text.ts";
import { canBeAccepted } from "../../ledger/acceptances.ts";
import type { Claimed, Done, Doubt, Review, Step } from "./answer.ts";

// The answer in few words, for an agent's context as much as for a person.

const ACTIONS: Record<Step["do"], string> = {
  fix_code: "Fix the code",
  write_test: "Write a test",
  strengthen_test: "Strengthen the test",
  update_test: "Update the test",
  fix_claim: "Correct the claim",
  fix_setup: "Make the tests run",
};
const MOST = { next: 5, review: 5, doubts: 4, claims: 5 };
const LONG_ID = 50;
const WIDTH = 300;

export function headline(answer: Done): string {
  const { ungraded } = answer;
  const note = ungraded
    ? ` The time limit (proof.budget) left ${plural(ungraded, "test")} ungraded; run it again to continue.`
    : "";
  return describeOutcome(answer) + note;
}

function describeOutcome({ next, review, claims, changed, since }: Done): string {
  if (next.length > 0) return `Not done: ${plural(next.length, "problem")} to fix.`;
  // The action reads this word, since it must never let an outage through.
  const needed = review.every(canBeAccepted) ? "person" : "service";
  if (review.length > 0) return `Needs a ${needed}: ${plural(review.length, "item")} to review.`;
  if (claims.length > 0) return `Done: ${plural(claims.length, "claim holds", "claims hold")}, and nothing broke.`;
  return changed > 0
    ? "Done: nothing broke. No criterion was claimed."
    : `Nothing has changed since ${since}, and nothing is claimed. To check earlier commits, add --since <commit>.`;
}

/** The lines below the headline. */
export function detailLines(answer: Done): string[] {
  const { next, review, approved, doubts, claims, totals } = answer;
  const proven = claims.filter(({ holds, proof, held_already }) => holds && proof?.grade === "proven" && !held_already);
  const adopted = claims.filter(({ holds, held_already }) => holds && held_already);
  return [
    ...limited(groupSteps(next), MOST.next, stepLines),
    ...limited(review, MOST.review, reviewLines),
    ...(review.some(({ id }) => id)
      ? ["If these are right, a person accepts them with: verdict attest review --all"]
      : []),
    ...limited(approved, MOST.review, ({ at, by }) => [`Approved by ${by}: ${at}`]),
    ...(answer.done
      ? limited(proven, MOST.claims, ({ criterion, proof }) => [`Proven: ${criterion}. ${short(proof?.summary ?? "")}`])
      : []),
    ...(next.length === 0 ? limited(adopted, MOST.claims, adoptionLines) : []),
    ...(next.length === 0 ? limited(doubts, MOST.doubts, warningLines) : []),
    ...(Object.values(totals).some(Boolean)
      ? [
          `Criteria: ${totals.proven} proven, ${totals.unproven} unproven, ${totals.failing} failing, ${totals.open} open.`,
        ]
      : []),
  ];
}

/** Only a reader can tell whether an old test is about a criterion, so the two stand side by side. */
function adoptionLines({ criterion, text, proof, held_already: tests = [] }: Claimed): string[] {
  const grade = proof ? ` (${proof.grade})` : "";
  return [
    `Passed before this work too: ${criterion}${grade}`,
    `  ${quote(text)}`,
    `  test: ${short(listSome(tests, 2))}`,
  ];
}

/** One failure that stops many criteria is told once. */
function groupSteps(steps: readonly Step[]): Step[][] {
  return [...groupBy(steps, (step) => (step.do === "write_test" ? step : `${step.do} ${step.why}`)).values()];
}

function stepLines([step, ...others]: readonly Step[]): string[] {
  if (!step) return [];
  const more = others.length > 0 ? ` (and ${others.length} more)` : "";
  const { criterion: id, run, why } = step;
  // A long id is printed once, and in a command if one needs it.
  const isInCommand = id !== undefined && id.length > LONG_ID && `${run} ${why}`.includes(id);
  const words = quote(step.text);
  return [
    `${ACTIONS[step.do]}: ${isInCommand ? words : (id ?? short(step.text))}${more}`,
    ...(id && !isInCommand ? [`  ${words}`] : []),
    `  ${short(isInCommand && run?.includes(id) ? why.replaceAll(id, "it") : why, 400)}`,
    ...(step.at && !step.why.includes(step.at) ? [`  at ${step.at}`] : []),
    ...(step.run ? [`  run: ${step.run}`] : []),
  ];
}

const SHOWS_TEXTS: readonly string[] = [
  "criterion_removed",
  "criterion_reworded",
  "binding_dropped",
  "settings_changed",
  "script_changed",
  "runner_config_changed",
  "hook_changed",
  "test_changed",
  "test_removed",
  "written_for_test",
];

/** Whether an item's `before` and `after` are the words that changed. */
export function quotesChange({ what }: { what: string }): boolean {
  return SHOWS_TEXTS.includes(what);
}

function reviewLines({ what, at, criterion, why, before, after }: Review): string[] {
  const showsTexts = quotesChange({ what });
  return [
    `Review ${at}${criterion ? ` (${criterion})` : ""}: ${short(why, 400)}`,
    ...(showsTexts && before ? [`  before: ${short(before)}`] : []),
    ...(showsTexts && after ? [`  after:  ${short(after)}`] : []),
  ];
}

function warningLines({ at, criterion, why }: Doubt): string[] {
  return [`Warning${at ? ` at ${at}` : ""}${criterion ? ` (${criterion})` : ""}: ${short(why)}`];
}

function limited<T>(items: readonly T[], most: number, lines: (item: T) => string[]): string[] {
  const rest = items.length - most;
  return [...items.slice(0, most).flatMap(lines), ...(rest > 0 ? [`And ${rest} more; --json lists them all.`] : [])];
}

/** Markdown's bold marks only take room from the words. */
function quote(text: string): string {
  return `"${short(text.replace(/\*\*(\w[^*]*)\*\*/g, "$1"), 200)}"`;
}

function short(text: string, width = WIDTH): string {
  return truncate(oneLine(text), width);
}
