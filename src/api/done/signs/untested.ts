import { filterInTurn, flatMapInTurn, groupBy } from "../../../base/collections.ts";
import { listSome } from "../../../base/text.ts";
import type { SuiteRun } from "../../../execution/checks/suites.ts";
import type { EditReport, Prover } from "../../../execution/proof/prover.ts";
import type { Doubt, Notes, Review } from "../answer.ts";
import { testLocation } from "../outcomes.ts";
import { boundBefore } from "../pairs.ts";
import { type Diff, holdsLine, isNew, type PassingClaim, place, resolveFunctions, reviewFunction } from "./diff.ts";

/** Small edits of the changed lines that the claims' tests do not notice. */
export async function findUnnoticedEdits(diff: Diff, claims: readonly PassingClaim[], prover: Prover): Promise<Notes> {
  const tests = claims.filter(({ changed }) => changed.length > 0).flatMap(({ outcome }) => outcome.tests);
  if (tests.length === 0) return {};
  const { unnoticed, unseen } = await prover.findUnnoticedEdits(diff.lines, tests);
  const failsOnBase = claims.some(({ outcome }) => outcome.decision.proof?.edit?.kind === "base");
  const doubts = unnoticed.map(
    ({ file, line, after }): Doubt => ({
      what: "edit_unnoticed",
      at: `${file}:${line}`,
      why: `No bound test notices if this line becomes: ${after}`,
    }),
  );
  return {
    review: failsOnBase ? [] : await flatMapInTurn(claims, (claim) => reviewIdleTest(diff, claim, unnoticed)),
    doubts: [...doubts, ...unseen.map((why): Doubt => ({ what: "unseen", why }))],
  };
}

/** A first test that passed before the change, and misses edits of the changed lines, shows nothing of the work. */
async function reviewIdleTest(diff: Diff, claim: PassingClaim, unnoticed: EditReport["unnoticed"]): Promise<Review[]> {
  const { pair, decision, tests } = claim.outcome;
  const wasBound = pair !== undefined && boundBefore(pair).length > 0;
  const hasNewTests = tests.every(({ file }) => diff.work.changes.some(({ path }) => path === file));
  const missed = claim.changed.find((each) =>
    unnoticed.some(({ file, line }) => file === each.file && holdsLine(each, line)),
  );
  if (wasBound || !hasNewTests || !missed || decision.proof?.grade !== "proven") return [];
  // A test of a new function cannot have passed on the base.
  if ((await filterInTurn(claim.runs, (each) => isNew(diff, each))).length > 0) return [];
  const test = testLocation(decision);
  const why = `Its test (${test}) also passes without the change to ${missed.name}(), and misses edits of it.`;
  return [reviewFunction("test_notices_nothing", claim, missed, why)];
}

/** Changed functions that no test runs. Nothing is said unless every test was traced. */
export async function findUnrunFunctions(diff: Diff, runs: readonly SuiteRun[]): Promise<Notes> {
  if (runs.length === 0 || !runs.every(isTraced)) return {};
  const refs = runs
    .flatMap(({ traces = [] }) => traces)
    .flatMap(({ tests, setup }) => [...Object.values(tests), ...(setup ? [setup] : [])])
    .flatMap(({ functions }) => functions.filter(({ file }) => diff.lines.has(file)));
  const reached = await resolveFunctions(diff, refs);
  const unrun = diff.functions.filter((each) => each.name && !reached.includes(each));
  return {
    doubts: [...groupBy(unrun, ({ file }) => file).values()].map((own) => ({
      what: "not_run",
      at: own[0] && place(own[0]),
      why: `No test runs the changed ${listSome(own.map(({ name }) => `${name}()`))}.`,
    })),
  };
}

function isTraced({ traces = [] }: SuiteRun): boolean {
  return traces.length > 0 && traces.every(({ tests }) => Object.keys(tests).length > 0);
}
