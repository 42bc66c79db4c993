import fs from "node:fs";
import path from "node:path";
import { unique } from "../../base/collections.ts";
import { escapeRegExp, listSome } from "../../base/text.ts";
import { foldersUp } from "../../toolchains/command-inputs.ts";
import { isRunnerOutput } from "../../toolchains/known.ts";
import type { Failure } from "../../toolchains/result.ts";
import type { SuiteResult } from "../../toolchains/runner.ts";
import { foldersAbove } from "../checkout/folders.ts";
import { listIgnored } from "../checkout/secrets.ts";
import type { CheckContext } from "./check.ts";

/** How operating systems and module loaders say that a path is absent. */
const ABSENCE =
  /^.*(?:ENOENT|no such file|cannot find (?:module|package)|no module named|cannot import name|failed to (?:resolve|load)|: not found).*$/gim;

/** Gives the ignored paths that something looked for, and that the working tree has and the checkout lacks. */
export type FindMissing = (printed: string, lookedFor?: readonly string[]) => string[];

export async function missingFileFinder({ root, workspace }: CheckContext): Promise<FindMissing> {
  const isMissing = (file: string): boolean =>
    !fs.existsSync(path.join(workspace.folder, file)) && fs.existsSync(path.join(root, file));
  const listed = workspace.inPlace ? [] : await listIgnored(root);
  const ignored = new Set(
    listed
      .map((file) => file.replace(/\/$/, ""))
      .filter((file) => !foldersUp(file).some(isRunnerOutput) && !file.endsWith(".DS_Store")),
  );
  const absent = [...ignored].filter(isMissing);
  return (printed, lookedFor = []) => {
    const traced = lookedFor.filter(
      (file) => [file, ...foldersAbove([file])].some((each) => ignored.has(each)) && isMissing(file),
    );
    const complaints = (printed.replaceAll(workspace.folder, ".").match(ABSENCE) ?? []).join("\n");
    const named = complaints === "" ? [] : absent.filter((file) => namesFile(complaints, file));
    const all = unique([...traced, ...named]);
    const folders = foldersAbove(all);
    return all.filter((file) => !folders.has(file));
  };
}

/** An import names a module without its extension. */
function namesFile(text: string, file: string): boolean {
  const { name, ext } = path.parse(file);
  return new RegExp(`(?<![\\w-])${escapeRegExp(name)}(?:${escapeRegExp(ext)}(?![\\w-]|\\.\\w)|["'])`).test(text);
}

/** Adds to each failure the ignored files that its test looked for and did not find. */
export function addMissingFiles<T extends SuiteResult>(result: T, findMissing: FindMissing): T {
  const traces = new Map(result.traces?.map((trace) => [trace.file, [...trace.paths, ...trace.folders]]));
  const explain = (failure: Failure, files: readonly string[] = []): Failure => {
    const lookedFor = files.flatMap((file) => traces.get(file) ?? []);
    const missing = findMissing(`${failure.message}\n${failure.detail}`, lookedFor);
    return missing.length > 0 ? { ...failure, missing } : failure;
  };
  return {
    ...result,
    tests: result.tests.map((test) => (test.failure ? { ...test, failure: explain(test.failure, [test.file]) } : test)),
    errors: result.errors.map((error) => ({ ...error, failure: explain(error.failure, error.files) })),
  };
}

/** A sentence to follow a failure's description, without its full stop; empty if nothing is missing. */
export function describeMissing(missing: readonly string[] = []): string {
  if (missing.length === 0) return "";
  return `. It looked for ${listSome(missing)}, which git ignores, so the checkout that tests run in lacks it. Name it under checkout.copy in verdict.yaml, or make it with checkout.setup or checkout.build`;
}
