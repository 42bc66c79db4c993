import type { TestResult } from "../result.ts";

/** One test as a report gives it. Repeated names are never merged. */
export interface ReportedCase {
  name: string;
  status: "passed" | "failed" | "skipped";
  /** The class, package or file, as the runner writes it. */
  classname: string;
  /** The enclosing suites, outermost first. */
  suites: string[];
  /** The report's own word on the file, if it has one. */
  reportedFile?: string;
  /** The values of `verifies` properties. */
  verifies: string[];
  /** Why it failed or was skipped. */
  message: string;
  /** The failure's full text, with its stack. */
  detail: string;
  /** It is no test, but stands for a file or package that did not load, build or run to its end. */
  broken?: boolean;
  /** Why its "passed" cannot be trusted. */
  unreliableBecause?: string;
}

/** A reported case, placed in the source. */
export interface PlacedCase extends ReportedCase, Pick<TestResult, "candidateFiles" | "title" | "flatTitle"> {
  /** `file:line` of the failure. */
  location?: string;
}

export const REPORT_LIMITS = {
  bytes: 256 * 1024 * 1024,
  depth: 100,
  cases: 500_000,
  /** Kept of each failure's text. */
  detailCharacters: 8_000,
} as const;
