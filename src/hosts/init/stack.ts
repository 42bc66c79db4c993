import type { Suite } from "../../generated/settings.ts";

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
