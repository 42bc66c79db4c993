import fs from "node:fs";
import path from "node:path";
import type { Environment } from "../../base/environment.ts";
import { NESTING, type SuiteError, type TestResult, testId } from "../result.ts";
import type { RunRequest, SuiteCheckout, SuiteResult } from "../runner.ts";
import {
  EVENTS_VARIABLE,
  type InjectedRequest,
  REQUEST_VARIABLE,
  type ReportedTest,
  type ReporterEvent,
} from "./events.ts";
import { toFailure } from "./failure.ts";
import { followJsonLines } from "./json-lines.ts";

export interface Injection {
  /** The runner's name in messages. */
  runner: string;
  /** Variables that make the runner load the reporter. */
  env: Environment;
  /** Default: the suite's own. */
  command?: string;
}

export function reporterVariables(scratch: string): Record<typeof EVENTS_VARIABLE | typeof REQUEST_VARIABLE, string> {
  return {
    [EVENTS_VARIABLE]: path.join(scratch, "events.jsonl"),
    [REQUEST_VARIABLE]: path.join(scratch, "request.json"),
  };
}

/** Runs a suite whose injected reporter writes `ReporterEvent`s, and gathers them. */
export async function runWithReporter(
  checkout: SuiteCheckout,
  request: RunRequest,
  { runner, env, command = checkout.suite.run }: Injection,
): Promise<SuiteResult> {
  const root = fs.realpathSync(checkout.workspace.folder);
  const scratch = fs.realpathSync(checkout.scratch);
  const { only, except, trace = false, functions, focus } = request;
  const locate = (file: string): string => path.join(root, file);
  const injected: InjectedRequest = {
    root,
    scratch,
    only: only?.map(locate),
    except: except?.map(locate),
    trace,
    functions: typeof functions === "object" ? functions.map(locate) : functions,
    focus,
  };
  const variables = reporterVariables(scratch);
  fs.writeFileSync(variables[REQUEST_VARIABLE], JSON.stringify(injected));

  const events: ReporterEvent[] = [];
  const finished = new Set<string>();
  const onEvent = (event: ReporterEvent): void => {
    events.push(event);
    if (event.type !== "test" || event.status === "not-run" || finished.has(event.key)) return;
    checkout.onProgress(finished.add(event.key).size);
  };
  await followJsonLines(variables[EVENTS_VARIABLE], onEvent, () =>
    checkout.exec(command, { env: { ...env, ...variables } }),
  );
  return gatherEvents(events, { runner, root, suite: checkout.name });
}

interface Origin {
  runner: string;
  root: string;
  suite: string;
}

function gatherEvents(events: readonly ReporterEvent[], origin: Origin): SuiteResult {
  const { runner, root } = origin;
  const relative = (file: string): string => path.relative(root, file);
  const tests = new Map<string, ReportedTest>();
  const unfinished = new Map<string, string[] | undefined>();
  const errors: SuiteError[] = [];
  for (const event of events) {
    if (event.type === "start") unfinished.set(event.run, event.files);
    if (event.type === "end") unfinished.delete(event.run);
    if (event.type === "test") tests.set(event.key, event);
    if (event.type === "error") {
      const failure = toFailure(event.failure, root, event.files?.[0]);
      errors.push({ ...(event.files && { files: event.files.map(relative) }), failure });
    }
  }

  const noReport = `${runner} wrote no report`;
  let incomplete = events.some(({ type }) => type === "start") ? undefined : noReport;
  for (const files of unfinished.values()) {
    const message = `${runner} stopped before the end of its tests`;
    if (files) errors.push({ files: files.map(relative), failure: { kind: "error", message, detail: message } });
    else incomplete = tests.size > 0 ? message : noReport;
  }
  const results = [...tests.values()].map((test) => toResult(test, origin));
  return { tests: results, errors, unseen: [], ...(incomplete && { incomplete }) };
}

function toResult(test: ReportedTest, { root, suite }: Origin): TestResult {
  const { line, status, attempts, assertions, failure, reason, verifies, durationMs } = test;
  const file = path.relative(root, test.file);
  const title = test.titles.join(NESTING);
  return {
    id: testId(file, title),
    suite,
    file,
    title,
    status,
    attempts: attempts ?? (status === "not-run" || status === "skipped" ? 0 : 1),
    ...(line && { line }),
    ...(assertions !== undefined && { assertions }),
    ...(failure && { failure: toFailure(failure, root, test.file) }),
    ...(reason && { reason }),
    ...(verifies?.length && { verifies }),
    ...(durationMs !== undefined && { durationMs }),
  };
}
