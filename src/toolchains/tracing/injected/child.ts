// Preloaded into the Node programs and threads that a traced process starts.
import { getEnvironmentData, isMainThread } from "node:worker_threads";
import { THREAD_DATA } from "../recorder.ts";
import { afterExit, openTracer, usesNodeCoverage } from "../tracer.ts";
import { CHILD_OPTION, type ChildOrder, ORDER_VARIABLE } from "../watch-children.ts";

const { env } = process;
const text = env[ORDER_VARIABLE];

if (!isMainThread) {
  // Loaders such as tsx read modules in a thread of their own.
  const order = getEnvironmentData(THREAD_DATA) as ChildOrder | undefined;
  if (order?.scope) openTracer(order, order.scope);
} else if (text) {
  // The program sees the environment that it was given.
  delete env[ORDER_VARIABLE];
  env.NODE_OPTIONS = env.NODE_OPTIONS?.replace(CHILD_OPTION, "").trim() ?? "";
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
  trace(JSON.parse(text));
}

function trace({ scope, key, ...folders }: ChildOrder): void {
  // A program may outlive the run, and start others after its folder is gone.
  if (!require("node:fs").existsSync(folders.scratch)) return;
  const tracer = openTracer(folders, scope);
  if (!key) {
    tracer.becomeRunner();
    return;
  }
  tracer.watchChildren();
  tracer.countCalls(usesNodeCoverage() ? "none" : "first");
  afterExit(() => {
    tracer.leave(true);
    tracer.recorder.record({ type: "done", key }, scope);
  });
}
