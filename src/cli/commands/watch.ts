import { explain } from "../../base/errors.ts";
import { printable } from "../../base/text.ts";
import { BACKGROUND } from "../../hosts/daemon/background.ts";
import { LogFile } from "../../hosts/daemon/log-file.ts";
import { watch } from "../../hosts/daemon/watch.ts";
import { Repository } from "../../repo/git/repository.ts";
import { EXIT, type Invocation } from "../command.ts";
import { releaseMemory } from "../memory.ts";

export async function run({ flags, call, terminal }: Invocation): Promise<number> {
  const logFile = process.env[BACKGROUND] ? new LogFile(await Repository.open(process.cwd())) : undefined;
  // The checks that the daemon runs must not inherit this environment variable.
  delete process.env[BACKGROUND];
  const write = logFile?.write ?? terminal.log;
  const onProgress = (line: string): void =>
    write(`${new Date().toISOString().replace(/\.\d+Z$/, "Z")} ${printable(line)}`);
  try {
    await watch({
      ...call,
      onProgress,
      onRest: releaseMemory,
      once: flags.once === true,
      fromNow: flags.fromNow === true,
    });
  } catch (error) {
    if (logFile) onProgress(`Error: ${explain(error).message}`);
    throw error;
  }
  const stopped = call.signal?.aborted === true;
  onProgress(stopped ? "Stopped." : "Caught up.");
  terminal.json({ stopped });
  return EXIT.passed;
}
