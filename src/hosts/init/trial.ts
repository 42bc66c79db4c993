import type { CallOptions } from "../../api/open.ts";
import { withSession } from "../../api/session.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { runSuite, type SuiteRun } from "../../execution/checks/suites.ts";
import type { Executor } from "../../execution/executor.ts";
import type { Project } from "../../repo/project.ts";
import { type ConfiguredSuite, configuredSuites } from "../../toolchains/choose.ts";
import { countTests } from "../../toolchains/result.ts";

/** What one suite did in a fresh checkout. */
export interface Trial {
  name: string;
  passed: boolean;
  /** The suite was stopped at the trial's time limit, which does not count as a failure. */
  stopped?: boolean;
  /** How many tests its report has. Only those can be bound. */
  tests: number;
  summary: string;
}

const MOST_SUITES = 5;
const SECONDS_FOR_ONE = 30;
const SECONDS_FOR_ALL = 60;

/** Starts the first suites on the working tree, as `verify` would, and gives each a short time. Nothing is recorded. */
export function trySuites(opened: Project, options: CallOptions, mostSeconds = SECONDS_FOR_ONE): Promise<Trial[]> {
  return withSession(opened, options, async (session) => {
    const trials = await orRefusal(async () => {
      const snapshot = await session.project.snapshots.workingTree();
      const all = await configuredSuites(snapshot, session.project.settings);
      const suites = all.slice(0, MOST_SUITES);
      if (all.length > suites.length) session.progress(`Trying the first ${suites.length} of ${all.length} suites.`);
      const seconds = Math.min(mostSeconds, SECONDS_FOR_ALL / suites.length);
      return runTrials(await session.executorFor(snapshot), suites, seconds);
    });
    if (trials instanceof Refusal) return [failedCheckout(trials.message)];
    return trials.map((trial) => ({ ...trial, summary: session.redactor.text(trial.summary) }));
  });
}

async function runTrials(executor: Executor, suites: ConfiguredSuite[], seconds: number): Promise<Trial[]> {
  const trials: Trial[] = [];
  try {
    for (const configured of suites) {
      const limited = { ...configured, suite: { ...configured.suite, timeout: seconds } };
      const run = await executor.pristine((context) => runSuite(context, limited));
      trials.push(toTrial(run, configured.cwd, seconds));
    }
  } catch (error) {
    trials.push(failedCheckout(executor.afterSetupFailure(error).summary));
  }
  return trials;
}

function toTrial({ name, command, complete, result, tests }: SuiteRun, cwd: string, seconds: number): Trial {
  const trial = { name, passed: result.status === "passed", tests: tests.length };
  if (complete || !result.summary.includes(" timed out after ")) {
    return { ...trial, summary: cwd === "." ? result.summary : `in ${cwd}, ${result.summary}` };
  }
  const ended = tests.filter(({ status }) => status !== "not-run");
  const counts = ended.length > 0 ? ` (so far ${countTests(ended)})` : "";
  return { ...trial, stopped: true, summary: `\`${command}\` needs more than the trial's ${seconds} s${counts}` };
}

function failedCheckout(summary: string): Trial {
  return { name: "checkout", passed: false, tests: 0, summary };
}
