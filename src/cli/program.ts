import { errorCode, explain } from "../base/errors.ts";
import { parseCommandLine, readArguments } from "./arguments.ts";
import { type Command, commandName, EXIT } from "./command.ts";
import { commandHelp, overview } from "./help.ts";
import { limitHeapGrowth } from "./memory.ts";
import { Terminal } from "./terminal.ts";

const SIGNAL_EXITS = { SIGINT: 130, SIGTERM: 143, SIGHUP: 129 } as const;

/** Runs one command line, and turns whatever happens into an exit code. */
export async function runProgram(argv: readonly string[], version: string): Promise<number> {
  // Read ahead of the parser, whose own errors must come as JSON too.
  const options = argv.slice(0, argv.includes("--") ? argv.indexOf("--") : undefined);
  const terminal = new Terminal(options.includes("--json"));
  const signal = stopSignal();
  // `verdict log | head` closes the pipe early. The work goes on: a run must still be recorded.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", ignoreClosedPipe);
  let command: Command | undefined;
  try {
    const line = parseCommandLine(argv);
    const { options: given } = line.parsed;
    command = line.command;
    if (!command && given.version) return print(version, EXIT.passed);
    if (!command) return print(overview(), given.help ? EXIT.passed : EXIT.refused);
    if (given.help) return print(commandHelp(command), EXIT.passed);
    const { words, flags, values } = readArguments(command, line.parsed);
    limitHeapGrowth();
    const call = { cwd: values.C, signal, onProgress: terminal.progress };
    return await (await command.load()).run({ words, flags, values, call, terminal });
  } catch (error) {
    if (command && commandName(command) === "hook") return (await import("./commands/hook.ts")).reportFailure(error);
    if (!signal.aborted) return reportError(error, command, terminal);
    terminal.log("Stopped. A run that had no receipt yet has left nothing behind.");
    return signal.reason as number;
  }
}

function print(text: string, exitCode: number): number {
  process.stdout.write(`${text}\n`);
  return exitCode;
}

function reportError(error: unknown, command: Command | undefined, terminal: Terminal): number {
  if (process.env.VERDICT_DEBUG) console.error(error);
  const { code, message } = explain(error);
  terminal.error(message);
  // Programs that read `verify --json` find its two lists whatever happens.
  const isVerify = command && commandName(command) === "verify";
  const lists = isVerify ? { receipts: [], refusals: [{ subject: "", code, message }] } : {};
  terminal.json({ ...lists, error: { code, message } });
  return code === "STORAGE" ? EXIT.blocked : EXIT.refused;
}

/** The first signal asks for a clean stop, with its exit code as the reason. A second one ends the process at once. */
function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const [name, code] of Object.entries(SIGNAL_EXITS)) {
    process.on(name, () => (controller.signal.aborted ? process.exit(code) : controller.abort(code)));
  }
  return controller.signal;
}

function ignoreClosedPipe(error: unknown): void {
  if (errorCode(error) !== "EPIPE" && errorCode(error) !== "EIO") process.exitCode = EXIT.blocked;
}
