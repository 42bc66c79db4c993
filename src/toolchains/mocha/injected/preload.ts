import path from "node:path";
import { onModuleLoad, passPreloadOn, stopPreload } from "../../injection/preload.ts";
import { describeError, isRequested, newKey, report, request } from "../../injection/reporter.ts";
import { countCalls, tracer } from "../../tracing/probe.ts";
import type { Mocha, MochaExports, Suite } from "../api.ts";
import { RunObserver, recordDeclarations } from "../observe.ts";
import { probeRun } from "../probe.ts";

let first: Mocha | undefined;

passPreloadOn();
tracer?.joinCommand();
// mocha has room for one reporter, which stays the project's.
onModuleLoad<MochaExports>(/\/mocha\/lib\/mocha\.c?js$/, ({ prototype, Suite }) => {
  tracer?.becomeRunner((command) => /\/mocha\/lib\/(cli\/cli|nodejs\/worker)\./.test(command));
  countCalls();
  recordDeclarations(Suite.prototype);
  const { loadFilesAsync, run } = prototype;
  prototype.loadFilesAsync = function (...args) {
    return isProjectRun(this)
      ? loadFiles(this, () => loadFilesAsync.apply(this, args))
      : loadFilesAsync.apply(this, args);
  };
  prototype.run = function (done) {
    return isProjectRun(this) ? observeRun(this, run, done) : run.call(this, done);
  };
});

/** False for a Mocha that a test makes. A worker of `--parallel` makes one for each file. */
function isProjectRun(mocha: Mocha): boolean {
  first ??= mocha;
  return mocha === first || (first.isWorker === true && mocha.isWorker === true);
}

async function loadFiles(mocha: Mocha, load: () => Promise<void>): Promise<void> {
  stopPreload();
  let loading: string | undefined;
  mocha.suite.on("pre-require", (_context, file: string) => {
    loading = file;
  });
  const run = newKey();
  report({ type: "start", run, files: mocha.isWorker ? mocha.files : undefined });
  try {
    await load();
    report({ type: "end", run });
  } catch (error) {
    report({ type: "error", files: loading ? [loading] : undefined, failure: describeError(error, "error") });
    throw error;
  }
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
