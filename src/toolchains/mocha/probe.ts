import type { EventEmitter } from "node:events";
import { remember } from "../../base/collections.ts";
import { FileProbe, tracer } from "../tracing/probe.ts";
import type { Runnable, Suite } from "./api.ts";

/** Tells the probes which test is running. What happens outside tests and hooks counts for all files. */
export function probeRun(runner: EventEmitter, root: Suite): void {
  const probes = new Map<string, FileProbe>();
  const findProbe = ({ file = "" }: Runnable): FileProbe =>
    remember(probes, file, () => {
      const probe = new FileProbe(file);
      probe.shareProcess();
      return probe;
    });
  const skipOthers = (suite: Suite): void => {
    suite.tests = suite.tests.filter((test) => findProbe(test).isInFocus(test.titlePath()));
    suite.suites.forEach(skipOthers);
  };
  skipOthers(root);

  // A test's `afterEach` hooks run after its own end, so it lasts until something else begins.
  let current: Runnable | undefined;
  const endTest = (): void => {
    if (!current) return;
    findProbe(current).endTest(current);
    tracer?.resume();
    current = undefined;
  };
  runner.on("test", (test: Runnable) => {
    endTest();
    current = test;
    findProbe(test).startTest(test, test.titlePath());
  });
  const endHook = (): void => {
    tracer?.enter({ process: tracer.recorder.key });
  };
  runner.on("hook", ({ title, file = "" }: Runnable) => {
    if (!/^"(before|after) all"/.test(title)) return;
    endTest();
    probes.get(file)?.enter();
  });
  runner.on("hook end", () => current ?? endHook());
  runner.on("suite", endTest).on("suite end", endTest);
  runner.on("end", () => {
    for (const probe of probes.values()) probe.end(false);
  });
}
