import fs from "node:fs";
import path from "node:path";
import { passPreloadOn, stopPreload } from "../../injection/preload.ts";
import { isRequested, newKey, report, request } from "../../injection/reporter.ts";
import { skipSpawn } from "../../injection/spawn.ts";
import { countCalls, FileProbe, tracer } from "../../tracing/probe.ts";
import { afterExit } from "../../tracing/tracer.ts";
import { awaitRoot, Observer } from "../observe.ts";

const { execArgv, argv, env } = process;
const isRunner = execArgv.includes("--test");
const startsChildren = isRunner && !/-test-isolation[= ]none/.test(execArgv.join(" "));

if (env.NODE_TEST_CONTEXT && argv[1]) {
  stopPreload();
  observeFile(fs.existsSync(argv[1]) ? fs.realpathSync(argv[1]) : argv[1]);
} else {
  tracer?.joinCommand();
  passPreloadOn();
  if (startsChildren) reportRun();
  else observeOwnTests();
  // This comes last, so that a file which is left out is spared the work of the other wrappers of `spawn`.
  if (request.only) leaveOutOtherFiles();
}

function observeFile(file: string): void {
  const observer = new Observer(file);
  const probe = new FileProbe(file);
  probe.enter();
  tracer?.watchChildren();
  countCalls(probe.followsTests);
  afterExit(() => probe.end(true));
  awaitRoot((root) => observer.follow(root, probe));
}

/** Node has chosen its files by now, whatever its version and flags. One that is not wanted starts no process. */
function leaveOutOtherFiles(): void {
  skipSpawn(({ args, cwd = "", envPairs = [] }) => {
    const file = args.findLast((word) => !word.startsWith("-"));
    const isTestFile = file !== undefined && envPairs.some((pair) => pair.startsWith("NODE_TEST_CONTEXT="));
    return isTestFile && !isRequested(path.resolve(cwd, file));
  });
}

function reportRun(): void {
  tracer?.becomeRunner(() => true);
  if (execArgv.some((option) => option.startsWith("--test-global-setup"))) {
    tracer?.recorder.record({ type: "unknown", reason: "the global setup of node --test is not traced" });
  }
  // All that this process reads from here on is its search for test files.
  tracer?.pause();
  const run = newKey();
  report({ type: "start", run });
  process.on("exit", () => report({ type: "end", run }));
}

/** For `node some.test.js`, and for tests that share the runner's process. */
function observeOwnTests(): void {
  awaitRoot((root) => {
    new Observer().follow(root);
    // A script that calls `run()` has a root too, and its children still need the preload.
    const { createSubtest } = Object.getPrototypeOf(root);
    Object.assign(root, {
      createSubtest(kind: { name: string }, ...rest: unknown[]) {
        if (kind.name !== "FileTest") stopPreload();
        return createSubtest.call(root, kind, ...rest);
      },
    });
  });
}
