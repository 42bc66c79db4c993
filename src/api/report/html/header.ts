import { unique } from "../../../base/collections.ts";
import { plural } from "../../../base/text.ts";
import { CATEGORIES, countCategories, type Tally } from "../../totals.ts";
import { type Markup, markup } from "../markup.ts";
import type { ReportedSubject } from "../overview.ts";
import { DECIDERS, formatTime, NO_SUBJECTS } from "../wording.ts";
import { hasOwnProblem } from "./groups.ts";
import { CATEGORY_MEANINGS, CATEGORY_NAMES, formatCount, tallyBar } from "./tally.ts";
import { type Point, trendChart } from "./trend.ts";

export interface Heading {
  name: string;
  revision: string | undefined;
  madeAt: string;
}

/** "24 of 1,170 criteria pass, and 1 fails." */
export function pageHeadline(subjects: readonly ReportedSubject[]): string {
  if (subjects.length === 0) return NO_SUBJECTS;
  const { proven, unproven, failing } = tallyAll(subjects);
  const all = subjects.reduce((sum, { criteria }) => sum + criteria.length, 0);
  const passing = `${formatCount(proven + unproven)} of ${formatCount(all)} ${all === 1 ? "criterion passes" : "criteria pass"}`;
  return failing === 0 ? `${passing}.` : `${passing}, and ${formatCount(failing)} ${failing === 1 ? "fails" : "fail"}.`;
}

/** What a lead asks first: how much is proven, failing and open, and how that has moved. */
export function pageHeader(subjects: readonly ReportedSubject[], trend: readonly Point[], heading: Heading): Markup {
  const { name, revision, madeAt } = heading;
  const tally = tallyAll(subjects);
  const troubled = subjects.filter(hasOwnProblem).length;
  const warning = `${plural(troubled, "spec has", "specs have")} a problem that these numbers do not show, such as a change to review.`;
  const untested = subjects.flatMap(({ claims }) => claims).filter(({ state }) => state === "open").length;
  const claimed = `${plural(untested, "criterion is ticked or claimed, and has", "criteria are ticked or claimed, and have")} no test.`;
  return markup`<header><p class="origin">verdict · ${name}${revision && markup` at <code>${revision.slice(0, 7)}</code>`} · ${formatTime(madeAt)}</p>
<h1>${pageHeadline(subjects)}</h1>${troubled > 0 && markup`<p id="warning">${warning}</p>`}${untested > 0 && markup`<p id="untested">${claimed}</p>`}
${tallyBar(tally)}<div class="tiles" role="group" aria-label="Show only these criteria">${tiles(tally)}</div>
${trendChart(trend)}${filters(subjects)}</header>`;
}

function tallyAll(subjects: readonly ReportedSubject[]): Tally {
  return countCategories(subjects.flatMap(({ criteria }) => criteria.map(({ category }) => category)));
}

function tiles(tally: Tally): Markup[] {
  const shown = CATEGORIES.filter(
    (category) => tally[category] > 0 || ["proven", "failing", "open"].includes(category),
  );
  return shown.map(
    (category) =>
      markup`<button class="tile ${category}" data-category="${category}" aria-pressed="false" title="It ${CATEGORY_MEANINGS[category]}"${
        tally[category] === 0 && markup` disabled`
      }><b>${formatCount(tally[category])}</b> ${CATEGORY_NAMES[category]}</button>`,
  );
}

function filters(subjects: readonly ReportedSubject[]): Markup {
  const gates = unique(subjects.map(({ gate }) => gate)).sort();
  const deciders = Object.entries(DECIDERS).map(
    ([by, words]) => markup`<option value="${by}">Decided by ${words}</option>`,
  );
  return markup`<div class="filters"><input id="search" type="search" aria-label="Search specs and criteria" placeholder="Search specs and criteria ( / )">
<select id="gate" aria-label="Gate"${gates.length < 2 && markup` hidden`}><option value="">Every gate</option>${gates.map((gate) => markup`<option>${gate}</option>`)}</select>
<select id="by" aria-label="Decided by"><option value="">Decided by anyone</option>${deciders}</select></div><p id="shown" role="status"></p>`;
}
