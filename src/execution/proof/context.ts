import type { Cache } from "../../base/cache.ts";
import type { Settings } from "../../generated/settings.ts";
import type { Pin } from "../../repo/git/pin.ts";
import type { Workspace } from "../../repo/git/workspace.ts";
import type { TestResult } from "../../toolchains/result.ts";
import type { RunRequest } from "../../toolchains/runner.ts";
import type { FileTrace } from "../../toolchains/trace.ts";
import type { SuiteRun } from "../checks/suites.ts";
import type { NoSandbox } from "../sandbox/find.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";

/** What one run of a suite showed. */
export interface TestRun {
  tests: TestResult[];
  traces?: FileTrace[];
}

/** What proving needs from the run around it. */
export interface ProofContext {
  pin: Pin;
  /** What the work started from, if that differs from the pin. */
  base: Pin | undefined;
  settings: Settings;
  /** Shared by all worktrees. */
  cache: Cache;
  /** Take no proof from the cache. */
  fresh: boolean;
  progress(line: string): void;
  /** An isolated checkout of the pin, never the user's tree. */
  workspace(): Promise<Workspace>;
  /** Gives that checkout back, if it was opened only for proving. */
  release(): Promise<void>;
  /** The runs of a suite that were made there on the pin itself. */
  earlierRuns(suite: string): TestRun[];
  canTrace(suite: string): Promise<boolean>;
  /** Adds a traced run of these files to `earlierRuns`. */
  runUnbroken(suite: string, only: readonly string[]): Promise<void>;
  /** Where edited code runs. Without one, it does not run. */
  sandbox(): Promise<Sandbox | NoSandbox>;
  /** Runs a suite in the checkout as it stands. The time limit is the suite's own unless one is given. */
  runInSandbox(sandbox: Sandbox, suite: string, request: RunRequest, timeoutMs?: number): Promise<SuiteRun>;
}
