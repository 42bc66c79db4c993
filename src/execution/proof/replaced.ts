import { groupBy, unique } from "../../base/collections.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { isFailure, type TestResult } from "../../toolchains/result.ts";
import type { SuiteRun } from "../checks/suites.ts";
import { type EditedCheckout, type FileEdits, NO_EDITS } from "./checkout.ts";

/** A test file to run. With no `file`, the whole suite runs. */
export interface TestFileRef {
  suite: string;
  file?: string;
}

/** What became of tests that were to run with files replaced. None of it is kept for reuse. */
export type ReplacedRun =
  /** Nothing was run. `reason` says what to do about it. */
  | { status: "no-sandbox"; reason: string }
  /** The project does not build with those files. */
  | { status: "not-built" }
  | {
      status: "ran";
      /** One for each suite. */
      runs: SuiteRun[];
      /**
       * The results in `runs` that did not pass, and that the sandbox may be to blame for: with nothing replaced, that
       * test does not pass there either. For a test that exists only in the replaced files, its neighbours are asked.
       */
      blocked: TestResult[];
    };

export async function runReplaced(
  checkout: EditedCheckout,
  files: FileEdits,
  tests: readonly TestFileRef[],
): Promise<ReplacedRun> {
  if (!(await checkout.apply(files, true))) {
    const reason = await checkout.explainBlockedBuild();
    return reason ? { status: "no-sandbox", reason } : { status: "not-built" };
  }
  const runs = await runFiles(checkout, tests);
  const failed = runs.flatMap((run) => run.tests).filter(hasFailed);
  if (failed.length === 0 || !checkout.isConfined) return { status: "ran", runs, blocked: [] };

  await checkout.apply(NO_EDITS, false);
  const control = (await runFiles(checkout, failed)).flatMap((run) => run.tests);
  const failsAnyway = ({ suite, file, id }: TestResult): boolean => {
    const neighbours = control.filter((other) => other.suite === suite && other.file === file);
    const same = neighbours.filter((other) => other.id === id);
    return (same.length > 0 ? same : neighbours).some(hasFailed);
  };
  return { status: "ran", runs, blocked: failed.filter(failsAnyway) };
}

function hasFailed({ status }: TestResult): boolean {
  return isFailure(status) || status === "not-run";
}

async function runFiles(checkout: EditedCheckout, tests: readonly TestFileRef[]): Promise<SuiteRun[]> {
  const runs: SuiteRun[] = [];
  for (const [suite, own] of groupBy(tests, ({ suite }) => suite)) {
    const files = unique(own.map(({ file }) => file ?? ""));
    runs.push(await checkout.runSuite(suite, { only: files.includes("") ? undefined : files }));
  }
  return runs;
}

/** The edits that make these files what they are at `snapshot`. Undefined when one of them cannot be read. */
export async function readFilesAt(snapshot: Snapshot, files: readonly string[]): Promise<FileEdits | undefined> {
  await snapshot.preload(files);
  const listing = await snapshot.files();
  // Removals come first, since a file may stand where a folder is needed.
  const removals = files.filter((file) => !listing.has(file)).map((file) => [file, undefined] as const);
  const edits = new Map<string, Uint8Array | undefined>(removals);
  for (const file of files.filter((each) => listing.has(each))) {
    const bytes = await orRefusal(() => snapshot.readBytes(file, LIMITS.receiptBytes));
    if (!bytes || bytes instanceof Refusal) return undefined;
    edits.set(file, bytes);
  }
  return edits;
}
