import path from "node:path";
import type { ReportedFailure, ReportedTest, ReporterEvent } from "../injection/events.ts";
import type { Envelope, Group, Pickle, StepResult } from "./messages.ts";

interface Output {
  report(event: ReporterEvent): void;
  newKey(): string;
}

interface Scenario {
  test: ReportedTest;
  hasSteps: boolean;
}

interface Attempt {
  scenario: Scenario;
  number: number;
  results: (StepResult & { isHook: boolean })[];
}

const ASSERTION = /AssertionError|ExpectError/;

/** Turns Cucumber's messages into our events. Each message refers to earlier ones by id. */
export class MessageReader {
  readonly #cwd: string;
  readonly #output: Output;
  readonly #declarations = new Map<string, { groups: string[]; line: number }>();
  readonly #scenarios = new Map<string, Scenario>();
  readonly #pickleIds = new Map<string, string>();
  readonly #hookSteps = new Set<string>();
  readonly #attempts = new Map<string, Attempt>();

  constructor(cwd: string, output: Output) {
    this.#cwd = cwd;
    this.#output = output;
  }

  read(message: Envelope): void {
    const { gherkinDocument, parseError, pickle, testCase, testCaseStarted, testStepFinished } = message;
    if (gherkinDocument?.feature) this.#readGroup(gherkinDocument.feature, []);
    if (parseError) {
      const failure = { kind: "error", message: parseError.message, detail: parseError.message } as const;
      this.#output.report({ type: "error", files: [path.resolve(this.#cwd, parseError.source.uri)], failure });
    }
    if (pickle) this.#readPickle(pickle);
    if (testCase) {
      this.#pickleIds.set(testCase.id, testCase.pickleId);
      for (const { id, hookId } of testCase.testSteps) if (hookId) this.#hookSteps.add(id);
    }
    if (testCaseStarted) {
      const scenario = this.#scenarios.get(this.#pickleIds.get(testCaseStarted.testCaseId) ?? "");
      const number = testCaseStarted.attempt + 1;
      if (scenario) this.#attempts.set(testCaseStarted.id, { scenario, number, results: [] });
    }
    if (testStepFinished) {
      const { testCaseStartedId, testStepId, testStepResult } = testStepFinished;
      const isHook = this.#hookSteps.has(testStepId);
      this.#attempts.get(testCaseStartedId)?.results.push({ ...testStepResult, isHook });
    }
    const ended = message.testCaseFinished && this.#attempts.get(message.testCaseFinished.testCaseStartedId);
    if (ended) this.#endAttempt(ended);
    if (message.testRunHookFinished?.result.status === "FAILED") this.#failAll(message.testRunHookFinished.result);
  }

  #readGroup({ name, children }: Group, parents: readonly string[]): void {
    const groups = [...parents, name].filter(Boolean);
    for (const { rule, scenario } of children) {
      if (rule) this.#readGroup(rule, groups);
      if (scenario) this.#declarations.set(scenario.id, { groups, line: scenario.location.line });
    }
  }

  /** Cucumber announces every scenario, also those that a tag or a name then leaves out. */
  #readPickle({ id, uri, name, astNodeIds, tags, steps }: Pickle): void {
    const { groups = [], line } = this.#declarations.get(astNodeIds[0] ?? "") ?? {};
    const test: ReportedTest = {
      key: this.#output.newKey(),
      file: path.resolve(this.#cwd, uri),
      titles: [...groups, name],
      line,
      status: "not-run",
      verifies: tags.map((tag) => tag.name.slice(1)),
    };
    this.#scenarios.set(id, { test, hasSteps: steps.length > 0 });
    this.#output.report({ type: "test", ...test });
  }

  #endAttempt(attempt: Attempt): void {
    const durations = attempt.results.map(({ duration }) => duration.seconds * 1e3 + duration.nanos / 1e6);
    const durationMs = durations.reduce((sum, each) => sum + each, 0);
    this.#update(attempt.scenario, { ...decideOutcome(attempt), attempts: attempt.number, durationMs });
  }

  /** `AfterAll` runs after every scenario, so its failure is that of each. */
  #failAll(result: StepResult): void {
    const failure = describeFailure(result, true);
    const passed = [...this.#scenarios.values()].filter(({ test }) => test.status === "passed");
    for (const scenario of passed) this.#update(scenario, { status: "failed", failure });
    this.#output.report({ type: "error", failure });
  }

  #update({ test }: Scenario, change: Partial<ReportedTest>): void {
    this.#output.report({ type: "test", ...Object.assign(test, change) });
  }
}

function decideOutcome({ scenario, number, results }: Attempt): Partial<ReportedTest> {
  const failed = results.find(({ status }) => status === "FAILED" || status === "AMBIGUOUS");
  if (failed) return { status: "failed", failure: describeFailure(failed, failed.isHook) };
  const statuses = results.map(({ status }) => status);
  if (!scenario.hasSteps) return { status: "not-run", reason: "has no steps" };
  if (statuses.includes("UNDEFINED")) return { status: "not-run", reason: "has a step with no definition" };
  if (statuses.includes("PENDING")) return { status: "not-run", reason: "has a pending step" };
  if (statuses.some((status) => status !== "PASSED")) return { status: "skipped", reason: "was skipped" };
  return { status: number > 1 ? "flaky" : "passed" };
}

function describeFailure({ message = "A step failed.", exception }: StepResult, isHook: boolean): ReportedFailure {
  const isAssertion = !isHook && ASSERTION.test(exception?.type ?? message.split(":", 1).join());
  return { kind: isAssertion ? "assertion" : "error", message: exception?.message || message, detail: message };
}
