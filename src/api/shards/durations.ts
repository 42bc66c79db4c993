import { compareText, flatMapInTurn, unique } from "../../base/collections.ts";
import type { SuiteRun } from "../../execution/checks/suites.ts";
import type { Receipt } from "../../generated/receipt.ts";
import { committedIn } from "../../ledger/committed.ts";
import { isLedgerFile, RECEIPT_NAME, splitPath } from "../../ledger/paths.ts";
import type { Project } from "../../repo/project.ts";
import { sumDurations } from "../../verify/footprint.ts";

const MOST_SUBJECTS = 200;
const MOST_FILES = 200;
const SLOW_MS = 100;

/** The durations that an answer of `done` records. It leaves out quick files, which keeps its receipt small. */
export function listSlowFiles(runs: readonly SuiteRun[]): Receipt["durations"] {
  const slow = Object.entries(sumDurations(runs, undefined) ?? {}).filter(([, ms]) => ms >= SLOW_MS);
  return slow.length > 0 ? Object.fromEntries(slow.sort(([, a], [, b]) => b - a).slice(0, MOST_FILES)) : undefined;
}

/**
 * How long each test file took, by the newest receipt of each subject and branch. Only those that HEAD holds are read,
 * since the caches and the working tree's ledger differ from one job to the next.
 */
export async function readDurations({ repository, snapshots }: Project): Promise<Map<string, number>> {
  if (!(await repository.head())) return new Map();
  const head = await snapshots.head();
  const files = [...(await head.files()).keys()].filter(isLedgerFile).map(splitPath);
  const newestFirst = files.filter(({ name }) => RECEIPT_NAME.test(name)).sort((a, b) => compareText(b.name, a.name));
  const folders = unique(newestFirst.map(({ folder }) => folder)).slice(0, MOST_SUBJECTS);
  const recorded = await flatMapInTurn(folders.reverse(), async (folder) =>
    Object.entries((await committedIn(head, folder)).findLast(({ durations }) => durations)?.durations ?? {}),
  );
  return new Map(recorded);
}
