// For code that runs inside a test runner. Tests replace `fs` functions and variables, so both are read at load.
import fs from "node:fs";
import { inspect } from "node:util";
import { remember } from "../../base/collections.ts";
import {
  EVENTS_VARIABLE,
  type InjectedRequest,
  REQUEST_VARIABLE,
  type ReportedFailure,
  type ReporterEvent,
} from "./events.ts";

/** How libraries report a check that did not hold. Most of them throw a plain Error. */
const FAILED_CHECK = new RegExp(
  [
    String.raw`^\w*Assert(?:ion)?Error`,
    // Testing Library's queries, and jest-dom's matchers when a query found nothing.
    "^TestingLibraryElementError",
    "must be an? (?:HTML|SVG)?(?:Element|Node)",
    // Vue Test Utils.
    String.raw`^Error: (?:Unable to get .* within|Cannot call \w+ on an empty \w+Wrapper)`,
    // SuperTest.
    String.raw`^Error: expected (?:\d{3} |"[\w-]+" |.* response body)`,
  ].join("|"),
);

const { openSync, writeSync } = fs;
const { stringify } = JSON;
const eventsFile = process.env[EVENTS_VARIABLE] ?? "";
const processKey = `${process.pid}-${Math.random().toString(36).slice(2)}`;
let descriptor: number | undefined;
let keys = 0;

export const request: InjectedRequest = JSON.parse(fs.readFileSync(process.env[REQUEST_VARIABLE] ?? "", "utf8"));

const requested = request.only && new Set(request.only);
const requestedViaLink = new Map<string, boolean>();
const excepted = request.except && new Set(request.except);

/** Whether a test file that the project's command would run is to be run. */
export function isRequested(file: string): boolean {
  if (excepted && !excepted.has(file)) return true;
  if (!requested || requested.has(file)) return true;
  return remember(requestedViaLink, file, () => fs.existsSync(file) && requested.has(fs.realpathSync(file)));
}

/** One write to a file in append mode: processes do not mix their lines, and a kill loses nothing that was reported. */
export function report(...events: ReporterEvent[]): void {
  descriptor ??= openSync(eventsFile, "a");
  writeSync(descriptor, events.map((event) => `${stringify(event)}\n`).join(""));
}

/** A key for a test or a run that no other process or thread makes. */
export function newKey(): string {
  return `${processKey}-${keys++}`;
}

/** Describes what a test threw. Pass `"error"` for a hook, where even an assertion is no check of the test's own. */
export function describeError(thrown: unknown, kind?: ReportedFailure["kind"]): ReportedFailure {
  const error: Record<string, unknown> = Object(thrown);
  const message = typeof error.message === "string" ? error.message : undefined;
  const text = message ?? (typeof thrown === "string" ? thrown : inspect(thrown));
  const stack = typeof error.stack === "string" ? error.stack : "";
  const isAssertion = "matcherResult" in error || FAILED_CHECK.test(`${error.name}: ${text}`);
  return {
    kind: kind ?? (isAssertion ? "assertion" : "error"),
    message: text || String(error.name),
    detail: stack.includes(text) ? stack : `${text}\n${stack}`.trim(),
  };
}
