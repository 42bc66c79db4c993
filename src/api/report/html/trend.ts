import { compareText } from "../../../base/collections.ts";
import type { Receipt } from "../../../generated/receipt.ts";
import { addTallies, type Tally, tallyDecisions } from "../../totals.ts";
import { type Markup, markup } from "../markup.ts";
import { formatTime } from "../wording.ts";
import { describeTally, formatCount, stack } from "./tally.ts";

const MOST_COLUMNS = 60;
const FEWEST_SLOTS = 12;

/** Where one run left its subject, or a series of runs left all subjects. */
export interface Point {
  at: string;
  revision: string;
  tally: Tally;
}

/** A run about only some criteria says nothing of the rest, and is left out. */
export function listPoints(receipts: readonly Receipt[]): Point[] {
  return receipts
    .filter(({ criteria }) => criteria.every(({ cause }) => cause !== "not-asked"))
    .map(({ finished_at, short_revision, criteria }) => ({
      at: finished_at,
      revision: short_revision,
      tally: tallyDecisions(criteria),
    }));
}

/** The sum of each subject's latest run, after each verified commit. A long history is sampled evenly, with both ends. */
export function sumOverTime(subjects: readonly (readonly Point[])[]): Point[] {
  const runs = subjects
    .flatMap((points, subject) => points.map((point) => ({ ...point, subject })))
    .sort((a, b) => compareText(a.at, b.at));
  const ends = runs.filter(({ revision }, index) => revision !== runs[index + 1]?.revision);
  const step = Math.max(1, (ends.length - 1) / (MOST_COLUMNS - 1));
  const sampled = new Set(Array.from({ length: MOST_COLUMNS }, (_, column) => ends[Math.round(column * step)]));
  const latest = new Map<number, Tally>();
  return runs.flatMap((run) => {
    latest.set(run.subject, run.tally);
    return sampled.has(run) ? { at: run.at, revision: run.revision, tally: addTallies([...latest.values()]) } : [];
  });
}

/** Open criteria are not drawn: in a repository that has just begun, they would dwarf the rest. */
export function trendChart(points: readonly Point[]): Markup | false {
  const [first, last] = [points[0], points.at(-1)];
  const columns = points.map((point) => ({ ...point, parts: stack({ ...point.tally, open: 0 }) }));
  const top = Math.max(0, ...columns.flatMap(({ parts }) => parts.map(({ start, size }) => start + size)));
  if (!first || !last || points.length < 2 || top === 0) return false;
  const describe = ({ at, revision, tally }: Point): string =>
    `${formatTime(at)}, ${revision}: ${describeTally({ ...tally, open: 0 }) || "nothing decided"}`;
  const drawn = columns.map((column, index) => {
    const parts = column.parts.map(
      ({ category, start, size }) =>
        markup`<rect class="${category}" x="${index * 10 + 1}" y="${top - start - size}" width="8" height="${size}"/>`,
    );
    return markup`<g><title>${describe(column)}</title>${parts}</g>`;
  });
  const width = Math.max(FEWEST_SLOTS, points.length) * 10;
  const summary = `From ${describe(first)}. To ${describe(last)}.`;
  const days = [first, last].map(({ at }) => at.slice(0, 10));
  return markup`<figure id="trend"><figcaption>Decided criteria at each verified commit, ${
    days[0] === days[1] ? `on ${days[0]}` : days.join(" to ")
  }</figcaption><div class="plot"><span class="axis" aria-hidden="true"><span>${formatCount(top)}</span><span>0</span></span>
<svg viewBox="0 0 ${width} ${top}" preserveAspectRatio="none" role="img" aria-label="${summary}">${drawn}</svg></div></figure>`;
}
