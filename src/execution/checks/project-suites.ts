import { mapInTurn } from "../../base/collections.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { LANGUAGES } from "../../toolchains/list.ts";
import type { Executor } from "../executor.ts";
import type { ProjectSuites } from "./check.ts";
import { byExitCodeIfTestsRan } from "./command.ts";

const HINT = 'Set "tests" in verdict.yaml, or run "verdict init".';

const PYTEST_TESTS_FAILED = 1;

/**
 * Runs the project's whole suites, once for each snapshot: those of the settings, else the ones that its files declare.
 * A suite that was only found, and gives no result here, is named in `unseen` and left out of `runs`.
 */
export function runProjectSuites({
  executor,
  progress,
}: {
  executor: Executor;
  progress: (line: string) => void;
}): Promise<ProjectSuites> {
  executor.projectSuites ??= findAndRun(executor, progress);
  return executor.projectSuites;
}

async function findAndRun(executor: Executor, progress: (line: string) => void): Promise<ProjectSuites> {
  const configured = await executor.run();
  if (configured.length > 0) return { runs: configured, unseen: [] };
  const commands = await findTestCommands(executor.snapshot);
  if (commands.length === 0)
    return { runs: [], unseen: [`No test suite ran, because none was found. ${HINT}`], isNoneFound: true };
  const runs = await mapInTurn(commands, async (command) => {
    const name = commands.length === 1 ? "tests" : command;
    progress(`Running ${name}: ${command}`);
    await executor.reset();
    const observed = await executor.exec(command);
    const result = byExitCodeIfTestsRan(observed);
    // The system's Python may lack the project's packages, and pytest then stops before any test.
    const neverBegan = command.endsWith("pytest") && (observed.exitCode ?? 0) > PYTEST_TESTS_FAILED;
    return { name, command, result: neverBegan ? { ...result, status: "unobserved" as const } : result };
  });
  return {
    runs: runs.filter(({ result }) => result.status !== "unobserved"),
    unseen: runs
      .filter(({ result }) => result.status === "unobserved")
      .map(({ result }) => `A test suite was found, but gave no result: ${result.summary}. ${HINT}`),
  };
}

async function findTestCommands(snapshot: Snapshot): Promise<string[]> {
  const found = await Promise.all(
    LANGUAGES.map((language) => language.findTestCommand?.((file) => snapshot.read(file))),
  );
  const commands = found.filter((command) => command !== undefined);
  // A Makefile's target usually wraps one of those commands.
  return commands.length === 0 && /^test *:(?!=)/m.test((await snapshot.read("Makefile")) ?? "")
    ? ["make test"]
    : commands;
}
