import { openProject } from "../../api/open.ts";
import { wait } from "../../api/wait.ts";
import { toMilliseconds } from "../../base/duration.ts";
import { readPresence } from "../../hosts/daemon/presence.ts";
import { EXIT, exitCodeOf, type Invocation } from "../command.ts";
import { receiptText } from "../receipt-text.ts";

const NO_DAEMON = 'No daemon is running: start one with "verdict daemon start", or run "verdict verify <subject>".';

export async function run({ words, values, call, terminal }: Invocation): Promise<number> {
  const timeout = values.timeout ?? "10m";
  const { running } = await readPresence((await openProject({ cwd: call.cwd })).repository);
  const onProgress = (line: string): void =>
    terminal.progress(running || !line.startsWith("Waiting") ? line : `${line} ${NO_DAEMON}`);
  const receipt = await wait({ ...call, onProgress, subjects: words, timeoutMs: toMilliseconds(timeout) });
  terminal.json({ receipts: receipt ? [receipt] : [], refusals: [] });
  if (!receipt) {
    const hint = running ? '"verdict daemon status" shows what the daemon is doing.' : NO_DAEMON;
    terminal.log(`No current verdict came within ${timeout}. ${hint}`);
    return EXIT.blocked;
  }
  terminal.print(await receiptText(terminal, receipt, await openProject(call)));
  return exitCodeOf([receipt.outcome]);
}
