import type { EventEmitter } from "node:events";
import type { ReportedTest } from "../injection/events.ts";
import { describeError, isRequested, newKey, report } from "../injection/reporter.ts";
import { parseStack } from "../injection/stack.ts";
import type { Runnable, Suite } from "./api.ts";

const FOLDER = process.cwd();
/** mocha's `it`, and the test file. A helper, `it.skip` or `it.only` puts more between them. */
const NEAREST_FRAMES = 2;
const declarations = new WeakMap<Runnable, { stack: string; line?: number }>();
const firstAttempts = new WeakMap<Runnable, Runnable>();

/** Before version 7, a test's later attempt does not know its first. */
export function recordAttempts(prototype: Runnable): void {
  const { clone } = prototype;
  prototype.clone = function () {
    const next = clone.call(this);
    firstAttempts.set(next, firstAttempts.get(this) ?? this);
    return next;
  };
}

/** mocha keeps no line for a test, and cannot tell `it.skip` from a test with no body. The stack tells both. */
export function recordDeclarations(prototype: Suite): void {
  const { addTest } = prototype;
  prototype.addTest = function recordTest(test) {
    const locate = (frames: number): { stack: string; line?: number } => {
      const stack = captureStack(frames, recordTest);
      return { stack, line: parseStack(stack).find(({ file }) => file === test.file)?.line };
    };
    if (test.file && !isRequested(test.file)) return addTest.call(this, test);
    // Each frame takes as long to print as a quick test to run.
    const nearest = locate(NEAREST_FRAMES);
    declarations.set(test, nearest.line === undefined ? locate(Error.stackTraceLimit) : nearest);
    return addTest.call(this, test);
  };
}

function captureStack(frames: number, below: (...args: never[]) => unknown): string {
  const [holder, { stackTraceLimit }] = [{ stack: "" }, Error];
  Error.stackTraceLimit = frames;
  Error.captureStackTrace(holder, below);
  Error.stackTraceLimit = stackTraceLimit;
  return String(holder.stack);
}

export function listTests(suite: Suite): Runnable[] {
  return [...suite.tests, ...suite.suites.flatMap(listTests)];
}

/** Reports the tests of one run from the events of its runner. */
export class RunObserver {
  private readonly results = new Map<Runnable, ReportedTest>();

  /** Lists tests as not run, which they stay after a bail, a filter or a crash. */
  declare(suite: Suite): void {
    const added = suite.tests.filter((test) => !this.results.has(test));
    for (const test of added) this.results.set(test, describeDeclaration(test));
    if (added.length > 0)
      report(...added.map((test) => ({ type: "test" as const, ...(this.results.get(test) as ReportedTest) })));
    for (const inner of suite.suites) this.declare(inner);
  }

  follow(runner: EventEmitter): void {
    runner.on("retry", (test: Runnable, error: unknown) => this.update(test, { failure: describeError(error) }));
    runner.on("pass", (test: Runnable) => {
      this.update(test, { status: test.currentRetry() > 0 ? "flaky" : "passed", ...measure(test) });
    });
    runner.on("pending", (test: Runnable) => {
      this.update(test, isPlaceholder(test) ? { reason: "is a placeholder" } : { status: "skipped" });
    });
    runner.on("fail", (runnable: Runnable, error: unknown) => this.fail(runnable, error));
  }

  private fail(runnable: Runnable, error: unknown): void {
    const failure = describeError(error, runnable.type === "test" ? undefined : "error");
    // mocha has cut the working folder from the stack.
    failure.detail = failure.detail.replace(/(?<=^\s*at .* \()(?=[^/:]+[^:]*:\d+:\d+\)$)/gm, () => `${FOLDER}/`);
    // mocha blames whatever is running for an uncaught error, though it may come from any test.
    if (Object(error).uncaught || !runnable.type) {
      const frames = parseStack(failure.detail).map(({ file }) => file);
      const source = [...this.results.values()].find(({ file }) => frames.includes(file));
      report({ type: "error", files: source && [source.file], failure: { ...failure, kind: "error" } });
    }
    if (runnable.type === "test") {
      this.update(runnable, { status: "failed", failure, ...measure(runnable) });
    } else if (runnable.type === "hook" && runnable.parent) {
      const current = /^"(before|after) each"/.test(runnable.title) ? runnable.ctx?.currentTest : undefined;
      for (const test of current ? [current] : listTests(runnable.parent)) {
        const { status } = this.results.get(firstAttempts.get(test) ?? test) ?? {};
        if (status !== "failed" && status !== "skipped") this.update(test, { status: "failed", failure });
      }
    }
  }

  private update(attempt: Runnable, change: Partial<ReportedTest>): void {
    const test = firstAttempts.get(attempt) ?? attempt;
    const earlier = this.results.get(test) ?? describeDeclaration(test);
    // A test that fails can still end as a pass, when it calls `done` twice.
    if (earlier.status === "failed") return;
    const result = { ...earlier, ...change };
    this.results.set(test, result);
    report({ type: "test", ...result });
  }
}

function describeDeclaration(test: Runnable): ReportedTest {
  const file = test.file ?? "";
  return { key: newKey(), file, line: declarations.get(test)?.line, titles: test.titlePath(), status: "not-run" };
}

function measure(test: Runnable): Pick<ReportedTest, "attempts" | "durationMs"> {
  return { attempts: test.currentRetry() + 1, durationMs: test.duration };
}

function isPlaceholder(test: Runnable): boolean {
  const isSkipped = /^\s*at .*\b(skip|xit|xspecify)\b.* \(/m.test(declarations.get(test)?.stack ?? "");
  return !test.body && !isSkipped && !test.parent?.isPending();
}
