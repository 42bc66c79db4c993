import path from "node:path";
import { aroundModuleLoad, onModuleLoad, passPreloadOn, stopPreload } from "../../injection/preload.ts";
import { describeError, isRequested, newKey, report, request } from "../../injection/reporter.ts";
import { countCalls, tracer } from "../../tracing/probe.ts";
import { withUnwatchedClock } from "../../tracing/watch-surroundings.ts";
import type { Mocha, MochaExports, Suite } from "../api.ts";
import { RunObserver, recordAttempts, recordDeclarations } from "../observe.ts";
import { probeRun } from "../probe.ts";

let first: Mocha | undefined;

passPreloadOn();
tracer?.joinCommand();
// mocha has room for one reporter, which stays the project's.
onModuleLoad<MochaExports>(/\/mocha\/lib\/mocha\.c?js$/, ({ prototype, Suite, Test }) => {
  tracer?.becomeRunner((command) => /\/mocha\/lib\/(cli\/cli|nodejs\/worker)\.|\/mocha\/bin\/_mocha\b/.test(command));
  countCalls(false);
  // mocha prints each test's function, and that matters only where a file can be rerun by itself.
  if (tracer) tracer.recorder.printedFunctions = undefined;
  recordDeclarations(Suite.prototype);
  recordAttempts(Test.prototype);
  const { loadFilesAsync, run } = prototype;
  prototype.loadFilesAsync &&= async function (this: Mocha, ...args) {
    const loading = isProjectRun(this) ? observeLoading(this) : undefined;
    await loadFilesAsync?.apply(this, args).then(loading?.end, loading?.fail);
  };
  prototype.run = function (done) {
    return isProjectRun(this) ? observeRun(this, run, done) : run.call(this, done);
  };
});

// For each test, mocha reads the clock twice and draws 21 random numbers. Finding each caller takes longer than a test.
aroundModuleLoad(/\/mocha\/lib\/runnable\.c?js$/, withUnwatchedClock);
onModuleLoad<{ uniqueID?: () => string }>(/\/mocha\/lib\/utils\.c?js$/, (utils) => {
  const { uniqueID } = utils;
  const recorder = tracer?.recorder;
  if (uniqueID && recorder) Reflect.set(utils, "uniqueID", () => recorder.quietly(uniqueID));
});

/** False for a Mocha that a test makes. A worker of `--parallel` makes one for each file. */
function isProjectRun(mocha: Mocha): boolean {
  first ??= mocha;
  return mocha === first || (first.isWorker === true && mocha.isWorker === true);
}

function observeLoading(mocha: Mocha): { end(): void; fail(error: unknown): never } {
  stopPreload();
  let loading: string | undefined;
  mocha.suite.on("pre-require", (_context, file: string) => {
    loading = file;
  });
  const run = newKey();
  report({ type: "start", run, files: mocha.isWorker ? mocha.files : undefined });
  return {
    end: () => report({ type: "end", run }),
    fail(error) {
      report({ type: "error", files: loading ? [loading] : undefined, failure: describeError(error, "error") });
      throw error;
    },
  };
}

/** Older versions load their files inside `run`, which is too late to narrow or list the tests. */
function loadNow(mocha: Mocha): void {
  const loading = observeLoading(mocha);
  try {
    mocha.loadFiles();
  } catch (error) {
    loading.fail(error);
  }
  loading.end();
  mocha.loadFiles = () => {};
}

function observeRun(mocha: Mocha, start: Mocha["run"], done?: (result: unknown) => void): ReturnType<Mocha["run"]> {
  const run = newKey();
  report({ type: "start", run, files: mocha.isWorker ? mocha.files : undefined });
  const finish = (result: unknown): void => {
    tracer?.leave(false);
    report({ type: "end", run });
    done?.(result);
  };
  if (request.only) mocha.options.failZero = false;
  if (mocha.options.parallel) {
    // The workers report for themselves.
    mocha.files = mocha.files.filter((file) => isRequested(path.resolve(file)));
    return start.call(mocha, finish);
  }
  if (!mocha.loadFilesAsync) loadNow(mocha);
  stopPreload();
  const observer = new RunObserver();
  if (request.only) narrow(mocha.suite);
  observer.declare(mocha.suite);
  const runner = start.call(mocha, finish);
  // With `--delay`, tests are declared until the run starts.
  runner.on("start", () => observer.declare(mocha.suite));
  if (!mocha.options.dryRun) observer.follow(runner);
  probeRun(runner, mocha.suite);
  return runner;
}

/** Every file is still loaded, since any of them may add root hooks or plugins that the others need. */
function narrow(root: Suite): void {
  const prune = (suite: Suite): void => {
    suite.tests = suite.tests.filter(({ file }) => !file || isRequested(file));
    for (const child of suite.suites) prune(child);
  };
  // An `only` in a file that is left out must still hold back the others.
  if (root.hasOnly()) root.filterOnly();
  Object.assign(root, { filterOnly: () => {} });
  prune(root);
}
