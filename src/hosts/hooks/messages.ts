import type { Done } from "../../api/done/answer.ts";
import { detailLines, headline } from "../../api/done/text.ts";
import { listSome, printable, truncate } from "../../base/text.ts";
import { uncheckedNotice } from "./reply.ts";

// A reason is for the agent, and a notice for its user.

const LONGEST = 1_900;

export function mendReason(answer: Done, isLast: boolean): string {
  const advice = isLast
    ? "Mend this. If you cannot, tell your user plainly that the work is not done, and why."
    : "Mend this before you stop.";
  return compose(answer, `${advice} Do not weaken a criterion, a test or the settings. ${rerunHint(answer)}`);
}

export function reviewReason(answer: Done): string {
  return compose(
    answer,
    "If you made such a change without being asked, undo it. Otherwise tell your user what needs their review, then stop. Never approve it yourself.",
  );
}

export function problemReason(problem: string, isAgentsFault: boolean): string {
  const advice = isAgentsFault ? "If your change caused this, mend it. Otherwise tell" : "Tell";
  return `${uncheckedNotice(problem)}\n${advice} your user that the work is not verified, then stop.`;
}

export function notDoneNotice(answer: Done): string {
  return compose(answer, `The agent has stopped, and the work is not done. ${rerunHint(answer)}`);
}

export function reviewNotice(answer: Done): string {
  return compose(answer, rerunHint(answer));
}

/** Such a claim holds nothing up, but silence would pass for proof. */
export function unprovenNotice(answer: Done): string | undefined {
  const unproven = answer.claims.filter(({ proof }) => proof?.grade === "unproven").map(({ criterion }) => criterion);
  if (unproven.length === 0) return undefined;
  return printable(
    `verdict: the tests of ${listSome(unproven)} pass, but were not shown able to fail. ${rerunHint(answer)}`,
  );
}

function rerunHint({ base }: Done): string {
  return `To see it all, run: verdict done --since ${base.slice(0, 10)}`;
}

/** The details give way, so that the last line always says what to do. */
function compose(answer: Done, closing: string): string {
  const lines = [`verdict: ${headline(answer)}`, ...detailLines({ ...answer, done: false, doubts: [] })];
  return `${truncate(printable(lines.join("\n")), LONGEST - closing.length)}\n${closing}`;
}
