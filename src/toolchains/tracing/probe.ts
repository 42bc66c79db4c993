import path from "node:path";
import { request } from "../injection/reporter.ts";
import { NESTING, testId } from "../result.ts";
import { isAmong } from "../runner.ts";
import { openTracer, type Tracer, usesNodeCoverage } from "./tracer.ts";

const TEST_VARIABLE = "VERDICT_TEST";
const focus = request.focus && new Set(request.focus);

/** Absent unless the run is traced. */
export const tracer: Tracer | undefined = request.trace ? openTracer(request) : undefined;

/** V8's counters serve one reader. The project's coverage keeps them, unless only a part of the suite runs. */
export function countCalls(followsTests: boolean, hasOwnCoverage = false): void {
  const isTaken = request.only === undefined && (hasOwnCoverage || usesNodeCoverage());
  tracer?.countCalls(isTaken ? "none" : followsTests ? "each" : "first");
}

/** Follows one test file: tells the tracer which tests are running, and a proof too. */
export class FileProbe {
  private readonly file: string;
  /** Whether a proof needs to know which test is running. Otherwise all that the file does has one scope. */
  readonly followsTests: boolean;
  private readonly key = tracer?.recorder.newKey() ?? "";
  private readonly running = new Map<unknown, string>();
  private readonly environments: NodeJS.ProcessEnv[];
  private lastGroup?: string;

  /** `sandboxEnv` is for a runner that gives tests a copy of the variables. */
  constructor(file: string, sandboxEnv?: NodeJS.ProcessEnv) {
    this.file = file;
    this.followsTests = focus !== undefined || isAmong(request.functions, file);
    this.environments = sandboxEnv ? [sandboxEnv] : [];
    const scope = { file, tests: [] };
    tracer?.recorder.record({ type: "expect", key: this.key, reason: "its trace was cut short" }, scope);
  }

  /** For files that run in one process with the same modules. Call it whenever this one follows another. */
  takeTurn(): void {
    tracer?.recorder.record({ type: "group", group: tracer.recorder.key }, { file: this.file, tests: [] });
  }

  isInFocus(titles: readonly string[]): boolean {
    return focus?.has(this.identify(titles)) ?? true;
  }

  /** Makes this file the scope, with the tests that are running. Tests that overlap share what they use. */
  enter(carriedOver = false): void {
    tracer?.enter({ file: this.file, tests: [...this.running.values()] }, carriedOver);
    if (!focus) return;
    const id = [...this.running.values()].findLast((each) => focus.has(each));
    for (const env of [process.env, ...this.environments]) {
      if (id) env[TEST_VARIABLE] = id;
      else delete env[TEST_VARIABLE];
    }
  }

  startTest(test: unknown, titles: readonly string[]): void {
    if (!this.followsTests) return;
    // Asking V8 is the main cost of a trace. No hook runs between two tests of a group, so it is spared there.
    const group = this.identify(titles.slice(0, -1));
    const followsSibling = this.running.size === 0 && group === this.lastGroup;
    this.lastGroup = group;
    this.running.set(test, this.identify(titles));
    this.enter(followsSibling);
  }

  endTest(test: unknown): void {
    if (this.running.delete(test)) this.enter();
  }

  end(isIsolated: boolean): void {
    tracer?.leave(isIsolated);
    this.finish();
  }

  /** Says that all that the file used is recorded. */
  finish(): void {
    tracer?.recorder.record({ type: "done", key: this.key }, { file: this.file, tests: [] });
  }

  private identify(titles: readonly string[]): string {
    return testId(path.relative(request.root, this.file), titles.join(NESTING));
  }
}
