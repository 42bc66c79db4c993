import path from "node:path";
import { Cache } from "../../base/cache.ts";
import { once } from "../../base/collections.ts";
import type { Settings } from "../../generated/settings.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { SetupFailure } from "../../repo/git/workspace.ts";
import type { ConfiguredSuite } from "../../toolchains/choose.ts";
import type { RunRequest } from "../../toolchains/runner.ts";
import { runSuite, type SuiteRun } from "../checks/suites.ts";
import type { Executor } from "../executor.ts";
import { findSandbox, type NoSandbox } from "../sandbox/find.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";

export interface ProofOptions {
  /** What the work started from. New and edited tests are tried on its source first. */
  base?: Snapshot;
  /** Take no proof from the cache. */
  fresh?: boolean;
  /** Only the grades are wanted, so a test that a break has proven is not tried on the base too. */
  gradesOnly?: boolean;
}

/** What the steps of one proof share. Its runs are quiet, and are never kept for reuse. */
export class ProofRuns {
  /** Its checkout is an isolated one, never the user's tree. */
  readonly executor: Executor;
  readonly snapshot: Snapshot;
  /** Undefined when the work has changed nothing. */
  readonly base: Snapshot | undefined;
  readonly fresh: boolean;
  readonly gradesOnly: boolean;
  readonly settings: Settings;
  readonly progress: (line: string) => void;
  /** Shared by all worktrees. */
  readonly cache: Cache;
  readonly #traced: SuiteRun[] = [];

  constructor(executor: Executor, { base, fresh = false, gradesOnly = false }: ProofOptions) {
    const { settings, progress, repository } = executor.context;
    this.executor = executor;
    this.snapshot = executor.snapshot;
    this.base = base?.commit === executor.snapshot.commit ? undefined : base;
    this.fresh = fresh;
    this.gradesOnly = gradesOnly;
    this.settings = settings;
    this.progress = progress;
    this.cache = new Cache(path.join(repository.commonDir, "verdict/proofs"), true);
  }

  /** Where edited code runs. Without one, it does not run. */
  readonly sandbox: () => Promise<Sandbox | NoSandbox> = once(() => findSandbox(this.base ?? this.snapshot));

  /** The runs of a suite on the unedited source. */
  earlierRuns(suite: string): SuiteRun[] {
    return [...this.executor.runs, ...this.#traced].filter(({ name }) => name === suite);
  }

  async findSuite(suite: string): Promise<ConfiguredSuite> {
    return (await this.executor.suites()).find(({ name }) => name === suite) as ConfiguredSuite;
  }

  /** Adds a traced run of these files to `earlierRuns`. */
  async runUnbroken(suite: string, only: readonly string[]): Promise<void> {
    this.progress(`Proving: finding out which code the tests of ${suite} run`);
    const configured = await this.findSuite(suite);
    try {
      const request = { only, trace: true, functions: true };
      this.#traced.push(
        await this.executor.pristine((context) => runSuite({ ...context, progress: () => {} }, configured, request)),
      );
    } catch (error) {
      if (!(error instanceof SetupFailure)) throw error;
    }
  }

  /** Runs a suite in the checkout as it stands. The time limit is the suite's own unless one is given. */
  async runInSandbox(sandbox: Sandbox, name: string, request: RunRequest, timeoutMs?: number): Promise<SuiteRun> {
    const configured = await this.findSuite(name);
    const timeout = timeoutMs === undefined ? configured.suite.timeout : `${Math.ceil(timeoutMs / 1000)}s`;
    const context = { ...(await this.executor.checkContext()), progress: () => {}, sandbox };
    // `ready` would fail without the suite's servers, and so hold back the tests that do not need them.
    const ready = sandbox.isOff ? configured.suite.ready : undefined;
    return runSuite(context, { ...configured, suite: { ...configured.suite, timeout, ready } }, request);
  }
}
