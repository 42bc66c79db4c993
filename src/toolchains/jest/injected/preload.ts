import path from "node:path";
import { onModuleLoad, passPreloadOn, stopPreload } from "../../injection/preload.ts";
import { newKey, report, request } from "../../injection/reporter.ts";
import type { Launch } from "../../injection/spawn.ts";
import { tracer } from "../../tracing/probe.ts";
import { traceChild } from "../../tracing/watch-children.ts";
import type { GlobalConfig, ProjectConfig } from "../api.ts";
import { projectSequencer } from "../project-sequencer.ts";

interface Configs {
  globalConfig: GlobalConfig;
  configs: ProjectConfig[];
}

passPreloadOn();
tracer?.joinCommand();
// Flags would replace the project's own reporters and setup. Amending what Jest has resolved keeps them, and
// reaches the programs that wrap Jest.
onModuleLoad<{ readConfigs(...args: unknown[]): Promise<Configs> }>(/\/jest-config\/build\/index\.js$/, (exports) => {
  const { readConfigs } = exports;
  exports.readConfigs = async (...args) => {
    exports.readConfigs = readConfigs;
    stopPreload();
    tracer?.becomeRunner(traceWorker);
    const resolved = await readConfigs(...args);
    if (resolved.globalConfig.collectCoverage && resolved.globalConfig.coverageThreshold)
      tracer?.keepTogether("its coverage is checked");
    // Jest now indexes every file of the project. The sequencer resumes.
    tracer?.pause();
    return amend(resolved);
  };
});

/** A worker must be traced from its start, since Jest keeps copies of the `fs` functions. */
function traceWorker(command: string, launch?: Launch): boolean {
  if (!tracer || !launch || !command.includes("/jest-worker/")) return false;
  traceChild(tracer.recorder, launch);
  return true;
}

function amend(resolved: Configs): Configs {
  const { globalConfig, configs } = resolved;
  const run = newKey();
  report({ type: "start", run });
  // Without a file to run, Jest ends before it makes its reporters.
  process.on("exit", (code) => code === 0 && report({ type: "end", run }));
  const amended = {
    ...globalConfig,
    reporters: [...(globalConfig.reporters ?? [["default", {}]]), [path.join(__dirname, "reporter.cjs"), { run }]],
    updateSnapshot: "none",
    watch: false,
    watchAll: false,
    projectTestRunners: Object.fromEntries(configs.map(({ id, testRunner }) => [id, testRunner])),
    ...((request.only || request.trace) && { testSequencer: path.join(__dirname, "sequencer.cjs") }),
    // The files may belong to another start of Jest, and a part of the suite cannot reach the coverage of the whole.
    ...(request.only && {
      passWithNoTests: true,
      coverageThreshold: undefined,
    }),
  } satisfies GlobalConfig & Record<string, unknown>;
  projectSequencer.file = globalConfig.testSequencer;
  const testRunner = path.join(__dirname, "test-runner.cjs");
  return { ...resolved, globalConfig: amended, configs: configs.map((config) => ({ ...config, testRunner })) };
}
