import type { Receipt } from "../../../generated/receipt.ts";
import type { Project } from "../../../repo/project.ts";
import type { ReportedSubject } from "../overview.ts";
import { listPoints, type Point } from "./trend.ts";

const MOST_RUNS = 20;
const MOST_CELLS = 15_000;

/** The part of a subject's history that the page holds. */
export interface Runs {
  /** Oldest first. */
  shown: Receipt[];
  total: number;
  /** The whole history, as counts. */
  points: Point[];
  /** For each criterion that has passed and whose last run did not pass it: the run in which it broke. */
  broke: Map<string, Pick<Receipt, "id" | "short_revision" | "finished_at">>;
}

/** How many runs of each subject fit on a page that a browser still opens at once. */
export function runsPerSubject(subjects: readonly ReportedSubject[]): number {
  const rows = subjects.reduce((sum, { criteria }) => sum + criteria.length + 1, 0);
  return Math.min(MOST_RUNS, Math.max(1, Math.floor(MOST_CELLS / rows)));
}

export function readRuns({ ledger }: Project, { gate, subject, receipt }: ReportedSubject, most: number): Runs {
  const all = ledger
    .history(gate, subject)
    .verdicts()
    .map((run) => (run.id === receipt?.id ? receipt : run));
  ledger.forget(gate, subject);
  const newest = all.slice(-most);
  // After a revert, the verdict that holds may be older than all of the newest runs.
  const shown = !receipt || newest.some(({ id }) => id === receipt.id) ? newest : [receipt, ...newest.slice(1)];
  const upToVerdict = all.slice(0, all.findIndex(({ id }) => id === receipt?.id) + 1);
  return { shown, total: all.length, points: listPoints(all), broke: breaksIn(upToVerdict) };
}

function breaksIn(receipts: readonly Receipt[]): Runs["broke"] {
  const passing = new Set<string>();
  const broke: Runs["broke"] = new Map();
  for (const receipt of receipts) {
    for (const { id, verdict } of receipt.criteria) {
      if (verdict === "pass") {
        passing.add(id);
        broke.delete(id);
      } else if (verdict !== "deferred" && passing.delete(id)) broke.set(id, receipt);
    }
  }
  return broke;
}
