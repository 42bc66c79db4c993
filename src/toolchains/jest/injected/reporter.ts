import { describeError, report } from "../../injection/reporter.ts";

interface FileResult {
  testExecError?: unknown;
  testResults: unknown[];
}

/** Reports the files that gave no results, and the end of the run. The tests are reported where they run. */
export default class VerdictReporter {
  private readonly run: string;

  constructor(_config: unknown, { run }: { run: string }) {
    this.run = run;
  }

  onTestResult({ path }: { path: string }, { testExecError, testResults }: FileResult): void {
    if (!testExecError || testResults.length > 0) return;
    report({ type: "error", files: [path], failure: describeError(testExecError, "error") });
  }

  onRunComplete(): void {
    report({ type: "end", run: this.run });
  }
}
