import type { Suite } from "../generated/settings.ts";
import type { Folder } from "./folder.ts";

/** How one package is installed and tested. Its commands and paths are relative to its folder. */
export interface Stack {
  /** From the root; "." for the root. */
  folder: string;
  manager?: string;
  setup?: string;
  build?: string;
  /** A build that the tests may need. It is proposed in a comment. */
  possibleBuild?: string;
  copy?: string;
  suites?: Pick<Suite, "runner" | "run">[];
  /** What the user must do before it works. */
  needs?: string[];
}

/** The packages that have tests. A project's only package counts even before its first test. */
export function keepTested(packages: readonly Folder[], hasTests: (folder: Folder) => boolean): Folder[] {
  return packages.filter((folder) => (packages.length === 1 && folder.name === ".") || hasTests(folder));
}
