import type { Call, Outage, Reply } from "./adapter.ts";
import { runProgram } from "./program.ts";

/** Any program that reads the prompt on standard input and replies on standard output. */
export async function callCommand(call: Call): Promise<Reply | Outage> {
  const { command = [], args = [] } = call.settings;
  const run = await runProgram(call, [...command, ...args]);
  return run.outage ?? { text: run.stdout, unfinished: run.truncated ? "it is too long to be read whole" : undefined };
}
