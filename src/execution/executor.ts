import fs from "node:fs";
import path from "node:path";
import { flatMapInTurn, once, remember, unique } from "../base/collections.ts";
import type { Proof } from "../generated/receipt.ts";
import type { Settings } from "../generated/settings.ts";
import type { Repository } from "../repo/git/repository.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";
import { SetupFailure, type Workspace } from "../repo/git/workspace.ts";
import { type ConfiguredSuite, configuredSuites, reportsTests, suitesForFile } from "../toolchains/choose.ts";
import type { TestResult } from "../toolchains/result.ts";
import type { CheckContext, CheckResult, ProjectSuites } from "./checks/check.ts";
import { type CommandOptions, type Observation, observe, reasonIn } from "./checks/command.ts";
import type { SuiteRun } from "./checks/suites.ts";
import type { ResultCache, SuiteForecast } from "./reuse/result-cache.ts";

export interface ExecutorContext extends Omit<CheckContext, "workspace"> {
  repository: Repository;
  /** Reuse no test result. */
  fresh?: boolean;
}

export interface TestRequest {
  /** Test files, or "reported" for every suite that has per-test results. By default, every suite runs whole. */
  tests?: readonly string[] | "reported";
  /** Also give the traces, with the functions that each test runs: in all files, or in these. Proofs need those. */
  trace?: boolean | readonly string[];
  /** For a stop hook. See `Wanted.reusesRecent`. */
  reusesRecent?: boolean;
}

/**
 * Runs the commands and tests of one snapshot. Its checkout opens on first use. A result that still holds is reused,
 * and no test file runs twice, however many subjects ask for it.
 */
export class Executor {
  readonly snapshot: Snapshot;
  readonly context: ExecutorContext;
  /** Whether `checkout.setup` or `checkout.build` kept a check from running. */
  hasFailedSetup = false;
  /** Kept by `runProjectSuites`, so that all subjects share one run. */
  projectSuites: Promise<ProjectSuites> | undefined;
  /** Where it is set, a proof takes the grades in it, even when it is to reuse no stored one, and adds those that it makes. */
  grades: Map<TestResult, Proof> | undefined;
  readonly #created = Date.now();
  readonly #runs = new Map<ConfiguredSuite, SuiteRun[]>();
  /** The test files that later subjects will ask for. Undefined stands for all. */
  #expected: Set<string> | undefined = new Set();
  #workspace: Promise<Workspace> | undefined;
  #isolated: Executor | undefined;
  #hasAdoptedRuns = false;

  constructor(context: ExecutorContext, snapshot: Snapshot) {
    this.context = context;
    this.snapshot = snapshot;
  }

  /** The suites under `tests:`. */
  readonly suites: () => Promise<ConfiguredSuite[]> = once(() =>
    configuredSuites(this.snapshot, this.context.settings),
  );

  /** The test runs so far. */
  get runs(): SuiteRun[] {
    return [...this.#runs.values()].flat();
  }

  /** The runs that hold these tests. A suite with no adapter cannot be narrowed, and runs whole. */
  async run({ tests, trace = false, reusesRecent }: TestRequest = {}): Promise<SuiteRun[]> {
    return flatMapInTurn(await this.#plan(tests), async ({ suite, only }) => {
      const runs = remember(this.#runs, suite, () => []);
      if (this.#hasAdoptedRuns) return runs;
      const lacks = (file?: string): boolean => !runs.some((run) => !run.only || (file && run.only.includes(file)));
      if (only && this.#expected ? only.some(lacks) : lacks()) {
        const expected = this.#expected && (await this.#filesOf(suite, [...this.#expected]));
        const wanted =
          only &&
          expected &&
          unique([...only, ...expected])
            .filter(lacks)
            .sort();
        runs.push(
          await (await this.#cache()).run(suite, {
            only: wanted,
            trace,
            reusesRecent,
            fresh: this.context.fresh === true,
          }),
        );
      }
      const whole = runs.find((run) => !run.only);
      return whole ? [whole] : runs.filter((run) => only?.some((file) => run.only?.includes(file)));
    });
  }

  /** Runs all files of a suite together, and reuses nothing. From now on `run` answers with that run. */
  async runAfresh(suite: ConfiguredSuite): Promise<SuiteRun> {
    const run = await (await this.#cache()).run(suite, { only: undefined, trace: false, fresh: true });
    remember(this.#runs, suite, () => []).push(run);
    return run;
  }

  /** For shards: from now on `run` answers with these runs, and starts no suite. */
  async adopt(runs: readonly SuiteRun[], grades: Map<TestResult, Proof>): Promise<void> {
    this.grades = grades;
    this.#hasAdoptedRuns = true;
    for (const suite of await this.suites())
      this.#runs.set(
        suite,
        runs.filter(({ name }) => name === suite.name),
      );
  }

  /** What `run` would start and why, and what it would reuse. Nothing runs. */
  async forecast({ tests, trace = false }: TestRequest): Promise<SuiteForecast[]> {
    const [cache, fresh] = [await this.#cache(), this.context.fresh === true];
    return flatMapInTurn(await this.#plan(tests), async ({ suite, only }) => [
      await cache.forecast(suite, { only, trace, fresh }),
    ]);
  }

  /** Notes files that a later subject will ask for, so that one start of a runner serves all. Undefined means all. */
  expect(files: readonly string[] | undefined): void {
    this.#expected = files && this.#expected && new Set([...this.#expected, ...files]);
  }

  /** Runs the files of those of these tests that were reused, as if they had no result. False if there is none. */
  async rerunReused(tests: readonly TestResult[], trace: boolean): Promise<boolean> {
    if (tests.length === 0) return false;
    const wanted = new Set(tests);
    let hasRun = false;
    for (const [suite, runs] of this.#runs) {
      for (const [index, run] of runs.entries()) {
        const reused = run.tests.filter((test) => wanted.has(test) && run.kept?.get(test.file)?.origin);
        if (reused.length === 0) continue;
        runs[index] = await (await this.#cache()).repeat(suite, run, unique(reused.map(({ file }) => file)), trace);
        hasRun = true;
      }
    }
    return hasRun;
  }

  /** An executor that may edit its checkout, or hold other source than the working tree's. `in_place` allows neither. */
  async isolated(): Promise<Executor> {
    const { settings, root } = this.context;
    if (!settings.checkout?.in_place) return this;
    this.#isolated ??= new Executor(
      { ...this.context, settings: isolateSettings(settings, root, await this.suites()) },
      this.snapshot,
    );
    return this.#isolated;
  }

  /** The checkout as it stands. Rejects with `SetupFailure` when `checkout.setup` fails. */
  workspace(): Promise<Workspace> {
    this.#workspace ??= import("./checkout/open.ts").then(({ openWorkspace }) =>
      openWorkspace({ ...this.context, snapshot: this.snapshot }),
    );
    return this.#workspace;
  }

  /** Runs `work` in a pristine checkout, so that no check sees what another left behind. */
  async pristine<T>(work: (context: CheckContext) => Promise<T>): Promise<T> {
    await (await this.workspace()).reset();
    return work(await this.checkContext());
  }

  /** Runs a command in the checkout as the last one left it. If setup failed, it "could not start". */
  async exec(command: string, options?: CommandOptions): Promise<Observation> {
    try {
      return await observe(await this.checkContext(), command, options);
    } catch (error) {
      const { summary, evidence } = this.afterSetupFailure(error);
      const silent = {
        exitCode: undefined,
        stdout: "",
        stderr: summary,
        output: summary,
        truncated: false,
        durationMs: 0,
      };
      return { ...silent, command, ending: "missing", ended: "could not start", evidence: evidence[0] };
    }
  }

  /** Undoes what commands did to the checkout. */
  async reset(): Promise<void> {
    await (await this.#opened())?.reset();
  }

  /** What the checkout lacks, if one was opened. */
  async warnings(): Promise<readonly string[]> {
    return (await this.#opened())?.warnings ?? [];
  }

  /** A failed setup as an unobserved check. Any other error is thrown on. */
  afterSetupFailure(error: unknown): CheckResult & { evidence: [CheckResult["evidence"][number]] } {
    if (!(error instanceof SetupFailure)) throw error;
    this.hasFailedSetup = true;
    const evidence = this.context.evidence.add("output", error.command, `$ ${error.command}\n${error.output}`);
    const summary = `${error.message} ${reasonIn(error.output)}`.trim();
    return { status: "unobserved", summary, evidence: [evidence], rerun: error.command };
  }

  async assertUnchanged(): Promise<void> {
    await (await this.#opened())?.assertUnchanged();
  }

  /** Gives the checkout back. What the suites showed is kept. */
  async close(): Promise<void> {
    const workspace = await this.#opened();
    this.#workspace = undefined;
    await workspace?.close();
    await this.#isolated?.close();
  }

  /** What a command needs to run in the checkout as it stands. */
  async checkContext(): Promise<CheckContext> {
    const workspace = await this.workspace();
    const { Repointer } = await import("./checkout/repoint.ts");
    const repointer = workspace.inPlace ? undefined : new Repointer(this.context.repository, workspace.folder);
    const setup = this.context.settings.checkout?.setup;
    return { ...this.context, workspace, repoint: repointer && ((env) => repointer.environment(env, setup)) };
  }

  async #opened(): Promise<Workspace | undefined> {
    return this.#workspace?.catch(() => undefined);
  }

  async #plan(tests: TestRequest["tests"]): Promise<{ suite: ConfiguredSuite; only?: string[] }[]> {
    const suites = (await this.suites()).filter((suite) => tests === undefined || reportsTests(suite));
    return flatMapInTurn(suites, async (suite) => {
      const only = typeof tests === "object" && suite.runner ? await this.#filesOf(suite, tests) : undefined;
      return only?.length === 0 ? [] : [{ suite, only }];
    });
  }

  async #filesOf(suite: ConfiguredSuite, files: readonly string[]): Promise<string[]> {
    const suites = await this.suites();
    return files.filter((file) => suitesForFile(suites, file).includes(suite)).sort();
  }

  readonly #cache: () => Promise<ResultCache> = once(async () => {
    const { ResultCache } = await import("./reuse/result-cache.ts");
    const { runWithoutTests } = await import("./checks/suites.ts");
    return new ResultCache({
      ...this.context,
      snapshot: this.snapshot,
      since: this.#created,
      inCheckout: (suite, work) =>
        this.pristine(work).catch((error) => runWithoutTests(suite, this.afterSetupFailure(error))),
    });
  });
}

/** Settings for an isolated checkout in place of the working tree. With no `setup`, it gets the tree's packages. */
function isolateSettings(settings: Settings, root: string, suites: readonly ConfiguredSuite[]): Settings {
  const { setup, copy } = settings.checkout ?? {};
  const packages = unique([".", ...suites.map(({ cwd }) => cwd)])
    .flatMap((folder) => ["node_modules", ".venv"].map((name) => path.posix.join(folder, name)))
    .filter((folder) => fs.existsSync(path.join(root, folder)));
  return {
    ...settings,
    checkout: { ...settings.checkout, in_place: false, copy: copy ?? (setup ? undefined : packages) },
  };
}
