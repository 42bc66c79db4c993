// The parts of Cucumber's message protocol that we read.

export interface Envelope {
  gherkinDocument?: { feature?: Group };
  parseError?: { source: { uri: string }; message: string };
  pickle?: Pickle;
  testCase?: { id: string; pickleId: string; testSteps: { id: string; hookId?: string }[] };
  testCaseStarted?: { id: string; testCaseId: string; attempt: number };
  testStepFinished?: { testCaseStartedId: string; testStepId: string; testStepResult: StepResult };
  testCaseFinished?: { testCaseStartedId: string };
  testRunHookFinished?: { result: StepResult };
  testRunFinished?: object;
}

/** A Feature or a Rule. */
export interface Group {
  name: string;
  children: { rule?: Group; scenario?: { id: string; location: { line: number } } }[];
}

/** A scenario, or one row of an outline. */
export interface Pickle {
  id: string;
  uri: string;
  name: string;
  /** The first is the scenario's. */
  astNodeIds: string[];
  tags: { name: string }[];
  steps: unknown[];
}

export interface StepResult {
  status: "PASSED" | "SKIPPED" | "PENDING" | "UNDEFINED" | "AMBIGUOUS" | "FAILED" | "UNKNOWN";
  duration: { seconds: number; nanos: number };
  message?: string;
  exception?: { type: string; message?: string };
}
