import { countCalls, FileProbe, tracer } from "../../tracing/probe.ts";
import type { GlobalConfig, ProjectConfig, TestEnvironment } from "../api.ts";
import { FileObserver, listTitles } from "../observe.ts";
import { watchResolver } from "../watch-resolver.ts";

/** Stands in for the project's `testRunner`, outside the sandbox, where a failed `afterAll` can be told its group. */
export default async function runFile(
  globalConfig: GlobalConfig,
  config: ProjectConfig,
  environment: TestEnvironment,
  runtime: unknown,
  file: string,
  ...rest: unknown[]
): Promise<unknown> {
  const observer = new FileObserver(file);
  const probe = new FileProbe(file, environment.global.process.env);
  const ownHandler = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    const { name, test } = event;
    if (test && name === "test_start" && !probe.isInFocus(listTitles(test))) test.mode = "skip";
    if (test && name === "test_start") probe.startTest(test, listTitles(test));
    if (/^test_(done|skip|todo)$/.test(name)) probe.endTest(test);
    observer.handle(event, state);
    return ownHandler?.(event, state);
  };
  const loaded = require(globalConfig.projectTestRunners[config.id] ?? "");
  probe.enter();
  if (tracer) watchResolver(tracer.recorder);
  countCalls(probe.followsTests, globalConfig.collectCoverage && globalConfig.coverageProvider === "v8");
  try {
    const result = await (loaded.default ?? loaded)(globalConfig, config, environment, runtime, file, ...rest);
    observer.finish();
    return result;
  } finally {
    probe.end(true);
  }
}
