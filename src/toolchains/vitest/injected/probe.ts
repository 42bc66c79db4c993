import { countCalls, FileProbe, tracer } from "../../tracing/probe.ts";
import type { Task, TestApi, WorkerState } from "../api.ts";
import { listTitles } from "../tasks.ts";

const BUILT_IN_ENVIRONMENTS = ["node", "jsdom", "happy-dom", "edge-runtime"];

export function followFile({ beforeAll, beforeEach, expect }: TestApi, worker: WorkerState): void {
  const probe = new FileProbe(worker.filepath);
  const { coverage } = worker.config;
  probe.takeTurn();
  probe.enter();
  tracer?.watchChildren();
  countCalls(probe.followsTests, coverage.enabled && coverage.provider !== "istanbul");
  // Any other environment may have run its own copy of a module before the counting began.
  if (!BUILT_IN_ENVIRONMENTS.includes(worker.ctx?.environment?.name ?? ""))
    tracer?.recorder.record({ type: "uncounted" });

  const skipOthers = (task: Task): void => {
    if (task.type === "test" && task.mode === "run" && !probe.isInFocus(listTitles(task))) task.mode = "skip";
    task.tasks?.forEach(skipOthers);
  };
  const end = (): void => {
    // V8 does not know the modules that were loaded before this, nor styles and the like.
    for (const id of (worker.evaluatedModules?.idToModuleMap ?? worker.moduleCache)?.keys() ?? []) {
      const [file = "", query] = id.replace(/^mock:/, "").split("?");
      if (!file.startsWith("/")) continue;
      tracer?.recorder.use("module", file);
      if (query !== undefined) tracer?.recorder.use("text", file);
    }
    probe.end(false);
  };
  beforeAll(function () {
    // biome-ignore lint/complexity/noArguments: vitest 1 gives the file only here, and vitest 4 reads a parameter as a list of fixtures.
    const file: Task = worker.current?.file ?? arguments[0];
    skipOthers(file);
    afterCleanup(file, end);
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
}

/** Cleanup functions and fixtures still run after the last `afterAll`. Setting a file's duration is vitest's last step. */
function afterCleanup({ result = { state: "run" } }: Task, finish: () => void): void {
  Object.defineProperty(result, "duration", {
    configurable: true,
    set(value) {
      Object.defineProperty(result, "duration", { value, writable: true, enumerable: true });
      finish();
    },
  });
}
