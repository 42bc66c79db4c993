import { mapLimited, remember, unique } from "../../base/collections.ts";
import type { SuiteRun } from "../../execution/checks/suites.ts";
import type { SuiteForecast } from "../../execution/reuse/forecast.ts";
import type { SuiteResults } from "../../execution/reuse/suite-results.ts";
import { type ConfiguredSuite, reportsTests, suitesForFile } from "../../toolchains/choose.ts";
import type { TestResult } from "../../toolchains/result.ts";

/** The suite runs of one pin. No test file runs twice, however many subjects ask for it. */
export class TestRuns {
  readonly suites: readonly ConfiguredSuite[];
  readonly #results: SuiteResults;
  readonly #fresh: boolean;
  readonly #runs = new Map<ConfiguredSuite, SuiteRun[]>();
  readonly #expected = new Set<string>();
  #expectsAll = false;
  #traces = false;

  constructor(suites: readonly ConfiguredSuite[], results: SuiteResults, fresh: boolean) {
    this.suites = suites;
    this.#results = results;
    this.#fresh = fresh;
  }

  /** Whether any suite tells of each test, so that a test can be bound at all. */
  get reportsTests(): boolean {
    return this.suites.some(reportsTests);
  }

  /** Notes files that a later subject will ask for, so that one start of a runner serves all. Undefined means all. */
  expect(files: readonly string[] | undefined): void {
    this.#expectsAll ||= files === undefined;
    for (const file of files ?? []) this.#expected.add(file);
  }

  /** From now on, runs also record which code each test runs, which spares a proof a run of its own. */
  startTracing(): void {
    this.#traces = true;
  }

  /** The runs so far. */
  get made(): SuiteRun[] {
    return [...this.#runs.values()].flat();
  }

  /** Every suite, whole. */
  all(): Promise<SuiteRun[]> {
    return mapLimited(this.suites, 1, (suite) => this.#whole(suite));
  }

  /** The runs that hold these test files, or all tests. A suite with no adapter cannot be narrowed, and runs whole. */
  async covering(files: readonly string[] | undefined): Promise<SuiteRun[]> {
    const runs = await mapLimited(this.suites.filter(reportsTests), 1, async (suite) => {
      if (!files || !suite.runner) return this.#whole(suite);
      const own = this.#ownFiles(suite, files);
      if (own.length === 0) return [];
      return this.#expectsAll ? this.#whole(suite) : this.#part(suite, own);
    });
    return runs.flat();
  }

  /** Runs the files of those of these tests that were reused, as if they had no result. False if there is none. */
  async repeat(tests: readonly TestResult[]): Promise<boolean> {
    const wanted = new Set(tests);
    let hasRun = false;
    for (const [suite, runs] of this.#runs) {
      for (const [index, run] of runs.entries()) {
        const reused = run.tests.filter((test) => wanted.has(test) && run.kept?.get(test.file)?.origin);
        if (reused.length === 0) continue;
        runs[index] = await this.#results.repeat(suite, run, unique(reused.map(({ file }) => file)), this.#traces);
        hasRun = true;
      }
    }
    return hasRun;
  }

  /** What `covering` would run and why, and what it would reuse. Nothing runs. */
  async explain(files?: readonly string[]): Promise<SuiteForecast[]> {
    const forecasts = await mapLimited(files ? this.suites.filter(reportsTests) : this.suites, 1, async (suite) => {
      const only = files && suite.runner && this.#ownFiles(suite, files).sort();
      if (only?.length === 0) return [];
      return this.#results.forecast(suite, { only, trace: this.#traces, fresh: this.#fresh });
    });
    return forecasts.flat();
  }

  #start(suite: ConfiguredSuite, only: readonly string[] | undefined): Promise<SuiteRun> {
    return this.#results.run(suite, { only, trace: this.#traces, fresh: this.#fresh });
  }

  async #whole(suite: ConfiguredSuite): Promise<SuiteRun> {
    const runs = remember(this.#runs, suite, () => []);
    const known = runs.find(({ only }) => !only);
    if (known) return known;
    const run = await this.#start(suite, undefined);
    runs.push(run);
    return run;
  }

  async #part(suite: ConfiguredSuite, files: readonly string[]): Promise<SuiteRun[]> {
    const runs = remember(this.#runs, suite, () => []);
    const isNew = (file: string): boolean => !runs.some(({ only }) => !only || only.includes(file));
    if (files.some(isNew)) {
      const wanted = unique([...files, ...this.#ownFiles(suite, [...this.#expected])]);
      runs.push(await this.#start(suite, wanted.filter(isNew).sort()));
    }
    const whole = runs.find(({ only }) => !only);
    return whole ? [whole] : runs.filter(({ only }) => files.some((file) => only?.includes(file)));
  }

  #ownFiles(suite: ConfiguredSuite, files: readonly string[]): string[] {
    return files.filter((file) => suitesForFile(this.suites, file).includes(suite));
  }
}
