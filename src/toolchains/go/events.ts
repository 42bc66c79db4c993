import { StringDecoder } from "node:string_decoder";
import { parseJsonObject } from "../../base/json.ts";

/** A line of `go test -json`. The shim adds a `filter` event, with the patterns of `-run` and `-skip`. */
export interface GoEvent {
  Action: string;
  Package?: string;
  ImportPath?: string;
  FailedBuild?: string;
  Test?: string;
  Output?: string;
  Elapsed?: number;
  Filter?: Filter;
}

export interface Filter {
  run?: string;
  skip?: string;
}

const LONGEST_LINE = 1024 * 1024;

export function parseEvent(line: string): GoEvent | undefined {
  // Before Go 1.24, a package that does not build is reported in plain text.
  const unbuilt = /^FAIL\s+(\S+) \[(?:build|setup) failed\]/.exec(line)?.[1];
  if (unbuilt) return { Action: "fail", Package: unbuilt, FailedBuild: unbuilt };
  if (!line.startsWith("{")) return undefined;
  const event = parseJsonObject(line);
  if (typeof event?.Action !== "string") return undefined;
  const texts = [event.Package, event.ImportPath, event.FailedBuild, event.Test, event.Output];
  const isWellFormed = texts.every((text) => text === undefined || typeof text === "string");
  return isWellFormed ? (event as unknown as GoEvent) : undefined;
}

/** Returns a function that takes a stream's chunks, and passes on each whole line. */
export function splitLines(onLine: (line: string) => void): (chunk: Buffer) => void {
  const decoder = new StringDecoder();
  let partial = "";
  return (chunk) => {
    const lines = (partial + decoder.write(chunk)).split("\n");
    partial = (lines.pop() ?? "").slice(0, LONGEST_LINE);
    for (const line of lines) onLine(line);
  };
}
