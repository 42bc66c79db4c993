import { watch } from "../../daemon/watch.ts";
import { EXIT, type Invocation } from "../command.ts";

export async function run({ flags, call, terminal }: Invocation): Promise<number> {
  const once = flags.once === true;
  const onProgress = (line: string): void =>
    terminal.say(`${new Date().toISOString().replace(/\.\d+Z$/, "Z")} ${line}`);
  await watch({ ...call, onProgress, once, fromNow: flags.fromNow === true });
  const stopped = call.signal?.aborted === true;
  onProgress(stopped ? "Stopped." : "Caught up.");
  terminal.json({ stopped });
  return EXIT.passed;
}
