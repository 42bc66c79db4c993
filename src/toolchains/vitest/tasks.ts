import type { ReportedFailure, ReporterEvent } from "../injection/events.ts";
import { describeError } from "../injection/reporter.ts";
import type { TestOutcome } from "../result.ts";
import type { FileTask, Task, TaskError } from "./api.ts";

/** With snapshots locked, vitest fails a file for those that no test uses. That says nothing against its tests. */
export function forgiveObsoleteSnapshots({ result, tasks }: FileTask): void {
  if (!result?.errors?.length || !result.errors.every(({ message }) => message?.startsWith("Obsolete snapshots")))
    return;
  result.errors = undefined;
  if (!tasks?.some((task) => task.result?.state === "fail")) result.state = "pass";
}

/** The events for all tests of a file, and for its errors that no test takes. */
export function describeFile(file: FileTask, run: string): ReporterEvent[] {
  const events: ReporterEvent[] = [];
  const visit = (task: Task): void => {
    if (task.type === "test") {
      events.push(describeTest(task, run));
      return;
    }
    for (const child of task.tasks ?? []) visit(child);
    const error = groupError(task);
    // An empty group fails by itself, which does not count against the groups beside it.
    if (error && task === file && !hasTests(task)) {
      events.push({ type: "error", files: [file.filepath], failure: describeTaskError(error, "error") });
    }
  };
  visit(file);
  return events;
}

export function describeTest(test: Task, run: string): ReporterEvent {
  const outcome = decideOutcome(test);
  const hasRun = test.result?.state === "pass" || test.result?.state === "fail";
  return {
    type: "test",
    key: `${run}:${test.id}`,
    file: test.file.filepath,
    line: test.location?.line,
    titles: listTitles(test),
    attempts: hasRun ? 1 + (test.result?.retryCount ?? 0) : 0,
    assertions: test.meta.verdictAssertions,
    durationMs: test.result?.duration,
    ...outcome,
  };
}

export function listTitles(test: Task): string[] {
  return [...listGroups(test).reverse(), test].map(({ name }) => name);
}

export function describeTaskError(error: TaskError, kind?: ReportedFailure["kind"]): ReportedFailure {
  const frames = error.stacks?.map(({ method, file, line, column }) => `    at ${method} (${file}:${line}:${column})`);
  const parts = [`${error.name}: ${error.message}`, error.diff, ...(frames ?? [])];
  const stack = frames?.length ? parts.filter(Boolean).join("\n") : error.stack;
  // Snapshots and custom matchers throw a plain Error.
  const isMatcher =
    error.diff !== undefined ||
    /JestExtendError|__VITEST_EXTEND_ASSERTION__/.test(`${error.constructor} ${error.stack}`);
  return describeError({ ...error, stack }, kind ?? (isMatcher ? "assertion" : undefined));
}

function decideOutcome(test: Task): TestOutcome {
  const { result } = test;
  const [error] = result?.errors ?? [];
  if (result?.state === "fail") {
    // A hook that threw is left in the state "run".
    const isInHook = Object.values(result.hooks ?? {}).includes("run") && result.errors?.length === 1;
    return { status: "failed", failure: describeTaskError(error ?? {}, isInHook ? "error" : undefined) };
  }
  const groups = listGroups(test);
  if ([test, ...groups].some(({ mode }) => mode === "todo")) return { status: "not-run", reason: "is a placeholder" };
  const hookError = [...groups, test.file].map(groupError).find(Boolean);
  if (hookError) return { status: "failed", failure: describeTaskError(hookError, "error") };
  if (result?.state === "pass") {
    if (test.fails) return { status: "expected-failure" };
    return result.retryCount ? { status: "flaky", failure: error && describeTaskError(error) } : { status: "passed" };
  }
  if (/^The test run was aborted/.test(result?.note ?? "")) return { status: "not-run" };
  if (test.mode !== "skip" && result?.state !== "skip") return { status: "not-run" };
  return { status: "skipped", reason: result?.note && `was skipped: ${result.note}` };
}

/** Innermost first, without the file, or the group with no id that vitest 1 puts around its top level. */
function listGroups({ suite, file }: Task): Task[] {
  return suite?.id && suite !== file ? [suite, ...listGroups(suite)] : [];
}

function groupError(group: Task): TaskError | undefined {
  return group.result?.errors?.[0];
}

function hasTests(task: Task): boolean {
  return task.type === "test" || (task.tasks ?? []).some(hasTests);
}
