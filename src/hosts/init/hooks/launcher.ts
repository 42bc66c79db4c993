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

const BIN = "node_modules/.bin";
// A new worktree has no packages yet, and an agent may stand in another repository inside the project.
const PROJECT_FOLDERS = [
  "$(git rev-parse --show-toplevel)",
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the shell fills it in.
  "${CLAUDE_PROJECT_DIR:-.}",
  "$(git rev-parse --git-common-dir)/..",
];

/** The project's own copy, else the one on PATH, else the one that is running. */
export function findLauncher(root: string): Launcher {
  if (fs.existsSync(path.join(root, BIN, "verdict"))) {
    // npx takes several times as long as a stop with nothing to check.
    const folders = PROJECT_FOLDERS.map((folder) => `${folder}/${BIN}`).join(":");
    const shell = `"$(PATH="${folders}" command -v verdict || echo verdict)"`;
    return { shell, argv: ["npx", "--no-install", "verdict"], isPortable: true };
  }
  // npx puts a package on PATH only for as long as it runs.
  const isInstalled = isOnPath("verdict") && process.env.npm_command !== "exec";
  if (isInstalled) return { shell: "verdict", argv: ["verdict"], isPortable: true };
  const argv = ["node", ownProgram()];
  return { shell: argv.map(shellQuote).join(" "), argv, isPortable: false };
}
