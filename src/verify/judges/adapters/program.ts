import path from "node:path";
import { formatDuration } from "../../../base/duration.ts";
import { childEnvironment, type Environment } from "../../../base/environment.ts";
import { type ProcessResult, runProcess } from "../../../base/process.ts";
import { oneLine, truncate } from "../../../base/text.ts";
import type { Call, Outage, Reply } from "./adapter.ts";

// An agent's event stream repeats all that its tools printed.
export const AGENT_OUTPUT_BYTES = 64 * 1024 * 1024;

interface Launch {
  cwd?: string;
  env?: Environment;
  input?: string;
  outputBytes?: number;
}

export interface ProgramRun extends ProcessResult {
  /** Present unless the program exited 0 in time. */
  outage?: Outage;
}

/** Runs a judge's program with the prompt on its standard input. */
export async function runProgram(call: Call, argv: readonly string[], launch: Launch = {}): Promise<ProgramRun> {
  const { VERDICT_CRITERION: _inherited, ...inherited } = childEnvironment();
  const criterion: Environment = call.criterion === undefined ? {} : { VERDICT_CRITERION: call.criterion };
  const result = await runProcess(argv, {
    cwd: launch.cwd ?? call.workspace.folder,
    env: { ...inherited, VERDICT_TASK: call.task, ...criterion, ...launch.env },
    input: launch.input ?? call.prompt,
    timeoutMs: call.timeoutMs,
    signal: call.signal,
    outputBytes: launch.outputBytes,
  });
  if (result.ending === "exited" && result.exitCode === 0) return result;
  const lastLine = truncate(oneLine((result.stderr.trim() || result.stdout.trim()).split("\n").at(-1) ?? ""), 200);
  const ended = {
    exited: `exited ${result.exitCode}${lastLine && `: ${lastLine}`}`,
    timeout: `gave no answer within ${formatDuration(call.timeoutMs)} (judge.timeout)`,
    killed: "was killed by a signal",
    missing: "could not start. Install it, or name the program in judge.command",
  }[result.ending];
  return { ...result, outage: { unavailable: `${path.basename(argv[0] ?? "")} ${ended}`, output: result.output } };
}

/** The outage of an agent that gave no answer, in its own words where it left any. */
export function agentOutage(name: string, run: ProgramRun, message: string | undefined): Outage {
  const { output } = run;
  if (message && run.ending === "exited") return { unavailable: `${name}: ${truncate(oneLine(message), 300)}`, output };
  return run.outage ?? { unavailable: `${name} ended without a result. Check that its version is current`, output };
}

/** The key in `api_key_env`, under the name that the agent reads. */
export function keyAs(name: string, { settings }: Call): Environment {
  const key = settings.api_key_env && process.env[settings.api_key_env];
  return key ? { [name]: key } : {};
}

/** The prompt for an agent that starts outside the checkout. */
export function promptNamingCheckout({ prompt, workspace }: Call): string {
  const where = `The checkout is ${workspace.folder}, which is not your starting folder.`;
  return `${prompt}\n\n${where} Set it as the workdir of each command, and read files by their full path.\n`;
}

/** Any program that reads the prompt on standard input and replies on standard output. */
export async function callCommand(call: Call): Promise<Reply | Outage> {
  const { command = [], args = [] } = call.settings;
  const run = await runProgram(call, [...command, ...args]);
  return run.outage ?? { text: run.stdout, unfinished: run.truncated ? "it is too long to be read whole" : undefined };
}
