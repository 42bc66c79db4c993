import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { groupBy, unique } from "../../base/collections.ts";
import { isInside } from "../../base/files.ts";
import { LIMITS } from "../../base/limits.ts";
import { printable } from "../../base/text.ts";
import type { Failure } from "../../toolchains/result.ts";
import type { SuiteResult } from "../../toolchains/runner.ts";
import { isReadableFile } from "../checkout/env-files.ts";
import { learnFile } from "../checkout/secrets.ts";
import type { CheckContext } from "./check.ts";

const PATH_IN_TEXT = /(?:~|\$\{?\w+\}?)?[\w./@-]{2,300}/g;
const FILE_CLOCK_LAG_MS = 10;

interface Run {
  hasFailed: boolean;
  startedAt: number;
}

/**
 * Learns the files that a run read and git does not hold, and takes every secret out of its results. This comes before
 * anything shortens, caches or stores them.
 */
export async function redactResults<T extends SuiteResult>(
  context: CheckContext,
  result: T,
  { hasFailed, startedAt }: Run,
): Promise<T> {
  const { redactor } = context;
  redactor.addTestNames(result.tests.map(({ id }) => id));
  const footprints = [...(result.traces ?? []), ...(result.sharedTrace ? [result.sharedTrace] : [])];
  const read = footprints.flatMap(({ paths, outside = [] }) => [...paths, ...outside]);
  await learnFiles(context, read, { hasFailed, startedAt });
  const failing = result.tests.filter(({ failure }) => failure).map(({ file }) => file);
  await learnNamedFiles(context, unique(failing).join(" "), startedAt);

  const redact = (failure: Failure): Failure => {
    redactor.addPrinted(failure.message);
    return {
      ...failure,
      message: redactor.text(printable(failure.message)),
      detail: redactor.text(printable(failure.detail)),
    };
  };
  const testsByFile = groupBy(result.tests, ({ file }) => file);
  // A name must stay whole to be bound and run again. A file without a usable trace is not cached.
  const hasSecretName = (file: string): boolean =>
    redactor.findSources((testsByFile.get(file) ?? []).map(({ title }) => title).join("\n"), "private").length > 0;
  return {
    ...result,
    tests: result.tests.map((test) => ({
      ...test,
      ...(test.failure && { failure: redact(test.failure) }),
      ...(test.reason && { reason: redactor.text(test.reason) }),
    })),
    errors: result.errors.map((error) => ({ ...error, failure: redact(error.failure) })),
    traces: result.traces?.map((trace) =>
      hasSecretName(trace.file) ? { ...trace, unknown: "the name of one of its tests holds a secret" } : trace,
    ),
  };
}

/** For what is not traced: learns the files outside git that a command names, or that a script named in it does. */
export async function learnNamedFiles(
  context: CheckContext,
  command: string,
  startedAt: number,
  cwd = ".",
): Promise<void> {
  const checkout = context.workspace.folder;
  const folder = path.join(checkout, cwd);
  const isScript = (file: string): boolean =>
    isInside(checkout, file) && fs.statSync(file).size <= LIMITS.settingsBytes;
  const scripts = findNamedFiles(command, folder)
    .filter(isScript)
    .map((file) => fs.readFileSync(file, "utf8"));
  const named = [command, ...scripts].flatMap((text) => findNamedFiles(text, folder));
  await learnFiles(context, named, { hasFailed: true, startedAt });
}

/** `files` are absolute, or from the checkout's root. */
async function learnFiles(
  { root, redactor, workspace }: CheckContext,
  files: readonly string[],
  run: Run,
): Promise<void> {
  const tracked = await workspace.snapshot.projectFiles();
  for (const file of unique(files.map((each) => path.resolve(workspace.folder, each)))) {
    const tree = [workspace.folder, root].find((each) => isInside(each, file));
    const name = tree ? path.relative(tree, file) : file;
    if (tracked.has(name) || !isReadableFile(file)) continue;
    // What the run wrote itself, such as a report, is the very text that its failure has to show.
    if (fs.statSync(file).mtimeMs < run.startedAt - FILE_CLOCK_LAG_MS) learnFile(redactor, root, name, run.hasFailed);
  }
}

/** Code usually joins the home folder to a name such as `.config/app/key`, so that place is tried too. */
function findNamedFiles(text: string, folder: string): string[] {
  const paths = unique(text.match(PATH_IN_TEXT) ?? []).flatMap((word) => {
    const expanded = word.replace(/^~|^\$\{?(\w+)\}?/, (_, name = "HOME") => process.env[name] ?? "");
    if (!/[./]/.test(expanded)) return [];
    return [path.resolve(folder, expanded), ...(/^\/?\.\w/.test(word) ? [path.join(os.homedir(), word)] : [])];
  });
  return paths.filter(isReadableFile);
}
