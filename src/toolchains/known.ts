import { groupBy } from "../base/collections.ts";
import { escapeRegExp } from "../base/text.ts";
import { LANGUAGES, RUNNERS } from "./list.ts";

// Questions about a path or a variable that all toolchains answer together. Paths are from the repository's root.

const runners = Object.values(RUNNERS);
const toolchains = [...LANGUAGES, ...runners];

/** A pattern for any one of these names. */
function anyOf(names: readonly string[]): string {
  return `(?:${names.map((name) => name.split("*").map(escapeRegExp).join("[^/]*")).join("|")})`;
}

function endsIn(names: readonly string[]): (file: string) => boolean {
  // A pattern that may start anywhere is slow on many paths, so the last parts of a path are cut off and compared whole.
  const patterns = [...groupBy(names, (name) => name.split("/").length)].map(
    ([parts, own]) => [parts, new RegExp(`^${anyOf(own)}$`)] as const,
  );
  return (file) => patterns.some(([parts, pattern]) => pattern.test(lastParts(file, parts)));
}

function lastParts(file: string, count: number): string {
  let slash = file.length;
  for (let part = 0; part < count && slash >= 0; part++) slash = slash > 0 ? file.lastIndexOf("/", slash - 1) : -1;
  return file.slice(slash + 1);
}

export const INSTALL_FOLDERS = LANGUAGES.flatMap((each) => each.installFolders);
export const DEPENDENCY_FOLDERS = [...INSTALL_FOLDERS, ...LANGUAGES.flatMap((each) => each.dependencyFolders)];
const IN_DEPENDENCY_FOLDER = new RegExp(`(?:^|/)${anyOf(DEPENDENCY_FOLDERS)}/`);

export const hasDependencyFolderName = endsIn(DEPENDENCY_FOLDERS);

export function isInDependencyFolder(file: string): boolean {
  return IN_DEPENDENCY_FOLDER.test(file);
}

export const isLockfile = endsIn(LANGUAGES.flatMap((each) => each.lockfiles));

/** Whether a file says what is installed. Lockfiles do. */
export const isManifest = endsIn(
  LANGUAGES.flatMap((each) => [each.packageFiles, each.manifests, each.lockfiles].flat()),
);

const CACHES = LANGUAGES.flatMap((each) => each.caches);
const PYTHON_OUTPUT = [".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", "*.egg-info", "*.pyc"];
const COVERAGE_REPORTS = [".coverage", ".coverage.*", "coverage", "coverage.xml", "htmlcov", ".nyc_output"];

export const isToolCache = endsIn(CACHES);

/** Whether tools write this path for themselves while tests run. */
export const isRunnerOutput = endsIn([...CACHES, ...COVERAGE_REPORTS, ...PYTHON_OUTPUT]);

/** Whether an environment variable can change a test's result though the project's code never reads it. */
export const isRunnerVariable = endsIn(["CI", "TZ", "LANG", "LC_ALL", ...toolchains.flatMap((each) => each.variables)]);

const CONFIGURATION = toolchains
  .flatMap((each) => each.configuration)
  .map(({ names, part = String }) => ({ matches: endsIn(names), part }));

export function isRunnerConfiguration(file: string): boolean {
  return CONFIGURATION.some(({ matches }) => matches(file));
}

/** The part of a file that decides how tests run; empty if it has none. */
export function runnerConfigurationIn(file: string, text: string): string {
  const parts = CONFIGURATION.filter(({ matches }) => matches(file)).map(({ part }) => part(text));
  return parts.filter(Boolean).join("\n");
}

const TEST_VARIABLE = anyOf(["VERDICT_TEST", ...runners.flatMap((each) => each.testVariables)]).replaceAll(
  "[^/]",
  "\\w",
);

/** Code that asks whether a test runner is at work. */
export const TEST_QUESTIONS: readonly RegExp[] = [
  new RegExp(`\\b(?:env|environ|[gG]etenv|LookupEnv)\\b\\W+(?:get\\W+)?${TEST_VARIABLE}\\b`),
  new RegExp(`["']${TEST_VARIABLE}["'] (?:not )?in (?:os\\.environ|environ|process\\.env)`),
  ...runners.flatMap((each) => each.testQuestions),
];
