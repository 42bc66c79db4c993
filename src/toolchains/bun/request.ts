/** Names a JSON file that holds a `BunRequest`. */
export const BUN_REQUEST_VARIABLE = "VERDICT_BUN_REQUEST";

/** The names that bun takes for test files. */
export const BUN_TEST_FILE = /[._](test|spec)\.[cm]?[jt]sx?$/;

/** What the preload is asked to do. Paths are absolute, with links resolved. */
export interface BunRequest {
  /** Where bun writes its report. Its folder holds reports and nothing else. */
  report: string;
  /** The preload appends an `ExpectedFailure` to this file for each one that is declared. */
  expectedFailures: string;
  only?: string[];
  /** The project's own BUN_OPTIONS. */
  options: string;
}

export interface ExpectedFailure {
  /** The test file that was being loaded. */
  file: string;
  name: string;
}
