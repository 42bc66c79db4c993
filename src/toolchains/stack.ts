import type { Suite } from "../generated/settings.ts";

/** The folder of a package, as `init` finds it. Paths are relative to it. */
export interface Folder {
  /** From the root; "." for the root. */
  name: string;
  path: string;
  /** The files that git tracks or would, but for those of the packages below it. */
  files: readonly string[];
  /** Those of them that are tests in the package's language. */
  tests: readonly string[];
  exists(file: string): boolean;
  /** Empty when there is no such file. */
  read(file: string): string;
  isIgnored(file: string): Promise<boolean>;
  /** Whether the other is this folder, or lies below it. */
  contains(other: Folder): boolean;
}

/** How one package is installed and tested. Its commands and paths are relative to its folder. */
export interface Stack {
  /** From the root; "." for the root. */
  folder: string;
  manager?: string;
  setup?: string;
  build?: string;
  /** A build that the tests may need. It is proposed in a comment. */
  possibleBuild?: string;
  typeCheck?: string;
  copy?: string;
  suites?: Pick<Suite, "runner" | "run">[];
  /** What the user must do before it works. */
  needs?: string[];
}

/** The packages that have tests. A project's only package counts even before its first test. */
export function keepTested(packages: readonly Folder[], hasTests: (folder: Folder) => boolean): Folder[] {
  return packages.filter((folder) => (packages.length === 1 && folder.name === ".") || hasTests(folder));
}
