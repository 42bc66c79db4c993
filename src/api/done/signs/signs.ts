import type { SuiteRun } from "../../../execution/checks/suites.ts";
import type { Prover } from "../../../execution/proof/prover.ts";
import { joinNotes, type Notes } from "../answer.ts";
import type { Outcome } from "../outcomes.ts";
import type { Work } from "../work.ts";
import { findPassingClaims, readDiff } from "./diff.ts";
import { findIgnoredArguments } from "./ignored-arguments.ts";
import { reviewStandIns } from "./stand-ins.ts";
import { findTestDetection } from "./test-detection.ts";
import { findUnnoticedEdits, findUnrunFunctions } from "./untested.ts";
import { findUnusedCode } from "./unused-code.ts";

/**
 * Signs in the diff that code was written for its test, or that no test holds it. Only those that honest work almost
 * never shows go to a person; the rest are doubts.
 */
export async function findSigns(
  work: Work,
  prover: Prover,
  runs: readonly SuiteRun[],
  outcomes: readonly Outcome[],
): Promise<Notes> {
  const diff = await readDiff(work);
  const claims = await findPassingClaims(diff, runs, outcomes);
  const traces = runs.flatMap((run) => run.traces ?? []);
  const standIns = { review: await reviewStandIns(diff, claims, traces) };
  if (diff.lines.size === 0) return standIns;
  return joinNotes([
    standIns,
    await findTestDetection(diff),
    await findIgnoredArguments(diff, claims),
    await findUnusedCode(diff, claims),
    await findUnnoticedEdits(diff, claims, prover),
    await findUnrunFunctions(diff, runs),
  ]);
}
