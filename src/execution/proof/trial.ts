import type { TestResult } from "../../toolchains/result.ts";
import type { Candidate, DeclaredTest } from "./candidates.ts";
import type { EditedCheckout } from "./checkout.ts";
import type { SourceFunction } from "./functions.ts";
import type { Break, Finding, Reaction } from "./search.ts";

/** One test, on its way to a grade. */
export interface Trial extends Candidate {
  /** The functions that it is about, the likeliest first. */
  subjects: SourceFunction[];
  /** The changed functions among those that it runs. */
  changed: SourceFunction[];
  /** By `breakKey`. It starts with those of an earlier run that the budget cut short. */
  reactions: Record<string, Reaction>;
  /** The breaks that it met without being proven by them. */
  missed: Break[];
  finding?: Finding;
  onBase?: Reaction;
  /** The budget ended before all was tried. */
  isCutShort?: boolean;
  /** Why no edited code could be run under it: there is no sandbox, or it does not pass in one. */
  noSandbox?: string;
}

const BLOCKED =
  "It does not pass in the sandbox even with nothing broken, as when it needs a server that it does not start. docs/done.md says what a test can reach there.";

export function breakKey({ function: { file, line }, kind }: Break): string {
  return `${file}:${line} ${kind}`;
}

/** The trials whose tests pass in the sandbox. The others are marked, and no edited code runs for them. */
export async function keepConfinable(checkout: EditedCheckout, trials: readonly Trial[]): Promise<Trial[]> {
  const blocked = await checkout.findBlocked(trials.map(({ test }) => test));
  for (const trial of trials) if (blocked.includes(trial.test)) trial.noSandbox = BLOCKED;
  return trials.filter(({ noSandbox }) => noSandbox === undefined);
}

/** Undefined when the run never came to the test, as after a bail. */
export function readReaction(declared: DeclaredTest, outcome: TestResult | undefined): Reaction | undefined {
  if (outcome?.status === "passed") return { outcome: "passed" };
  if (!outcome || outcome.status === "not-run" || outcome.status === "skipped") return undefined;
  if (outcome.status !== "failed" || !outcome.failure) return { outcome: "crashed" };
  const { kind, location, detail } = outcome.failure;
  // `if (wrong) throw new Error(…)` in the test itself is an assertion written by hand.
  const isThrownByTest =
    /\b(?:throw|raise) /.test(readTestLine(declared, location)) && !/TypeError|AttributeError|KeyError/.test(detail);
  return { outcome: kind === "assertion" || isThrownByTest ? "noticed" : "crashed", location };
}

/** Empty for a place outside the test's file. */
export function readTestLine({ source }: DeclaredTest, location = ""): string {
  if (!source || !location.startsWith(`${source.path}:`)) return "";
  return source.text.split("\n")[Number.parseInt(location.slice(source.path.length + 1), 10) - 1] ?? "";
}
