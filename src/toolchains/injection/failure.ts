import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { isInside } from "../../base/files.ts";
import type { Failure } from "../result.ts";
import { isTestOnly } from "../source/paths.ts";
import type { ReportedFailure } from "./events.ts";
import { parseStack } from "./stack.ts";

/** A failure without colours or the checkout's path. It is located in `testFile` if the stack passes through there. */
export function toFailure(reported: ReportedFailure, root: string, testFile?: string): Failure {
  const clean = (text: string): string =>
    stripVTControlCharacters(text).replaceAll(`file://${root}/`, "").replaceAll(`${root}/`, "");
  const frames = parseStack(stripVTControlCharacters(reported.detail)).filter(
    ({ file }) => isInside(root, file) && !path.relative(root, file).split("/").includes("node_modules"),
  );
  const frame = frames.find(({ file }) => file === testFile) ?? frames[0];
  const location = reported.location ?? (frame && `${frame.file}:${frame.line}`);
  // An `assert` in the code under test is a crash: it is no check of the test's own.
  // After an `await` the stack may not reach the test's file. Cucumber's steps can stand anywhere.
  const thrower = frames[0]?.file;
  const isScript = testFile !== undefined && !testFile.endsWith(".feature");
  const isInProduct = isScript && thrower && thrower !== testFile && !isTestOnly(path.relative(root, thrower));
  return {
    kind: isInProduct ? "error" : reported.kind,
    message: clean(reported.message),
    detail: clean(reported.detail),
    ...(location && { location: clean(location) }),
  };
}
