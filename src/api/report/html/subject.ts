import { oneLine, plural, truncate } from "../../../base/text.ts";
import { isSpecSource } from "../../../gates/list.ts";
import type { Decision, Receipt, RecordedReview } from "../../../generated/receipt.ts";
import { isOpen } from "../../../verify/deciding/criterion.ts";
import { describeClaims } from "../../claims.ts";
import { suggestCommand, verifyCommand } from "../../hints.ts";
import { countCategories, tallyDecisions } from "../../totals.ts";
import { type Markup, markup } from "../markup.ts";
import { type ReportedCriterion, type ReportedSubject, stateOf } from "../overview.ts";
import { reviewItemsOf } from "../problems.ts";
import { DECIDERS, explanation, formatTime, subjectStateName } from "../wording.ts";
import type { Details } from "./details.ts";
import { findGroup, hasOwnProblem, hasSeriousFinding } from "./groups.ts";
import type { Runs } from "./runs.ts";
import { CATEGORY_NAMES, describeTally, tallyBar } from "./tally.ts";

// Colour never stands alone.
export const SIGNS = { pass: "✓", fail: "✕", error: "!", open: "–", deferred: "»", blocked: "…", incomplete: "◐" };
const TEXT_CHARACTERS = 1_000;
const MOST_ROWS = 5;
const REASON_CHARACTERS = 260;

interface Column {
  receipt: Receipt;
  decisions: Map<string, Decision>;
  /** Whether this run is the verdict that holds now. */
  holds: boolean;
}

/** One subject: a bar of its criteria that unfolds into a grid of them by its runs. */
export function subjectCard(subject: ReportedSubject, runs: Runs, details: Details, isUnfolded: boolean): Markup {
  const { gate, state, criteria, receipt, freshness } = subject;
  const holds = freshness === "current" && state !== "damaged";
  const columns = runs.shown.map((run) => ({
    receipt: run,
    decisions: new Map(run.criteria.map((decision) => [decision.id, decision])),
    holds: holds && run.id === receipt?.id,
  }));
  const label = holds && receipt?.label !== receipt?.outcome && receipt?.label;
  const abridged = runs.total > columns.length && ` (${columns.length} of ${runs.total} shown)`;
  const head = markup`<thead><tr><th scope="col">Criterion</th><th scope="col">Now</th><th scope="col" colspan="${columns.length}">Runs, oldest first${abridged}</th></tr></thead>`;
  const wholeRuns = markup`<tr class="runs"><th scope="row">Whole run</th><td>${label}</td>${columns.map((column) => runCell(column, details))}</tr>`;
  const rows = orderRows(criteria).map((criterion) => criterionRow(criterion, columns, runs, details));
  // A long spec opens on its failures alone, so that the other specs stay in view.
  const isPeek = isUnfolded && criteria.length > MOST_ROWS && criteria.some(({ category }) => category === "failing");
  return markup`<details class="subject${isPeek && " peek"}" data-state="${state}" data-gate="${gate}"${isUnfolded && markup` open`}>
${summaryLine(subject, holds)}${noteLine(subject, holds)}${reviewItemsOf(subject).map(reviewNote)}
<div class="scroll"><table>${columns.length > 0 && head}<tbody>${columns.length > 0 && wholeRuns}
${rows}</tbody></table></div>${isPeek && markup`<button class="more">Show all ${criteria.length} criteria</button>`}</details>\n`;
}

function summaryLine(subject: ReportedSubject, holds: boolean): Markup {
  const { gate, state, criteria, receipt } = subject;
  const tally = countCategories(criteria.map(({ category }) => category));
  const failed = holds ? 0 : tallyDecisions(receipt?.criteria ?? []).failing;
  const findings = holds ? (receipt?.findings.length ?? 0) : 0;
  const remarks = [
    describeTally(tally),
    subject.claims.length > 0 && `claimed: ${describeClaims(subject.claims)}`,
    failed > 0 && `${failed} failed in the last run`,
    findings > 0 && plural(findings, "finding"),
  ];
  const name = subjectStateName(subject);
  const badge =
    (hasOwnProblem(subject) || state === "stale") &&
    markup` <span class="badge ${name === "partial" ? "incomplete" : state}">${name}</span>`;
  const path = subject.name !== subject.subject && markup` <span class="gate">${subject.subject}</span>`;
  return markup`<summary><span class="title"><span class="name"><span class="gate">${gate}</span> ${subject.name}${path}</span>${badge}</span>
<span class="aside">${remarks.filter(Boolean).join(" · ")}</span>${tallyBar(tally)}</summary>`;
}

function noteLine(subject: ReportedSubject, holds: boolean): Markup | false {
  if (holds) return hasOwnProblem(subject) && markup`<p class="note">${explanation(subject)}</p>`;
  const isUnbound = findGroup(subject) === "Nothing decided yet" && isSpecSource(subject.gate);
  const command = isUnbound ? suggestCommand(subject) : verifyCommand(subject);
  return markup`<p class="note">${explanation(subject)} Run <code>${command}</code></p>`;
}

function reviewNote({ at, why, before, after }: RecordedReview): Markup {
  const texts = Object.entries({ Before: before, After: after }).map(
    ([title, text]) => text && markup`<span class="why">${title}: ${truncate(text, TEXT_CHARACTERS)}</span>`,
  );
  return markup`<p class="note"><b>To review</b> <code>${at}</code> ${why}${texts}</p>`;
}

/** What fails comes first; the rest keep the spec's order. */
function orderRows(criteria: readonly ReportedCriterion[]): ReportedCriterion[] {
  return criteria.toSorted((a, b) => Number(b.category === "failing") - Number(a.category === "failing"));
}

function runCell({ receipt, holds }: Column, details: Details): Markup {
  const unmet = receipt.criteria.filter(({ verdict }) => verdict === "fail" || verdict === "error");
  const isOnlyOpen = unmet.length > 0 && unmet.every(isOpen) && !hasSeriousFinding(receipt);
  const state = isOnlyOpen && receipt.outcome === "fail" ? "incomplete" : (stateOf(receipt) as keyof typeof SIGNS);
  const run = `${receipt.short_revision}${receipt.snapshot ? " with uncommitted work" : ""}, ${formatTime(receipt.finished_at)}`;
  return markup`<td data-run="${run}">${cell(state, holds, details.ofRun(receipt), `${state} at ${run}`)}</td>`;
}

function criterionRow(criterion: ReportedCriterion, columns: Column[], runs: Runs, details: Details): Markup {
  const { id, text, category, decision } = criterion;
  const broke = runs.broke.get(id);
  const cells = columns.map(({ receipt, decisions, holds }) => {
    const found = decisions.get(id);
    if (!found) return markup`<td></td>`;
    const state = isOpen(found) ? "open" : (found.verdict as keyof typeof SIGNS);
    return markup`<td>${cell(state, holds, details.ofDecision(found), `${state} at ${receipt.short_revision}`)}</td>`;
  });
  const why = decision && explainDecision(decision);
  const [words, ...context] = truncate(text.replaceAll("**", "").trim(), TEXT_CHARACTERS).split(/\n\s*\n/);
  const lines = [
    markup`<span class="text">${words}</span>`,
    context.length > 0 && markup`<span class="context">${context.join(" ")}</span>`,
    markup`<code title="${id}">${id.slice(id.indexOf("#") + 1)}</code>`,
    why && markup`<span class="why">${truncate(oneLine(why), REASON_CHARACTERS)}</span>`,
    broke && markup`<span class="broke">Broke at ${broke.short_revision}, ${formatTime(broke.finished_at)}</span>`,
  ];
  const decider = decision && category !== "open" && markup`<span class="by">by ${DECIDERS[decision.by]}</span>`;
  return markup`<tr data-id="${id}" data-by="${decision?.by ?? "none"}" data-category="${category}"><th scope="row">${lines}</th>
<td><span class="badge ${category}">${CATEGORY_NAMES[category]}</span>${decider}</td>${cells}</tr>\n`;
}

/** For a proven pass, the edit and the assertion that caught it. */
function explainDecision({ verdict, cause, justification, proof }: Decision): string | undefined {
  if (verdict !== "pass") return cause === "unbound" ? undefined : justification;
  if (!proof?.edit || !proof.failure) return proof?.summary;
  return `Its test failed ${proof.edit.description}: ${proof.failure.message}`;
}

function cell(state: keyof typeof SIGNS, holds: boolean, panel: number, label: string): Markup {
  return markup`<button class="${state}${holds && " holds"}" data-panel="${panel}" aria-label="${label}">${SIGNS[state]}</button>`;
}
