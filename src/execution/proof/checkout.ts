import fs from "node:fs";
import path from "node:path";
import { groupBy, once, unique } from "../../base/collections.ts";
import { toMilliseconds } from "../../base/duration.ts";
import { ifPresent, resolveInside } from "../../base/files.ts";
import { plural } from "../../base/text.ts";
import { SetupFailure, type Workspace } from "../../repo/git/workspace.ts";
import { type TestResult, totalDuration } from "../../toolchains/result.ts";
import type { RunRequest } from "../../toolchains/runner.ts";
import type { SuiteRun } from "../checks/suites.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { ProofRuns } from "./proof-runs.ts";
import { Switchboard } from "./switchboard.ts";

/** New content by path, from the root or absolute. Undefined removes the file. */
export type FileEdits = ReadonlyMap<string, string | Uint8Array | undefined>;

const DEFAULT_BUDGET = "5m";
/** A break can make a loop endless. A run gets this, plus what the first run took, plus three times its tests' time. */
const TIME_LIMIT_MS = 30_000;
/** The first run shows how long the runner takes to start and to compile, which the tests' own times leave out. */
const FIRST_RUN_LIMIT_MS = 120_000;

export const NO_EDITS: FileEdits = new Map();

/** The isolated checkout, while it holds edits. Whatever it builds or runs is confined. */
export class EditedCheckout {
  readonly switchboard = new Switchboard();
  readonly #context: ProofRuns;
  readonly #sandbox: Sandbox;
  #deadline: number | undefined;
  readonly #passesConfined = new Map<TestResult, boolean>();
  readonly #startLimitBySuite = new Map<string, number>();
  #edited: Workspace | undefined;
  #applied: { edits: FileEdits; changes: string } | undefined;

  constructor(context: ProofRuns, sandbox: Sandbox) {
    this.#context = context;
    this.#sandbox = sandbox.sharing(this.switchboard.folder);
  }

  get isConfined(): boolean {
    return !this.#sandbox.isOff;
  }

  /** The budget starts when this is first asked, so the runs that find out what the tests use are not part of it. */
  get isOutOfTime(): boolean {
    const now = Date.now();
    this.#deadline ??= now + toMilliseconds(this.#context.settings.proof?.budget ?? DEFAULT_BUDGET);
    return now >= this.#deadline;
  }

  /** Makes the checkout the snapshot plus these edits. False if it then does not build. */
  async apply(edits: FileEdits, needsBuild: boolean): Promise<boolean> {
    const workspace = await this.#context.executor.workspace();
    if (workspace.inPlace) throw new Error("A proof must not edit the working tree.");
    const listChanges = async (): Promise<string> => (await workspace.changes()).join("\0");
    // What an earlier run left behind could fail a test, and pass for a break that it noticed.
    const isIntact = [...edits.keys()].filter(path.isAbsolute).every(fs.existsSync);
    if (isIntact && this.#applied?.edits === edits && this.#applied.changes === (await listChanges())) return true;
    this.#applied = undefined;
    this.#edited = workspace;
    await workspace.reset();
    workspace.touch();
    for (const [file, content] of edits) {
      const folder = path.isAbsolute(file) ? path.dirname(file) : resolveInside(workspace.folder, path.dirname(file));
      writeEdit(path.join(folder, path.basename(file)), content);
    }
    try {
      if (needsBuild) await workspace.rebuild(this.#sandbox.buildShellIn(workspace));
    } catch (error) {
      if (error instanceof SetupFailure) return false;
      throw error;
    }
    this.#applied = { edits, changes: await listChanges() };
    return true;
  }

  /**
   * Runs these tests again, and gives what became of each; one that was not reported has no entry. By default the
   * other tests of their files run too, since a test may need what an earlier one left.
   */
  async run(tests: readonly TestResult[], toRun = this.withNeighbours(tests)): Promise<Map<TestResult, TestResult>> {
    const outcomes = new Map<TestResult, TestResult>();
    for (const [suite, own] of groupBy(tests, ({ suite }) => suite)) {
      const all = toRun.filter((each) => each.suite === suite);
      const request = {
        only: unique(own.map(({ file }) => file)),
        focus: unique(all.map(({ id }) => id)),
        builds: this.switchboard.folder,
      };
      const [started, limit] = [Date.now(), this.#startLimitBySuite.get(suite)];
      const run = await this.runSuite(suite, request, (limit ?? FIRST_RUN_LIMIT_MS) + 3 * totalDuration(all));
      // A first run that hung says nothing about the start.
      this.#startLimitBySuite.set(suite, limit ?? TIME_LIMIT_MS + (run.complete ? Date.now() - started : 0));
      const byId = groupBy(run.tests, ({ id }) => id);
      for (const test of own) {
        const namesakes = byId.get(test.id) ?? [];
        const same = namesakes.length === 1 ? namesakes : namesakes.filter(({ line }) => line === test.line);
        const outcome = same.find(({ status }) => status !== "passed") ?? same[0];
        if (outcome) outcomes.set(test, outcome);
      }
    }
    return outcomes;
  }

  runSuite(suite: string, request: RunRequest, timeoutMs?: number): Promise<SuiteRun> {
    return this.#context.runInSandbox(this.#sandbox, suite, request, timeoutMs);
  }

  /** Records that these tests were seen to pass in the sandbox, which spares `findBlocked` a run. */
  markConfinable(tests: readonly TestResult[]): void {
    for (const test of tests) this.#passesConfined.set(test, true);
  }

  /** Those of these passing tests that do not pass in the sandbox, even with no edit. */
  async findBlocked(tests: readonly TestResult[]): Promise<TestResult[]> {
    if (!this.isConfined) return [];
    const untried = tests.filter((test) => !this.#passesConfined.has(test));
    if (untried.length > 0) {
      this.#context.progress(`Proving: running ${plural(untried.length, "test")} in the sandbox, with nothing broken`);
      await this.apply(NO_EDITS, false);
      const outcomes = await this.run(untried);
      for (const test of untried) this.#passesConfined.set(test, outcomes.get(test)?.status === "passed");
    }
    return tests.filter((test) => !this.#passesConfined.get(test));
  }

  /** After an edit did not build: why the sandbox is to blame, if the project does not build there with no edit either. */
  readonly explainBlockedBuild: () => Promise<string | undefined> = once(async () =>
    !this.isConfined || (await this.apply(new Map(), true))
      ? undefined
      : "The project does not build in the sandbox, which has no network. Keep downloads in checkout.setup, and move the build to checkout.build.",
  );

  /** Takes the edits out again. */
  async close(): Promise<void> {
    this.switchboard.remove();
    await this.#edited?.reset();
  }

  /** These tests, and the others in their files. */
  withNeighbours(tests: readonly TestResult[]): TestResult[] {
    const files = new Set(tests.map(({ file }) => file));
    const runs = unique(tests.map(({ suite }) => suite)).flatMap((suite) => this.#context.earlierRuns(suite));
    const all = [...runs.flatMap((run) => run.tests.filter(({ file }) => files.has(file))), ...tests];
    return [...new Map(all.map((test) => [`${test.suite} ${test.id}`, test])).values()];
  }
}

/** The file is replaced, never written through: it may be a link to one outside the checkout. */
function writeEdit(file: string, content: string | Uint8Array | undefined): void {
  const stats = ifPresent(() => fs.lstatSync(file));
  fs.rmSync(file, { force: true, recursive: true });
  if (content === undefined) return;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content, { mode: stats?.isFile() ? stats.mode : undefined });
}
