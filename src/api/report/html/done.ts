import { listSome, oneLine, plural, truncate } from "../../../base/text.ts";
import type { DoneHistory, Moment, ReportedAnswer, ReportedFinding } from "../done-history.ts";
import { type Markup, markup } from "../markup.ts";
import { formatTime } from "../wording.ts";

const MOST_ROWS = 50;
const TONES = { open: "fail", fixed: "pass", accepted: "waived", unclaimed: "blocked", "not checked": "blocked" };

/** What was called done, what `done` found, and when that was fixed. */
export function doneSection({ answers, findings }: DoneHistory): Markup | false {
  if (answers.length === 0) return false;
  const open = findings.filter(({ state }) => state === "open").length;
  const fixed = findings.filter(({ state }) => state === "fixed").length;
  return markup`<section id="done"><h2>Called done</h2>
${findings.length > 0 && card("What was found", `${findings.length} found, ${fixed} fixed, ${open} open`, findings.map(findingRow), open > 0)}
${card("Each answer", plural(answers.length, "answer"), answers.map(answerRow), false)}</section>\n`;
}

function card(title: string, aside: string, rows: readonly Markup[], isUnfolded: boolean): Markup {
  const rest = rows.length - MOST_ROWS;
  return markup`<details class="card"${isUnfolded && markup` open`}><summary><span class="title"><b>${title}</b></span><span class="aside">${aside}</span></summary>
<div class="scroll"><table><tbody>${rows.slice(0, MOST_ROWS)}</tbody></table></div>${
    rest > 0 && markup`<p class="note">And ${rest} more. <code>verdict log done</code> lists every answer.</p>`
  }</details>`;
}

function findingRow({ branch, what, about, location, why, found, state, ended }: ReportedFinding): Markup {
  return markup`<tr><th scope="row"><span class="text">${what.replaceAll("_", " ")}${about && `: ${truncate(about, 200)}`}</span>
<span class="why">${truncate(oneLine(why), 260)}</span><code>${location}</code><span class="by">Found on ${branch}, ${when(found)}</span></th>
<td class="when"><span class="badge ${TONES[state]}">${state}</span>${ended && markup`<span class="by">${when(ended)}</span>`}</td></tr>\n`;
}

function answerRow(answer: ReportedAnswer): Markup {
  const { branch, label, outcome, claims, receipt } = answer;
  return markup`<tr><th scope="row"><span class="text">${branch}: ${claims.length > 0 ? listSome(claims, 5) : "no claim"}</span>
<code>verdict show --id ${receipt}</code></th><td class="when"><span class="badge ${outcome}">${label}</span><span class="by">${when(answer)}</span></td></tr>\n`;
}

function when({ at, revision }: Moment): string {
  return `${formatTime(at)} at ${revision}`;
}
