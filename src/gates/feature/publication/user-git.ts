import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration } from "../../../base/duration.ts";
import { childEnvironment } from "../../../base/environment.ts";
import { runProcess } from "../../../base/process.ts";

const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS_REQUIRE: "never",
  GIT_EDITOR: ":",
};
const TIMEOUT_MS = 5 * 60_000;
const INDEX_PATIENCE_MS = 5_000;
const INDEX_RETRY_MS = 100;
const INDEX_IS_LOCKED = /^fatal: .*index\.lock/;

/**
 * Runs a git command that changes the user's repository, with their settings and hooks but no terminal to prompt on.
 * It waits a little for an index that another git holds, and calls `guard` before each attempt.
 */
export async function changeRepository(root: string, args: string[], guard: () => Promise<void>): Promise<void> {
  // GPG_TTY would let the signing agent prompt on a terminal that git itself no longer has.
  const { GPG_TTY: _, ...inherited } = childEnvironment();
  const options = { cwd: root, env: { ...inherited, ...NO_PROMPTS }, timeoutMs: TIMEOUT_MS, outlivesUs: true };
  for (const deadline = Date.now() + INDEX_PATIENCE_MS; ; await sleep(INDEX_RETRY_MS)) {
    await guard();
    const { ending, exitCode, output } = await runProcess(["git", ...args], options);
    if (ending === "timeout") throw new Error(`git ${args[0]} did not finish within ${formatDuration(TIMEOUT_MS)}`);
    if (exitCode === 0) return;
    if (!INDEX_IS_LOCKED.test(output) || Date.now() > deadline) {
      const cause = output.replace(/^hint:.*$/gm, "").trim() || `exit ${exitCode}`;
      throw new Error(`git ${args[0]} failed: ${cause}`);
    }
  }
}
