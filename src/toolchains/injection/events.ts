import type { Failure, TestResult } from "../result.ts";

/** Names the file to which a reporter appends its events, one JSON object to a line. */
export const EVENTS_VARIABLE = "VERDICT_EVENTS";
/** Names a JSON file that holds an `InjectedRequest`. */
export const REQUEST_VARIABLE = "VERDICT_REQUEST";

/** What an injected file is asked to do. Paths are absolute, with links resolved. */
export interface InjectedRequest {
  root: string;
  scratch: string;
  only?: string[];
  except?: string[];
  trace: boolean;
  functions?: boolean | string[];
  focus?: readonly string[];
}

/** `location` is an absolute `file:line`. Without one it is taken from the stack in `detail`. */
export type ReportedFailure = Failure;

export interface ReportedTest
  extends Pick<TestResult, "line" | "status" | "assertions" | "reason" | "verifies" | "durationMs"> {
  /**
   * Unique among all starts of the runner. A later event with the same key replaces the earlier one, so a reporter
   * can list its tests as `not-run` first, and a process that dies leaves them so.
   */
  key: string;
  /** Absolute. */
  file: string;
  /** Its groups, then its name. */
  titles: string[];
  attempts?: number;
  failure?: ReportedFailure;
}

export type ReporterEvent =
  /** A start without its end makes the report incomplete or, when it names `files`, counts against those alone. */
  | { type: "start"; run: string; files?: string[] }
  | { type: "end"; run: string }
  | ({ type: "test" } & ReportedTest)
  | { type: "error"; files?: string[]; failure: ReportedFailure };
