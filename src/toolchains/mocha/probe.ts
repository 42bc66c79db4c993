import type { EventEmitter } from "node:events";
import { remember } from "../../base/collections.ts";
import { countCalls, FileProbe, tracer } from "../tracing/probe.ts";
import type { Observation } from "../tracing/records.ts";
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
  // What ran while the files loaded may be what a test checks.
  let mustCollectLoading = [...probes.values()].some(({ followsTests }) => followsTests);
  const enter = (probe: FileProbe | undefined): void => {
    if (probe === active) return;
    // The suite runs whole after any edit, so which file made a call matters only to a proof. Asking V8 is slow.
    const carriesOver = !mustCollectLoading && !active?.followsTests && !probe?.followsTests;
    mustCollectLoading = false;
    active = probe;
    if (probe) probe.enter(carriesOver);
    else tracer?.enter({ process: tracer.recorder.key }, carriesOver);
    if (probe?.followsTests) countCalls(true);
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
      const record = (seen: Observation): void => tracer?.recorder.record(seen, { file, tests: [] });
      record({ type: "surroundings", kind: "together", name: SHARES_STATE });
      for (const path of listRequired(file)) record({ type: "use", use: "module", path });
      probe.takeTurn();
      probe.finish();
    }
  });
}

/** The project's modules that a file requires, whichever file was the first to load them. */
function listRequired(file: string): string[] {
  const modules = new Set(require.cache[file] ? [require.cache[file]] : []);
  for (const { children } of modules) {
    for (const child of children) if (tracer?.recorder.isInProject(String(child.filename))) modules.add(child);
  }
  return [...modules].map(({ filename }) => filename);
}
