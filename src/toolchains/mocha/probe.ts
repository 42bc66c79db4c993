import type { EventEmitter } from "node:events";
import { remember } from "../../base/collections.ts";
import { FileProbe, tracer } from "../tracing/probe.ts";
import type { Runnable, Suite } from "./api.ts";

// A closure can hold anything that one file leaves for the next, and nothing outside the closure can look into it.
const SHARES_STATE = "mocha runs its files in one process, where each may leave state for the next";

/** Tells the probes which file and test are running. What happens outside the files counts for all of them. */
export function probeRun(runner: EventEmitter, root: Suite): void {
  const probes = new Map<string, FileProbe>();
  const findProbe = ({ file = "" }: Runnable): FileProbe => remember(probes, file, () => new FileProbe(file));
  const skipOthers = (suite: Suite): void => {
    suite.tests = suite.tests.filter((test) => findProbe(test).isInFocus(test.titlePath()));
    suite.suites.forEach(skipOthers);
  };
  skipOthers(root);

  let active: FileProbe | undefined;
  const enter = (probe: FileProbe | undefined): void => {
    if (probe === active) return;
    active = probe;
    probe?.takeTurn();
    if (probe) probe.enter();
    else tracer?.enter({ process: tracer.recorder.key });
  };
  // A test's `afterEach` hooks run after its own end, so it lasts until something else begins.
  let current: Runnable | undefined;
  const endTest = (): void => {
    if (current) findProbe(current).endTest(current);
    current = undefined;
  };
  runner.on("test", (test: Runnable) => {
    endTest();
    enter(findProbe(test));
    current = test;
    active?.startTest(test, test.titlePath());
  });
  runner.on("hook", ({ title, file = "", parent }: Runnable) => {
    if (!/^"(before|after) all"/.test(title)) return;
    endTest();
    enter(parent === root ? undefined : probes.get(file));
  });
  runner.on("suite", endTest).on("suite end", endTest);
  runner.on("end", () => {
    enter(undefined);
    for (const [file, probe] of probes) {
      tracer?.recorder.record({ type: "surroundings", kind: "together", name: SHARES_STATE }, { file, tests: [] });
      probe.finish();
    }
  });
}
