// The parts of Jest's API that the injected files use.

export interface GlobalConfig {
  reporters?: [string, object][];
  testSequencer: string;
  collectCoverage?: boolean;
  coverageThreshold?: object;
  coverageProvider?: string;
  /** Added by verdict: the `testRunner` that ours stands in for, by project. */
  projectTestRunners: Record<string, string>;
}

export interface ProjectConfig {
  id: string;
  testRunner: string;
}

export interface Block {
  type: "describeBlock";
  name: string;
  parent?: Block;
  children: (Block | CircusTest)[];
}

export interface CircusTest {
  type: "test";
  name: string;
  parent: Block;
  status?: "skip" | "todo" | "done" | null;
  mode?: string;
  failing?: boolean;
  invocations: number;
  numPassingAsserts?: number;
  duration?: number | null;
  errors: unknown[];
  /** Made where the test is declared. */
  asyncError: Error;
}

export interface CircusEvent {
  name: string;
  test?: CircusTest;
  describeBlock?: Block;
  error?: unknown;
}

export interface CircusState {
  rootDescribeBlock: Block;
  unhandledErrors: unknown[];
}

export interface TestEnvironment {
  global: { process: NodeJS.Process };
  handleTestEvent?(event: CircusEvent, state: CircusState): unknown;
}
