import type { Environment } from "../base/environment.ts";
import type { ProcessResult } from "../base/process.ts";
import type { Suite } from "../generated/settings.ts";
import type { Workspace } from "../repo/git/workspace.ts";
import type { SuiteError, TestResult } from "./result.ts";
import type { FileTrace, Footprint } from "./trace.ts";

/** One suite of the settings, in a checkout that is ready to run it. */
export interface SuiteCheckout {
  name: string;
  suite: Suite;
  workspace: Workspace;
  /** The suite's folder, from the repository's root; "." for the root. */
  cwd: string;
  /** An empty folder outside the checkout, for reports and injected files. It is removed after the run. */
  scratch: string;
  /** The variables that the command gets unless `exec` overrides them, for extending PATH or NODE_OPTIONS. */
  env: Environment;
  /** Runs a shell command in `cwd` under the suite's time limit. The last one is the suite's run, kept as evidence. */
  exec(command: string, options?: { env?: Environment; onStdout?: (chunk: Buffer) => void }): Promise<ProcessResult>;
  /** Tells how many tests have ended so far. */
  onProgress(finished: number): void;
}

export interface RunRequest {
  /**
   * Test files, from the repository's root. The runner runs those of them that the project's command would run, and
   * no file that the command leaves out. It may run more where it cannot be that exact.
   */
  only?: readonly string[];
  /** With `only`: also run each file that is in neither list, such as one that the command builds. Go cannot. */
  except?: readonly string[];
  trace?: boolean;
  /** With `trace`: record what each test ran, in all test files or in these. That is slow, and only proofs need it. */
  functions?: boolean | readonly string[];
  /**
   * Test ids, for a proof. While one of them runs, with its hooks, a JavaScript runner that can trace keeps its id in
   * the variable `VERDICT_TEST`, for child processes too. A runner may skip the other tests.
   */
  focus?: readonly string[];
  /** With `focus`: a folder that all runs of one proof share, in which a runner may keep what it has built. */
  builds?: string;
}

/** Whether a test file is among those that a request's `functions` means. */
export function isAmong(files: RunRequest["functions"], file: string): boolean {
  return typeof files === "object" ? files.includes(file) : files === true;
}

export function wantsFunctions(files: RunRequest["functions"]): boolean {
  return typeof files === "object" ? files.length > 0 : files === true;
}

export interface SuiteResult {
  tests: TestResult[];
  errors: SuiteError[];
  /** Why the report is missing or cut short, as a phrase: "vitest wrote no report". Absent when it is whole. */
  incomplete?: string;
  /** What this runner cannot show, in sentences for the receipt. */
  unseen: string[];
  /** With `trace`: one for each test file that ran. A file without one has an unknown footprint. */
  traces?: FileTrace[];
  /** With `trace`: what the runner used for all files, such as its configuration. It is part of each one's footprint. */
  sharedTrace?: Footprint;
}

/** Runs the project's own test command, and reports what became of each test. */
export interface TestRunner {
  /** With `sharesProcess`, a test file may rely on what the files before it left behind. */
  capabilities: { select: boolean; trace: boolean; sharesProcess?: boolean };
  run(checkout: SuiteCheckout, request: RunRequest): Promise<SuiteResult>;
  /** The suite's command, narrowed to one test as far as that is safe, for a person to paste in the suite's folder. */
  rerun(checkout: Pick<SuiteCheckout, "suite" | "cwd">, test: TestResult): string;
}
