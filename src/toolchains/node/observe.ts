// A reporter cannot tell a test with no body from one that passed, nor which file a test ran for, and a second
// reporter breaks a command that names one without a destination. So each process reads Node's own records.
import { createHook } from "node:async_hooks";
import { findSourceMap, type SourceMapping } from "node:module";
import type { ReporterEvent } from "../injection/events.ts";
import { describeError, newKey, report } from "../injection/reporter.ts";
import { toPath } from "../injection/stack.ts";
import type { FileProbe } from "../tracing/probe.ts";
import { decideOutcome, describe, isTest, listTitles, type NodeTest, ownError } from "./tree.ts";

/** Calls `onRoot` when this process first uses `node:test`, with a root that is not yet constructed. */
export function awaitRoot(onRoot: (root: NodeTest) => void): void {
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== "Test") return;
      hook.disable();
      onRoot(resource as NodeTest);
    },
  }).enable();
}

/** Reports the tests of one process. Without a `testFile`, each test belongs to the file that declares it. */
export class Observer {
  private readonly run = newKey();
  private readonly testFile: string | undefined;
  private readonly files: string[] | undefined;
  private readonly keys = new Map<NodeTest, string>();
  private root?: NodeTest;
  private crash?: unknown;

  constructor(testFile?: string) {
    this.testFile = testFile;
    this.files = testFile ? [testFile] : undefined;
    report({ type: "start", run: this.run, files: this.files });
    process.on("uncaughtExceptionMonitor", (error) => {
      this.crash ??= error;
    });
    process.on("exit", (code) => report(...this.describeEnd(code), { type: "end", run: this.run }));
  }

  follow(root: NodeTest, probe?: FileProbe): void {
    this.root = root;
    const prototype: NodeTest = Object.getPrototypeOf(root);
    const { run, postRun } = prototype;
    const onEnd = (test: NodeTest): void => report(this.describeTest(test));
    prototype.run = function (...args) {
      if (isTest(this)) probe?.startTest(this, listTitles(this));
      return run.apply(this, args);
    };
    prototype.postRun = function (...args) {
      probe?.endTest(this);
      if (isTest(this)) onEnd(this);
      postRun.apply(this, args);
    };
  }

  private describeEnd(exitCode: number): ReporterEvent[] {
    const all = this.root ? listDescendants(this.root) : [];
    const tests = new Set([...all.filter(isTest), ...this.keys.keys()]);
    const events = [...tests].map((test) => this.describeTest(test));
    const error = this.findStrayError(all, exitCode);
    if (error) events.push({ type: "error", files: this.files, failure: error });
    return events;
  }

  private findStrayError(all: readonly NodeTest[], exitCode: number) {
    if (process.execArgv.includes("--test-update-snapshots")) {
      return describeError("the command updates snapshots, so they were not compared", "error");
    }
    const late = this.root?.diagnostics.find((text) => text.includes("generated asynchronous activity"));
    if (late) return describeError(this.crash ?? late, "error");
    const emptyGroups = all.filter((each) => !isTest(each) && !listDescendants(each).some(isTest));
    const groupError = emptyGroups.map(ownError).find(Boolean);
    if (groupError) return describe(groupError, "error");
    if (exitCode === 0 || all.some(({ error }) => error)) return undefined;
    return describeError(this.crash ?? `the test process exited with code ${exitCode}`, "error");
  }

  private describeTest(test: NodeTest): ReporterEvent {
    const key = this.keys.get(test) ?? newKey();
    this.keys.set(test, key);
    const declared = locate(test);
    const file = this.testFile ?? declared?.file ?? "";
    const { startTime, endTime } = test;
    return {
      type: "test",
      key,
      file,
      line: declared?.file === file ? declared.line : undefined,
      titles: listTitles(test),
      durationMs: startTime && endTime ? Number(endTime - startTime) / 1e6 : undefined,
      ...decideOutcome(test, this.root?.fn),
    };
  }
}

function listDescendants(test: NodeTest): NodeTest[] {
  return [test, ...test.subtests.flatMap(listDescendants)];
}

function locate({ loc }: NodeTest): { file: string; line: number } | undefined {
  if (!loc?.file) return undefined;
  // With `--enable-source-maps`, Node has mapped it already.
  const isMapped = `${process.execArgv} ${process.env.NODE_OPTIONS}`.includes("--enable-source-maps");
  const entry: Partial<SourceMapping> | undefined = isMapped
    ? undefined
    : findSourceMap(loc.file)?.findEntry(loc.line - 1, loc.column - 1);
  if (entry?.originalSource) return { file: toPath(entry.originalSource), line: (entry.originalLine ?? 0) + 1 };
  return { file: toPath(loc.file), line: loc.line };
}
