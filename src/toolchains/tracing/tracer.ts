import { once } from "../../base/collections.ts";
import { CallCounter, type Counting } from "./calls.ts";
import { Recorder, type TraceFolders } from "./recorder.ts";
import type { Scope } from "./records.ts";
import { type WorkerTest, watchChildren } from "./watch-children.ts";
import { IS_PACKAGE_MANAGER, observeCalls, watchFiles } from "./watch-files.ts";
import { watchSurroundings } from "./watch-surroundings.ts";

const ANCESTORS_VARIABLE = "VERDICT_ANCESTORS";

let instance: Tracer | undefined;

/** The tracer of this thread. The first call starts it. */
export function openTracer(folders: TraceFolders, scope?: Scope): Tracer {
  instance ??= new Tracer(folders, scope);
  return instance;
}

/** Whether Node itself was asked for coverage, as c8 does. */
export function usesNodeCoverage(): boolean {
  return Boolean(process.env.NODE_V8_COVERAGE) || process.execArgv.includes("--experimental-test-coverage");
}

/** Calls `finish` after every listener of `exit`, since those may still run the project's code. */
export function afterExit(finish: () => void): void {
  const finishOnce = once(finish);
  const { emit } = process;
  process.emit = function (this: NodeJS.Process, ...args: unknown[]) {
    try {
      return Reflect.apply(emit, this, args);
    } finally {
      if (args[0] === "exit") finishOnce();
    }
  };
  // A listener that calls `process.exit` never returns.
  observeCalls(process, "reallyExit", finishOnce);
}

export class Tracer {
  readonly recorder: Recorder;
  private calls: CallCounter | undefined;
  private isWatchingChildren = false;
  private ancestors: string[] = [];
  /** Where the process returns after a test file. */
  private resting: Scope | undefined;

  constructor(folders: TraceFolders, scope?: Scope) {
    this.recorder = new Recorder(folders);
    this.recorder.scope = scope ?? { process: this.recorder.key };
    watchFiles(this.recorder);
    if (!IS_PACKAGE_MANAGER || scope) watchSurroundings(this.recorder);
  }

  /** For any process of the command. What it reads counts only if it is the runner, or starts it. */
  joinCommand(): void {
    this.ancestors = process.env[ANCESTORS_VARIABLE]?.split(" ") ?? [];
    process.env[ANCESTORS_VARIABLE] = [...this.ancestors, this.recorder.key].join(" ");
  }

  /** From here on, what this process uses outside a test file counts for all of them. */
  becomeRunner(isWorker?: WorkerTest): void {
    this.resume();
    this.recorder.record({ type: "runner", processes: [...this.ancestors, this.recorder.key] });
    this.watchChildren(isWorker);
    if (usesNodeCoverage() || process.env.NYC_CONFIG) this.keepTogether("its coverage is checked");
  }

  /** Says why a part of the suite cannot show that the whole passes. */
  keepTogether(reason: string): void {
    this.recorder.record({ type: "surroundings", kind: "together", name: reason }, { process: this.recorder.key });
  }

  watchChildren(isWorker: WorkerTest = () => false): void {
    if (!this.isWatchingChildren) watchChildren(this.recorder, isWorker);
    this.isWatchingChildren = true;
  }

  /** For the runner's search for test files: a new test file changes no other's result. */
  pause(): void {
    this.recorder.scope = undefined;
  }

  resume(isServing = false): void {
    this.resting = { process: this.recorder.key, isServing };
    this.recorder.scope = this.resting;
  }

  countCalls(counting: Counting): void {
    this.calls ??= new CallCounter(this.recorder, counting);
    this.calls.refine(counting);
  }

  /** Changes the scope. The one that ends gets the calls made in it, unless they are `carriedOver` to the next. */
  enter(scope: Scope, carriedOver = false): void {
    if (!carriedOver) this.calls?.collect();
    this.recorder.scope = scope;
  }

  /** Ends the work on a test file. A runner that gives each file modules of its own passes `isIsolated`. */
  leave(isIsolated: boolean): void {
    this.calls?.flush();
    if ((process as { moduleLoadList?: string[] }).moduleLoadList?.includes("NativeModule sqlite")) {
      this.recorder.record({ type: "unknown", reason: "it uses node:sqlite, which opens files by itself" });
    }
    // Code that outlives its file still works for it, unless the process has other work.
    if (this.resting) this.recorder.scope = this.resting;
    if (!isIsolated) return;
    this.calls?.close();
    this.calls = undefined;
  }
}
