import type { Node } from "web-tree-sitter";
import type { Suite } from "../generated/settings.ts";
import type { ProofLanguage } from "./proof-language.ts";
import type { TestResult } from "./result.ts";
import type { TestRunner } from "./runner.ts";
import type { Declared } from "./source/declarations.ts";
import type { Folder, Stack } from "./stack.ts";

// Each runner and language describes itself in its folder's toolchain.ts. Every command loads those files, so they hold
// only data and import their code lazily. No field is optional: a fact that does not apply is stated as empty.
// In a list of names, `*` stands for any text without a slash.

export type RunnerName = NonNullable<Suite["runner"]>;
export type Language = "script" | "go" | "python" | "rust" | "java" | "other";

/** Files that decide how tests run. */
export interface ConfigurationFiles {
  names: readonly string[];
  /** The part of such a file that bears on test results. By default that is all of it. */
  part?(text: string): string;
}

/** What runners and languages both have. */
export interface Toolchain {
  configuration: readonly ConfigurationFiles[];
  /** Environment variables that can change a test's result though the project's code never reads them. */
  variables: readonly string[];
}

export interface RunnerToolchain extends Toolchain {
  /** Its name in messages. */
  title: string;
  language: LanguageToolchain;
  /** The extensions of the test files that it can run. */
  extensions: readonly string[];
  /** Whether a program, without its folder, starts this runner when it is given these arguments. */
  isStartedBy(program: string, args: readonly string[]): boolean;
  /** The command for a project that has no test script. */
  command: string;
  /** The package that a project installs, or the built-in module that its tests import. */
  origin: { package: string } | { module: string };
  /** The variables that it sets, from which a program can tell that it runs under a test. */
  testVariables: readonly string[];
  /** Other code that asks whether this runner is at work. */
  testQuestions: readonly RegExp[];
  loadAdapter(): Promise<TestRunner>;
}

export interface LanguageToolchain extends Toolchain {
  name: Language;
  /** Its file extensions, each with its tree-sitter grammar if we bundle one. */
  extensions: Readonly<Record<string, string | undefined>>;
  /** Matches the paths of its test source. */
  testFiles: RegExp;
  /** The files whose folder is a package. */
  packageFiles: readonly string[];
  /** The other files that say what is installed. */
  manifests: readonly string[];
  lockfiles: readonly string[];
  /** The folders beside a manifest into which its packages are installed. */
  installFolders: readonly string[];
  /** Other folders that hold dependencies. */
  dependencyFolders: readonly string[];
  /** Folders that tools fill from the project's source and can do without. */
  caches: readonly string[];
  /** The programs that run its code. */
  runtimes: readonly string[];
  /** Loads the function that finds the tests in a syntax tree. */
  loadReader: (() => Promise<(root: Node) => Declared[]>) | undefined;
  /** How a proof breaks its code, and how the broken code knows which test is running. */
  proof: { load(): Promise<ProofLanguage>; testKey(test: TestResult): string } | undefined;
  /** For `init`: how to install and test each of these packages. */
  findStacks: ((packages: readonly Folder[]) => Promise<Stack[]>) | undefined;
  /** For a project without settings: the test command that the files at its root declare. */
  findTestCommand: ((read: (file: string) => Promise<string | undefined>) => Promise<string | undefined>) | undefined;
}

const TEST_NAME = /(^|[/._-])(tests?|spec|cy|e2e)\.\w+$|(^|\/)test[_-][^/]*$|(Tests?|IT|Spec)\.\w+$|\.bats$/;

/** The test files of a language that has no rule of its own: those with a test's name, or in a folder of tests. */
export const USUAL_TEST_FILES: RegExp = new RegExp(`${TEST_NAME.source}|(^|/)(tests?|__tests__|spec|e2e)/`);

export function hasTestName(file: string): boolean {
  return TEST_NAME.test(file);
}

/** For a program that runs tests only as `<program> test`. */
export function hasTestSubcommand(args: readonly string[]): boolean {
  return args.find((word) => !/^[-+]/.test(word)) === "test";
}
