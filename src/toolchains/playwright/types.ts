// The parts of Playwright's reporter API that we read.

export interface Location {
  file: string;
  line: number;
}

export interface TestError {
  message?: string;
  stack?: string;
  value?: string;
  location?: Location;
}

export interface Suite {
  type: "root" | "project" | "file" | "describe";
  title: string;
  parent?: Suite;
  location?: Location;
  /** Not public. The API does not say which group a hook belongs to. */
  _hooks?: { type: string; location: Location }[];
  allTests(): TestCase[];
  project(): { ignoreSnapshots?: boolean } | undefined;
}

export interface Config {
  updateSnapshots: string;
}

export interface TestCase {
  title: string;
  parent: Suite;
  location: Location;
  expectedStatus: Attempt["status"];
  tags?: string[];
  annotations: { type: string; description?: string }[];
  results: Attempt[];
}

export interface Attempt {
  status: "passed" | "failed" | "timedOut" | "skipped" | "interrupted";
  duration: number;
  errors: TestError[];
  attachments: { name: string }[];
  steps: Step[];
}

export interface Step {
  title: string;
  category: string;
  location?: Location;
  error?: TestError;
  steps: Step[];
}
