import fs from "node:fs";
import path from "node:path";
import { isRequested, newKey, report, request } from "../../injection/reporter.ts";
import { tracer } from "../../tracing/probe.ts";
import { type FileTask, type Specification, type Task, type TaskError, type Vitest, viteConfig } from "../api.ts";
import { restoreConfiguredReporters } from "../configured-reporters.ts";
import { describeFile, describeTaskError, describeTest, forgiveObsoleteSnapshots } from "../tasks.ts";

export default class VerdictReporter {
  private readonly run = newKey();
  private vitest?: Vitest;

  async onInit(vitest: Vitest): Promise<void> {
    this.vitest = vitest;
    report({ type: "start", run: this.run });
    vitest.config.watch = false;
    for (const { config } of [vitest, ...vitest.projects]) {
      config.includeTaskLocation = true;
      config.snapshotOptions.updateSnapshot = "none";
    }
    if (request.only || request.trace) narrow(vitest);
    if (request.trace || request.focus) addProbe(vitest);
    if (vitest.reporters.length === 1) await restoreConfiguredReporters(vitest);
    if (!("vite" in vitest)) Object.assign(this, legacyHooks(this, vitest, this.run));
    // Vite looks for PostCSS's settings in the background, so the trace cannot simply pause here.
    tracer?.enter({ process: tracer.recorder.key, isSearching: true });
  }

  /** The test files are found, and global setup comes next. */
  onTestRunStart(): void {
    tracer?.resume();
  }

  onTestCaseResult({ task }: { task: Task }): void {
    // Only for progress: a hook may still fail it, and the end of its file tells.
    report(describeTest(task, this.run));
  }

  onTestModuleEnd({ task }: { task: FileTask }): void {
    forgiveObsoleteSnapshots(task);
    report(...describeFile(task, this.run));
  }

  onTestRunEnd(_modules: unknown, errors: readonly TaskError[]): void {
    const all = this.vitest?.state.getFiles() ?? [];
    for (const file of all) report(...describeFile(file, this.run));
    for (const error of errors) {
      // vitest 1 and 2 give the path from the root of the file's own project.
      const ending = path.join("/", error.VITEST_TEST_PATH ?? "");
      const files = all.map(({ filepath }) => filepath).filter((file) => file.endsWith(ending));
      report({
        type: "error",
        files: files.length > 0 ? files : undefined,
        failure: describeTaskError(error, "error"),
      });
    }
    report({ type: "end", run: this.run });
  }
}

/** vitest 1 and 2 call these in place of the hooks above. vitest 3 would call both. */
function legacyHooks(reporter: VerdictReporter, { state }: Vitest, run: string): object {
  // When they find no test file, they exit without calling any hook.
  const endEmptyRun = (): void => report({ type: "end", run });
  process.once("exit", endEmptyRun);
  return {
    onPathsCollected(): void {
      process.off("exit", endEmptyRun);
      reporter.onTestRunStart();
    },
    onTaskUpdate(updates: [id: string][]): void {
      for (const [id] of updates) {
        const task = state.idMap.get(id);
        if (task?.result?.state !== "pass" && task?.result?.state !== "fail") continue;
        if (task.type === "test") reporter.onTestCaseResult({ task });
        else if ("filepath" in task) reporter.onTestModuleEnd({ task: task as FileTask });
      }
    },
    onFinished: (files: unknown, errors: TaskError[] = []) => reporter.onTestRunEnd(files, errors),
  };
}

function addProbe(vitest: Vitest): void {
  const { projects } = vitest;
  // A plain script outside node_modules, which vitest evaluates for each test file and gives its own API.
  const setup = path.join(request.scratch, "verdict-setup.js");
  // vitest 1 would look for its own package from the project's root, where another release may be, or none.
  const own = path.join(fs.realpathSync(process.argv[1] ?? "").replace(/(\/dist)?\/[^/]+$/, ""), "dist/index.js");
  const source = fs.readFileSync(path.join(__dirname, "setup.mjs"), "utf8");
  fs.writeFileSync(setup, "vite" in vitest ? source : source.replace('"vitest"', () => JSON.stringify(own)));
  for (const project of projects.filter(({ config }) => !config.browser?.enabled)) {
    project.provide("verdictProbe", path.join(__dirname, "probe.cjs"));
    project.config.setupFiles.unshift(setup);
    viteConfig(project).server.fs.allow.push(setup);
  }
  // A native bundler has read the configuration.
  for (const config of [vitest, ...projects].map(viteConfig)) {
    for (const file of [config.configFile, ...config.configFileDependencies]) tracer?.recorder.use("module", file);
  }
}

/** The sequencer sees the files after the command's own filters and `--shard`, so this can only leave some out. */
function narrow({ config, coverageProvider, projects }: Vitest): void {
  config.sequence.sequencer = class extends config.sequence.sequencer {
    override async sort(files: Specification[]): Promise<Specification[]> {
      tracer?.resume(true);
      const requested = files.filter((file) => isRequested("moduleId" in file ? file.moduleId : file[1]));
      // The files may belong to another start of vitest in the same command.
      if (request.only && requested.length === 0) config.passWithNoTests = true;
      return super.sort(requested);
    }
  };
  if (coverageProvider?.options?.thresholds) tracer?.keepTogether("its coverage is checked");
  if (projects.some((project) => project.config.isolate === false)) tracer?.keepTogether("its files are not isolated");
  // A part of the suite cannot reach the coverage that is asked of the whole.
  if (request.only && coverageProvider?.options) coverageProvider.options.thresholds = undefined;
}
