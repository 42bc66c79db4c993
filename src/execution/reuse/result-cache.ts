import path from "node:path";
import { remember } from "../../base/collections.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { listFilesUnder } from "../../base/files.ts";
import { listSome, plural } from "../../base/text.ts";
import type { Repository } from "../../repo/git/repository.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { type ConfiguredSuite, loadRunner } from "../../toolchains/choose.ts";
import type { TestRunner } from "../../toolchains/runner.ts";
import { isDependencyFolder } from "../checkout/dependencies.ts";
import type { CheckContext } from "../checks/check.ts";
import { runSuite, type SuiteRun } from "../checks/suites.ts";
import { FAILED, type Keeping, keepListing, keepResults } from "./keep.ts";
import { overlayRun, reusedRun } from "./merge.ts";
import { type Selection, selectTests, type Wanted } from "./select.ts";
import { findSharing, SHARES_FIXTURE } from "./shared-fixtures.ts";
import { type Origin, ResultStore, WHOLE_SUITE } from "./store.ts";
import { type InputsContext, SuiteInputs } from "./suite-inputs.ts";
import { TracedInputs } from "./traced-inputs.ts";

export interface ResultsHost extends InputsContext, Pick<CheckContext, "signal" | "progress"> {
  repository: Repository;
  snapshot: Snapshot;
  /** When the snapshot's checkout can first have been opened. */
  since: number;
  /** Does `work` in a pristine checkout, which is opened only now. */
  inCheckout(suite: ConfiguredSuite, work: (context: CheckContext) => Promise<SuiteRun>): Promise<SuiteRun>;
}

export interface SuiteRequest extends Wanted {
  /** Ignore cached results. Passing results are still stored. */
  fresh: boolean;
}

interface Job {
  configured: ConfiguredSuite;
  runner: TestRunner;
  today: SuiteInputs;
  request: SuiteRequest;
}

/** The results of one snapshot's suites: reused where they still hold, and otherwise made and kept. */
export class ResultCache {
  readonly #host: ResultsHost;
  readonly #store: ResultStore;
  readonly #inputs = new Map<ConfiguredSuite, Promise<SuiteInputs>>();

  constructor(host: ResultsHost) {
    this.#host = host;
    this.#store = new ResultStore(host.repository.commonDir);
  }

  async run(configured: ConfiguredSuite, request: SuiteRequest): Promise<SuiteRun> {
    const { only, trace } = request;
    const job = await this.#prepare(configured, request);
    if (typeof job === "string") {
      return this.#host.inCheckout(configured, (context) =>
        runSuite(context, configured, { only, trace: trace !== false, functions: trace }),
      );
    }
    const first = await this.#select(job);
    if (first.stale.size === 0) return this.#reuse(job, first);

    const { snapshot, signal, progress } = this.#host;
    let hasWaited = false;
    const onWait = (): void => {
      hasWaited = true;
      progress(`Waiting for another run of ${configured.name} on the same source.`);
    };
    const lock = await this.#store.lock(configured.name, await snapshot.sourceDigest(), { signal, onWait });
    try {
      // Another process may have cached these results while this one waited.
      const selection = hasWaited ? await this.#select(job) : first;
      if (selection.stale.size === 0) return this.#reuse(job, selection);
      return await this.#host.inCheckout(configured, async (context) => {
        // The runner may start several times, and what an earlier start left behind is this run's too.
        const started = Date.now();
        return { ...(await this.#runStale(context, job, selection)), started };
      });
    } finally {
      await lock.release();
    }
  }

  /** `earlier`, with new results for some of its files. */
  async repeat(configured: ConfiguredSuite, earlier: SuiteRun, only: string[], trace: boolean): Promise<SuiteRun> {
    const later = await this.run(configured, { only, trace, fresh: true });
    return overlayRun(earlier, later.complete ? later : { ...later, only });
  }

  /** What `run` would do. Nothing runs. */
  async forecast(configured: ConfiguredSuite, request: SuiteRequest): Promise<SuiteForecast> {
    const job = await this.#prepare(configured, request);
    if (typeof job === "string") {
      const files = configured.runner && request.only ? request.only : [undefined];
      return { suite: configured.name, run: files.map((file) => ({ file, reason: job })), reused: [] };
    }
    const { held, stale } = await this.#select(job);
    return {
      suite: configured.name,
      run: [...stale].map(([file, reason]) => ({ file: file || undefined, reason })),
      reused: [...held].flatMap(([file, { tests }]) => (tests.length > 0 ? file : [])),
    };
  }

  /** Gives a reason in place of a job when nothing of this suite can be reused. */
  async #prepare(configured: ConfiguredSuite, request: SuiteRequest): Promise<Job | string> {
    if (configured.suite.reuse === false) return "its suite has reuse: false";
    const runner = await loadRunner(configured);
    if (!runner?.capabilities.trace || !runner.capabilities.select) return "its runner cannot be traced";
    const today = await remember(this.#inputs, configured, () =>
      SuiteInputs.read(this.#host, this.#host.snapshot, configured),
    );
    return { configured, runner, today, request };
  }

  async #select({ configured, today, request }: Job): Promise<Selection> {
    const { snapshot, settings } = this.#host;
    today.refresh();
    if (!request.fresh && settings.reuse !== false)
      return selectTests({ store: this.#store, suite: configured.name, snapshot, today, wanted: request });
    const files = request.only ?? [WHOLE_SUITE];
    const reason = request.fresh ? "a fresh run was asked for" : "verdict.yaml has reuse: false";
    return { held: new Map(), stale: new Map(files.map((file) => [file, reason])) };
  }

  #reuse({ configured, runner, request }: Job, { held }: Selection): SuiteRun {
    for (const [file, entry] of held) {
      const { name: _, trace, edited, ...result } = entry;
      if (edited) this.#store.add(configured.name, file, result, trace);
      else this.#store.noteUse(configured.name, entry);
    }
    const count = [...held.values()].filter(({ tests }) => tests.length > 0).length;
    if (count > 0) this.#host.progress(`Reusing ${configured.name}: the results of ${plural(count, "test file")}`);
    return reusedRun(configured, runner, held, request.only);
  }

  async #runStale(context: CheckContext, job: Job, selection: Selection): Promise<SuiteRun> {
    const { configured, today, request } = job;
    const only = chooseFiles(context, job, selection);
    const started = Date.now();
    const made = await runSuite(
      context,
      configured,
      { only, trace: true, functions: request.trace },
      only && describeStale(selection),
    );

    if (made.only && !request.only && (made.sharedTrace?.together || this.#mayNeedOthers(job, made))) {
      await context.workspace.reset();
      return this.#runStale(context, job, { ...selection, held: new Map() });
    }

    today.refresh();
    const traced = new TracedInputs(context, today, { prepared: this.#host.since, started });
    const held = new Map(only ? selection.held : []);
    const unloaded = selection.unloaded?.filter((module) => !hasLoaded(made, module)) ?? [];
    const doubted = [
      ...[...held]
        .filter(([, { edited }]) => edited?.some((module) => unloaded.includes(module)))
        .map(([file]) => [file, "a module did not load"] as const),
      ...[...held]
        .filter(([, result]) => traced.disturbs(result))
        .map(([file]) => [file, "something that it uses changed during the run"] as const),
      ...findSharing(held, made.traces ?? []).map((file) => [file, SHARES_FIXTURE] as const),
    ];
    for (const [file] of doubted) held.delete(file);
    if (doubted.length > 0 && made.complete) {
      await context.workspace.reset();
      return this.#runStale(context, job, { ...selection, held, stale: new Map([...selection.stale, ...doubted]) });
    }

    const reused = this.#reuse(job, { ...selection, held });
    const isPinned = !((await orRefusal(() => context.workspace.assertUnchanged())) instanceof Refusal);
    if (!isPinned) return overlayRun(reused, made);
    const keeping: Keeping = {
      store: this.#store,
      suite: configured.name,
      today,
      functions: request.trace,
      traced,
      origin: this.#describeOrigin(),
    };
    const asked = [...selection.stale.keys()];
    const kept = { ...made, kept: keepResults(keeping, made, asked) };
    const run = reused.tests.length > 0 || !request.only ? overlayRun(reused, kept) : kept;
    if (!run.only) keepListing(keeping, made, run);
    const { snapshot } = this.#host;
    const counted = made.traces?.filter(({ calls, together }) => calls && !together) ?? [];
    if (snapshot.isUncommitted && counted.length > 0) {
      const { FunctionSelection } = await import("./by-function.ts");
      await new FunctionSelection(this.#store, snapshot, today).keepOutlines(counted);
    }
    this.#store.prune();
    return run;
  }

  /** A file that has passed before, and fails now, may only lack what the files that were left out set up. */
  #mayNeedOthers({ configured, runner }: Job, { tests }: SuiteRun): boolean {
    const failed = tests.filter(({ status }) => status === "failed");
    const hasPassed = (file: string): boolean =>
      [...this.#store.entries(configured.name, file)].some(({ unknown }) => unknown !== FAILED);
    return runner.capabilities.sharesProcess === true && failed.some(({ file }) => hasPassed(file));
  }

  #describeOrigin(): Origin {
    const { revision, commit, isUncommitted } = this.#host.snapshot;
    return { revision, snapshot: isUncommitted ? commit : undefined, finished_at: new Date().toISOString() };
  }
}

/** The files to name to the runner, which runs those that its command would. Undefined runs the suite whole. */
function chooseFiles({ workspace }: CheckContext, { today, request }: Job, selection: Selection): string[] | undefined {
  const { held, stale, known } = selection;
  if (!request.only && held.size === 0) return undefined;
  if (!stale.has(WHOLE_SUITE)) return [...stale.keys()];
  // A command that builds its own test files has not made them yet.
  const mayBuildTests = !today.isPlain && !known?.every((file) => today.tree.holds(file));
  return mayBuildTests ? undefined : listFiles(workspace.folder).filter((file) => !held.has(file));
}

function hasLoaded({ traces = [], sharedTrace }: SuiteRun, module: string): boolean {
  return [...traces, sharedTrace].some((trace) => trace?.calls?.[module]);
}

/** Every file of a checkout that could be a test. */
export function listFiles(root: string): string[] {
  return listFilesUnder(root, "", (folder) => {
    const name = path.basename(folder);
    return name === ".git" || (name !== "vendor" && isDependencyFolder(root, folder));
  });
}

function describeStale({ stale }: Selection): string {
  const files = [...stale.keys()].filter(Boolean);
  return listSome([...files, ...(stale.has(WHOLE_SUITE) ? ["any new test file"] : [])], 2);
}

/** What a run of a suite would do. */
export interface SuiteForecast {
  suite: string;
  /** With no `file`, the reason is about the suite as a whole. */
  run: { file?: string; reason: string }[];
  reused: string[];
}
