import { detailLines, headline } from "../../api/done/text.ts";
import { listSome, printable, shellQuote, truncate } from "../../base/text.ts";
import type { Answer } from "./background.ts";
import { uncheckedNotice } from "./reply.ts";

// A reason is for the agent, and a notice for its user.

const LONGEST = 1_900;

export function fixReason(answer: Answer, isLast: boolean): string {
  const advice = isLast
    ? "Fix this. If you cannot, tell your user plainly that the work is not done, and why."
    : "Fix this before you stop.";
  return compose(answer, `${advice} Do not weaken a criterion, a test or the settings. ${rerunHint(answer)}`);
}

export function reviewReason(answer: Answer): string {
  return compose(
    answer,
    "If you made such a change without being asked, undo it. Otherwise tell your user what needs their review, then stop. Never approve it yourself.",
  );
}

export function problemReason(problem: string, isAgentsFault: boolean): string {
  const advice = isAgentsFault ? "If your change caused this, fix it. Otherwise tell" : "Tell";
  return `${uncheckedNotice(problem)}\n${advice} your user that the work is not verified, then stop.`;
}

export function notDoneNotice(answer: Answer): string {
  return compose(answer, `The agent has stopped, and the work is not done. ${rerunHint(answer)}`);
}

export function reviewNotice(answer: Answer): string {
  return compose(answer, rerunHint(answer));
}

/** These warnings do not block the agent, but without them the user would assume that the work was proven. */
export function warningNotice(answer: Answer, unproven: readonly string[], untested: readonly string[]): string {
  const warnings = [
    ...(unproven.length > 0
      ? [`The tests of ${listSome(unproven)} pass, but verdict could not show that they fail when the code is wrong.`]
      : []),
    ...(untested.length > 0 ? [`The work changes code and adds a criterion with no test: ${listSome(untested)}.`] : []),
  ];
  return printable(`verdict: ${warnings.join(" ")} ${rerunHint(answer)}`);
}

function rerunHint({ base, since, branch }: Answer): string {
  // Only a base that the hook had to name is repeated: a pass with --since does not count for what it leaves out.
  const command = since === base ? `verdict done --since ${base.slice(0, 10)}` : "verdict done";
  return `To see it all, run: ${branch ? `git switch ${shellQuote(branch)} && ` : ""}${command}`;
}

/** The details are truncated first, so that the last line always says what to do. */
function compose(answer: Answer, closing: string): string {
  const where = answer.branch ? `On the branch ${answer.branch}, which this turn committed to and left: ` : "";
  const lines = [`verdict: ${where}${headline(answer)}`, ...detailLines({ ...answer, done: false, doubts: [] })];
  return `${truncate(printable(lines.join("\n")), LONGEST - closing.length)}\n${closing}`;
}
