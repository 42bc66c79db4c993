import { formatDuration } from "../../base/duration.ts";
import { Refusal } from "../../base/errors.ts";
import { didYouMean, plural } from "../../base/text.ts";
import { daemonLogs, daemonStatus, startDaemon, stopDaemon } from "../../hosts/daemon/control.ts";
import type { DaemonStatus } from "../../hosts/daemon/presence.ts";
import { EXIT, type Invocation } from "../command.ts";

const ACTIONS = new Map(Object.entries({ start, stop, status, logs }));

export async function run(invocation: Invocation): Promise<number> {
  const [name = ""] = invocation.words;
  const action = ACTIONS.get(name);
  if (!action) throw new Refusal("USAGE", `Say start, stop, status or logs.${didYouMean(name, [...ACTIONS.keys()])}`);
  return action(invocation);
}

async function start({ flags, call, terminal }: Invocation): Promise<number> {
  const before = await daemonStatus(call);
  const daemon = await startDaemon({ ...call, fromNow: flags.fromNow === true });
  terminal.print(
    `The daemon ${before.running ? "was already" : "is"} running (process ${daemon.pid}). "verdict daemon logs" shows what it does.`,
  );
  terminal.json(daemon);
  return EXIT.passed;
}

async function stop({ call, terminal }: Invocation): Promise<number> {
  const before = await daemonStatus(call);
  const daemon = await stopDaemon(call);
  terminal.print(before.running ? "The daemon has stopped." : "No daemon was running.");
  terminal.json(daemon);
  return EXIT.passed;
}

async function status({ call, terminal }: Invocation): Promise<number> {
  const daemon = await daemonStatus(call);
  terminal.printText(daemon.running ? describe(daemon) : 'No daemon is running. "verdict daemon start" starts one.');
  terminal.json(daemon);
  return daemon.running ? EXIT.passed : EXIT.failed;
}

async function logs({ call, terminal }: Invocation): Promise<number> {
  const { lines } = await daemonLogs(call);
  terminal.print(terminal.paint(lines.join("\n")) || 'There is no log yet. "verdict daemon start" begins one.');
  terminal.json({ lines });
  return EXIT.passed;
}

function describe({ pid, started_at, current, queue }: DaemonStatus): string {
  const elapsed = (since: string): string => formatDuration(Date.now() - Date.parse(since));
  return [
    `Running since ${started_at} (process ${pid}).`,
    `Now: ${current ? `${current.gate} ${current.subject}, for ${elapsed(current.since)}` : "idle"}`,
    `Queue:${queue.length > 0 ? "" : " empty"}`,
    ...queue.map(({ gate, subject, triggers }) => `  ${gate} ${subject} (${plural(triggers, "trigger")})`),
  ].join("\n");
}
