import type { EventEmitter } from "node:events";
import type { Readable } from "node:stream";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { CappedOutput } from "./capped-output.ts";
import { once } from "./collections.ts";
import type { Environment } from "./environment.ts";
import { bestEffort, throwIfInterrupted } from "./errors.ts";
import { LIMITS } from "./limits.ts";
import { shellQuote } from "./text.ts";

export interface ProcessOptions {
  cwd: string;
  /** The whole environment; nothing else is inherited. */
  env: Environment;
  timeoutMs: number;
  /** Standard input. Without it the program reads end-of-file at once. */
  input?: string;
  /** Aborting ends the program and rejects with `Interrupted`. */
  signal?: AbortSignal;
  outputBytes?: number;
  /** Sees all of standard output, however much is kept. */
  onStdout?: (chunk: Buffer) => void;
  /** Called once the program has started. */
  onStart?: () => void;
  /** Only the time limit and `signal` end it: for git in the user's repository, where a kill would leave a lock. */
  outlivesUs?: boolean;
}

export interface ProcessResult {
  /** `missing`: the shell could not find or execute the program. Only after `exited` does the exit code mean anything. */
  ending: "exited" | "timeout" | "killed" | "missing";
  exitCode: number | undefined;
  stdout: string;
  stderr: string;
  /** Both streams, in order of arrival. */
  output: string;
  /** Whether the middle of `stdout` was dropped. */
  truncated: boolean;
  durationMs: number;
}

// Descriptor 3 is a pipe from this process. It closes however we die, and the watcher then kills the whole group.
// It ignores signals from before it is forked, since the program's first act may be to signal its own group.
const WATCHDOG = `trap '' HUP INT TERM; (read _ <&3; kill -9 0) </dev/null >/dev/null 2>&1 & trap - HUP INT TERM`;
const START = `exec 3<&-; eval "$VERDICT_DYLD"; exec "$@"`;
const GRACE_MS = 2_000;
const DRAIN_MS = 500;

/** execa takes as long to load as Node to start, so it is loaded on first use, or while waiting for something else. */
export const loadExeca: () => Promise<typeof import("execa")> = once(() => import("execa"));

/** Runs a line of shell, verbatim. */
export type Shell = (command: string, options: ProcessOptions) => Promise<ProcessResult>;

export const runShell: Shell = (command, options) => runProcess(shellArguments(command), options);

/** The program and arguments for a line of shell: bash where there is one, since specs are written for it. */
export function shellArguments(command: string): string[] {
  const chooseShell =
    'set -- -c "$VERDICT_DYLD$0"; if command -v bash >/dev/null 2>&1; then exec bash "$@"; else exec sh "$@"; fi';
  return ["/bin/sh", "-c", chooseShell, command];
}

/** Runs a program in a process group of its own, which ends with it, with its time limit, or with this process. */
export async function runProcess(argv: readonly string[], options: ProcessOptions): Promise<ProcessResult> {
  const { execa } = await loadExeca();
  throwIfInterrupted(options.signal);
  if (argv.some((word) => word.includes("\0"))) return notStarted("The command holds a NUL character.");
  const started = performance.now();
  const child = execa("/bin/sh", ["-c", options.outlivesUs ? START : `${WATCHDOG}; ${START}`, "sh", ...argv], {
    cwd: options.cwd,
    env: withLibraryPaths(options.env),
    extendEnv: false,
    detached: true,
    buffer: false,
    reject: false,
    stdio: [options.input === undefined ? "ignore" : "pipe", "pipe", "pipe", "pipe"],
  });
  if (child.pid === undefined) return notStarted(`The command could not start: ${(await child).originalMessage}`);
  const { stdout, stderr, output } = captureOutput(child, options);
  child.stdin?.on("error", () => {}).end(options.input);
  const exit = waitForExit(child, child.pid, options);
  options.onStart?.();
  const { exitCode, timedOut } = await exit;
  // A grandchild that left the group can hold the pipes open for ever.
  await Promise.race([child, sleep(DRAIN_MS, undefined, { ref: false })]);
  // If the event loop was busy, the timer may have fired ahead of output that is waiting to be read.
  await nextTurn();
  for (const stream of child.stdio) stream?.destroy();
  throwIfInterrupted(options.signal);

  return {
    ending: timedOut ? "timeout" : endingOf(exitCode),
    exitCode: exitCode ?? undefined,
    stdout: stdout.toString(),
    stderr: stderr.toString(),
    output: output.toString(),
    truncated: stdout.truncated,
    durationMs: performance.now() - started,
  };
}

/** macOS hides `DYLD_*` from its own shells. So each shell of ours sets them again, by the commands in `VERDICT_DYLD`. */
function withLibraryPaths(env: Environment): Environment {
  const hidden = Object.entries(env).filter(([name]) => /^DYLD_\w+$/.test(name));
  const commands = hidden.map(([name, value]) => `export ${name}=${shellQuote(value)}; `).join("");
  return commands ? { ...env, VERDICT_DYLD: commands } : env;
}

function captureOutput(
  child: { stdout: Readable; stderr: Readable },
  { outputBytes = LIMITS.outputBytes, onStdout }: ProcessOptions,
): Record<"stdout" | "stderr" | "output", CappedOutput> {
  const stdout = new CappedOutput(outputBytes);
  const stderr = new CappedOutput(outputBytes);
  const output = new CappedOutput(outputBytes);
  child.stdout.on("data", (chunk: Buffer) => {
    stdout.add(chunk);
    output.add(chunk);
    onStdout?.(chunk);
  });
  child.stderr.on("data", (chunk: Buffer) => {
    stderr.add(chunk);
    output.add(chunk);
  });
  return { stdout, stderr, output };
}

/** Stops the child's group at the time limit or on an abort, and kills what is left of it once the child has exited. */
async function waitForExit(
  child: EventEmitter,
  pid: number,
  { timeoutMs, signal, outlivesUs }: ProcessOptions,
): Promise<{ exitCode: number | null; timedOut: boolean }> {
  // Signalling fails if the group has already ended.
  const signalGroup = (name: NodeJS.Signals): void => bestEffort(() => process.kill(-pid, name));
  let timedOut = false;
  let killer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    signalGroup("SIGTERM");
    killer ??= setTimeout(() => signalGroup("SIGKILL"), GRACE_MS);
  };
  const timer = setTimeout(() => {
    timedOut = true;
    stop();
  }, timeoutMs);
  signal?.addEventListener("abort", stop);
  const exitCode = await new Promise<number | null>((resolve) => child.once("exit", resolve));
  clearTimeout(timer);
  clearTimeout(killer);
  signal?.removeEventListener("abort", stop);
  if (killer || !outlivesUs) signalGroup("SIGKILL");
  return { exitCode, timedOut };
}

function notStarted(reason: string): ProcessResult {
  const nothing = { exitCode: undefined, stdout: "", truncated: false, durationMs: 0 };
  return { ...nothing, ending: "missing", stderr: reason, output: reason };
}

function endingOf(exitCode: number | null): ProcessResult["ending"] {
  if (exitCode === null) return "killed";
  return exitCode === 126 || exitCode === 127 ? "missing" : "exited";
}
