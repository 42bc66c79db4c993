import type { Failure, TestResult } from "../../toolchains/result.ts";
import type { Break, BreakPlan } from "./breaks.ts";
import type { Candidate } from "./candidates.ts";
import type { EditedCheckout } from "./checkout.ts";

/** What a test did in one run. `noticed`: it failed by assertion. `unreached`: no break was executed for it. */
export type Reaction = "noticed" | "crashed" | "passed" | "unreached";

/** One test, on its way to a grade. */
export interface Trial extends Candidate {
  plan: BreakPlan;
  /** One for each attempt of the plan so far. */
  reactions: Reaction[];
  /** The first failure by assertion. Without `breaks`, it was on the base's source. */
  caught?: { breaks?: Break[]; failure: Failure };
  /** It ran on the base's source, and the product crashed under it. */
  crashedOnBase?: boolean;
  /** Why no edited code could be run under it: there is no sandbox, or it does not pass in one. */
  noSandbox?: string;
}

const BLOCKED =
  "It does not pass in the sandbox even with nothing broken, as when it needs a server that it does not start. docs/proof.md says what a test can reach there.";

/** The trials whose tests pass in the sandbox. The others are marked, and no edited code runs for them. */
export async function keepConfinable(checkout: EditedCheckout, trials: readonly Trial[]): Promise<Trial[]> {
  const blocked = await checkout.findBlocked(trials.map(({ test }) => test));
  for (const trial of trials) if (blocked.includes(trial.test)) trial.noSandbox = BLOCKED;
  return trials.filter(({ noSandbox }) => noSandbox === undefined);
}

/** Undefined when the run never came to the test, as after a bail. */
export function readReaction({ source }: Candidate, outcome: TestResult | undefined): Reaction | undefined {
  if (outcome?.status === "passed") return "passed";
  if (!outcome || outcome.status === "not-run" || outcome.status === "skipped") return undefined;
  if (outcome.status !== "failed" || !outcome.failure) return "crashed";
  const { kind, location = "" } = outcome.failure;
  // `if (wrong) throw new Error(…)` in the test itself is an assertion written by hand.
  const isInTest = source !== undefined && location.startsWith(`${source.path}:`);
  const line = isInTest ? source.text.split("\n")[Number.parseInt(location.slice(source.path.length + 1), 10) - 1] : "";
  const isThrownByTest =
    /\b(?:throw|raise) /.test(line ?? "") && !/TypeError|AttributeError|KeyError/.test(outcome.failure.detail);
  return kind === "assertion" || isThrownByTest ? "noticed" : "crashed";
}
