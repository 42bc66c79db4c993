import { createHash } from "node:crypto";
import { groupBy } from "../../../base/collections.ts";
import { plural } from "../../../base/text.ts";
import type { Project } from "../../../repo/project.ts";
import { CATEGORIES } from "../../totals.ts";
import type { DoneHistory } from "../done-history.ts";
import { Markup, markup } from "../markup.ts";
import type { ReportedSubject } from "../overview.ts";
import { Details } from "./details.ts";
import { doneSection } from "./done.ts";
import { findGroup, GROUPS } from "./groups.ts";
import { type Heading, pageHeader, pageHeadline } from "./header.ts";
import { readRuns, runsPerSubject } from "./runs.ts";
import { SCRIPT } from "./script.ts";
import { STYLE } from "./style.ts";
import { SIGNS, subjectCard } from "./subject.ts";
import { CATEGORY_MEANINGS, CATEGORY_NAMES } from "./tally.ts";
import { sumOverTime } from "./trend.ts";

/** The page opens with this many subjects unfolded at most, so that the list of specs stays in view. */
const MOST_UNFOLDED = 3;

/** One file that needs no network. Its policy lets nothing load, and no script run but its own. */
export function htmlReport(
  project: Project,
  subjects: readonly ReportedSubject[],
  heading: Heading,
  done?: DoneHistory,
): string {
  const details = new Details(project.ledger);
  for (const { receipt } of subjects) if (receipt) details.favour(receipt);
  const most = runsPerSubject(subjects);
  const runs = subjects.map((subject) => ({ subject, runs: readRuns(project, subject, most) }));
  const urgent = subjects.filter((subject) => subjects.length <= MOST_UNFOLDED || findGroup(subject) === GROUPS[0]);
  const unfolded = new Set(urgent.slice(0, MOST_UNFOLDED));
  const groups = groupBy(runs, ({ subject }) => findGroup(subject));
  const sections = GROUPS.filter((title) => groups.has(title)).map((title) => {
    const cards = groups
      .get(title)
      ?.map((one) => subjectCard(one.subject, one.runs, details, unfolded.has(one.subject)));
    return markup`<section><h2>${title}</h2>\n${cards}</section>\n`;
  });
  const trend = sumOverTime(runs.map((one) => one.runs.points));
  const hiddenRuns = runs.reduce((sum, { runs: { total, shown } }) => sum + total - shown.length, 0);
  const policy = `default-src 'none'; img-src data:; style-src ${hashOf(STYLE)}; script-src ${hashOf(SCRIPT)}`;
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
<title>${heading.name}: ${pageHeadline(subjects)}</title><style>${new Markup(STYLE)}</style></head><body>
${pageHeader(subjects, trend, heading)}
<main>${sections}${done && doneSection(done)}${abridgement(hiddenRuns, most, details.abridged)}</main>
${legend()}
<dialog aria-labelledby="panel-title"><form method="dialog"><h2 id="panel-title"></h2><button>Close</button></form><div id="panel"></div></dialog>
<script type="application/json" id="details">${new Markup(details.toJson())}</script>
<script>${new Markup(SCRIPT)}</script></body></html>\n`.text;
}

function abridgement(runs: number, most: number, files: number): Markup | false {
  const notes = [
    runs > 0 && `It holds at most ${plural(most, "run")} of a subject, which leaves out ${runs}.`,
    files > 0 && `It cuts or leaves out ${plural(files, "evidence file")}.`,
  ].filter(Boolean);
  return (
    notes.length > 0 &&
    markup`<p id="abridged">This page is abridged. ${notes.join(" ")} <code>verdict log</code> and <code>verdict show --full</code> give everything.</p>`
  );
}

function legend(): Markup {
  const signs = Object.entries(SIGNS).map(
    ([state, sign]) => markup`<span><i class="${state}">${sign}</i> ${state}</span>`,
  );
  const meanings = CATEGORIES.map(
    (category) =>
      markup`<dt><span class="badge ${category}">${CATEGORY_NAMES[category]}</span></dt><dd>The criterion ${CATEGORY_MEANINGS[category]}.</dd>`,
  );
  return markup`<footer><dl>${meanings}</dl><p class="legend">${signs}</p><p>A filled square is the verdict that holds now; a pale one is history. Click one for its evidence, or use the arrow keys and Enter.</p></footer>`;
}

function hashOf(source: string): string {
  return `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
}
