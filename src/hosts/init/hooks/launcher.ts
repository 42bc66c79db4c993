import fs from "node:fs";
import path from "node:path";
import { isOnPath } from "../../../base/programs.ts";
import { shellQuote } from "../../../base/text.ts";
import { ownProgram } from "../../hooks/program.ts";

/** How a host starts verdict: from a shell in any folder of the repository, and without a shell. */
export interface Launcher {
  shell: string;
  argv: string[];
  /** False when it names a path of this machine. */
  isPortable: boolean;
}

const LOCAL = "node_modules/.bin/verdict";

/** The project's own copy, else the one on PATH, else the one that is running. */
export function findLauncher(root: string): Launcher {
  if (fs.existsSync(path.join(root, LOCAL))) {
    // npx takes several times as long as a stop with nothing to check.
    const shell = `"$(git rev-parse --show-toplevel)/${LOCAL}"`;
    return { shell, argv: ["npx", "--no-install", "verdict"], isPortable: true };
  }
  // npx puts a package on PATH only for as long as it runs.
  const isInstalled = isOnPath("verdict") && process.env.npm_command !== "exec";
  if (isInstalled) return { shell: "verdict", argv: ["verdict"], isPortable: true };
  const argv = ["node", ownProgram()];
  return { shell: argv.map(shellQuote).join(" "), argv, isPortable: false };
}
