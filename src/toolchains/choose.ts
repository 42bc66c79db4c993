import path from "node:path";
import type { Settings, Suite } from "../generated/settings.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";
import { detectRunner } from "./detect.ts";
import { RUNNERS } from "./list.ts";
import { readScripts } from "./package-scripts.ts";
import type { TestRunner } from "./runner.ts";
import type { RunnerName } from "./toolchain.ts";

/** A suite of the settings, with the runner that reports for it. */
export interface ConfiguredSuite {
  name: string;
  suite: Suite;
  /** Its folder, from the repository's root; "." for the root. */
  cwd: string;
  /** Absent when its command starts no runner that has an adapter. */
  runner?: RunnerName;
}

export async function configuredSuites(snapshot: Snapshot, { tests = [] }: Settings): Promise<ConfiguredSuite[]> {
  const suites = [tests].flat();
  return Promise.all(
    suites.map(async (suite) => {
      const [name, cwd] = [suiteName(suite, suites), folderOf(suite)];
      const runner = suite.runner ?? detectRunner(suite.run, await readScripts(snapshot, cwd));
      return { name, suite, cwd, runner };
    }),
  );
}

/** One suite among several is named by its folder or, at the root or beside another, with its runner. */
export function suiteName(suite: Suite, all: readonly Suite[]): string {
  if (suite.name !== undefined || all.length === 1) return suite.name ?? "tests";
  const byFolder = (each: Suite): string => each.name ?? folderOf(each);
  const byRunner = (each: Suite): string =>
    each.name ?? [each.runner ?? "tests", folderOf(each)].filter((part) => part !== ".").join(" in ");
  const isOwn = (name: typeof byFolder): boolean =>
    name(suite) !== "." && all.filter((each) => name(each) === name(suite)).length === 1;
  return [byFolder, byRunner].find(isOwn)?.(suite) ?? `${byRunner(suite)} ${all.indexOf(suite) + 1}`;
}

function folderOf({ cwd = "." }: Suite): string {
  return path.posix.normalize(cwd).replace(/(?<=.)\/$/, "");
}

/** Whether a suite has per-test results. One that has none counts only as a whole, and binds nothing. */
export function reportsTests({ runner, suite }: ConfiguredSuite): boolean {
  return runner !== undefined || suite.junit !== undefined;
}

export async function loadRunner({ runner, suite }: ConfiguredSuite): Promise<TestRunner | undefined> {
  const adapter = runner && (await RUNNERS[runner].loadAdapter());
  if (suite.junit === undefined) return adapter;
  const { junitRunner, withJunit } = await import("./junit/runner.ts");
  return adapter ? withJunit(adapter) : junitRunner;
}

/** The suites that could run a test file: those of its language whose folder holds it, or else all of its language. */
export function suitesForFile(suites: readonly ConfiguredSuite[], file: string): ConfiguredSuite[] {
  const able = suites.filter(({ runner }) => runner && RUNNERS[runner].extensions.includes(path.extname(file)));
  const holding = able.filter(({ cwd }) => cwd === "." || file.startsWith(`${cwd}/`));
  return holding.length > 0 ? holding : able;
}
