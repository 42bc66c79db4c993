import path from "node:path";
import type { Settings, Suite } from "../generated/settings.ts";
import type { Pin } from "../repo/git/pin.ts";
import { detectRunner } from "./detect.ts";
import { readScripts } from "./package-scripts.ts";
import type { TestRunner } from "./runner.ts";
import { RUNNERS, type RunnerName } from "./runners.ts";
import { languageOf } from "./source/paths.ts";

/** A suite of the settings, with the runner that reports for it. */
export interface ConfiguredSuite {
  name: string;
  suite: Suite;
  /** Its folder, from the repository's root; "." for the root. */
  cwd: string;
  /** Absent when its command starts no runner that has an adapter. */
  runner?: RunnerName;
}

const LANGUAGES: Partial<Record<RunnerName, string>> = { pytest: "python", go: "go", cargo: "rust" };

export async function configuredSuites(pin: Pin, { tests = [] }: Settings): Promise<ConfiguredSuite[]> {
  const suites = [tests].flat();
  return Promise.all(
    suites.map(async (suite, index) => {
      const name = suite.name ?? (suites.length === 1 ? "tests" : `tests ${index + 1}`);
      const cwd = path.posix.normalize(suite.cwd ?? ".").replace(/(?<=.)\/$/, "");
      const stated = suite.runner ?? (suite.format === "go-json" ? "go" : undefined);
      const runner = stated ?? detectRunner(suite.run, await readScripts(pin, cwd));
      return { name, suite, cwd, runner };
    }),
  );
}

/** Whether it tells of each test. One that does not counts only as a whole, and binds nothing. */
export function reportsTests({ runner, suite }: ConfiguredSuite): boolean {
  return runner !== undefined || suite.junit !== undefined;
}

export async function loadRunner({ runner, suite }: ConfiguredSuite): Promise<TestRunner | undefined> {
  const adapter = runner && (await RUNNERS[runner]());
  if (suite.junit === undefined || suite.format === "go-json") return adapter;
  const { junitRunner, withJunit } = await import("./junit/runner.ts");
  return adapter ? withJunit(adapter) : junitRunner;
}

/** The suites that could run a test file: those of its language whose folder holds it, or else all of its language. */
export function suitesForFile(suites: readonly ConfiguredSuite[], file: string): ConfiguredSuite[] {
  const able = suites.filter(({ runner }) => {
    if (runner === undefined) return false;
    if (runner === "cucumber") return file.endsWith(".feature");
    return (languageOf(file) ?? "none") === (LANGUAGES[runner] ?? "script") || /\.(vue|svelte)$/.test(file);
  });
  const holding = able.filter(({ cwd }) => cwd === "." || file.startsWith(`${cwd}/`));
  return holding.length > 0 ? holding : able;
}
