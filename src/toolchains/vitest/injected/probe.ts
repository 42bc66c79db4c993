import { countCalls, FileProbe, tracer } from "../../tracing/probe.ts";
import type { Task, TestApi, WorkerState } from "../api.ts";
import { listTitles } from "../tasks.ts";

export function followFile({ afterAll, beforeAll, beforeEach, expect }: TestApi, worker: WorkerState): void {
  const probe = new FileProbe(worker.filepath);
  const { coverage } = worker.config;
  probe.shareProcess();
  probe.enter();
  tracer?.watchChildren();
  countCalls(coverage.enabled && coverage.provider !== "istanbul");

  const skipOthers = (task: Task): void => {
    if (task.type === "test" && task.mode === "run" && !probe.isInFocus(listTitles(task))) task.mode = "skip";
    task.tasks?.forEach(skipOthers);
  };
  beforeAll(function () {
    // biome-ignore lint/complexity/noArguments: vitest 1 gives the file only here, and vitest 4 reads a parameter as a list of fixtures.
    skipOthers(worker.current?.file ?? arguments[0]);
  });
  beforeEach(({ task, expect: ownExpect, onTestFinished }) => {
    probe.startTest(task, listTitles(task));
    const finish = (): void => {
      // A test's own `expect` and the global one count apart.
      task.meta.verdictAssertions = expect.getState().assertionCalls + ownExpect.getState().assertionCalls;
      probe.endTest(task);
    };
    onTestFinished?.(finish);
    return onTestFinished ? undefined : finish;
  });
  afterAll(() => {
    // V8 does not know the modules that were loaded before this, nor styles and the like.
    for (const id of (worker.evaluatedModules?.idToModuleMap ?? worker.moduleCache)?.keys() ?? []) {
      const file = id.replace(/^mock:/, "").replace(/\?.*/, "");
      if (file.startsWith("/")) tracer?.recorder.use("module", file);
    }
    probe.end(false);
  });
}
