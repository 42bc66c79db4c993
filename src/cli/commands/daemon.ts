import path from "node:path";
import { formatDuration } from "../../base/duration.ts";
import { Refusal } from "../../base/errors.ts";
import { didYouMean, plural } from "../../base/text.ts";
import { startInBackground, stopDaemon } from "../../daemon/background.ts";
import { LogFile } from "../../daemon/log-file.ts";
import { type DaemonStatus, readPresence } from "../../daemon/presence.ts";
import { readProject } from "../../engine/open.ts";
import { Repository } from "../../git/repository.ts";
import { EXIT, type Invocation } from "../command.ts";

type Action = (repository: Repository, invocation: Invocation) => Promise<number>;

const ACTIONS = new Map<string, Action>(Object.entries({ start, stop, status, logs }));

export async function run(invocation: Invocation): Promise<number> {
  const [name = ""] = invocation.words;
  const action = ACTIONS.get(name);
  if (!action) throw new Refusal("USAGE", `Say start, stop, status or logs.${didYouMean(name, [...ACTIONS.keys()])}`);
  // Settings are not read: a daemon must be stoppable while they are broken.
  return action(await Repository.open(path.resolve(invocation.call.cwd ?? ".")), invocation);
}

async function start(repository: Repository, { flags, terminal }: Invocation): Promise<number> {
  (await readProject(repository, repository.root)).events.locate();
  const before = await readPresence(repository);
  const argv = [process.argv[1] ?? "", "watch", ...(flags.fromNow ? ["--from-now"] : [])];
  const daemon = before.running ? before : await startInBackground(repository, argv);
  terminal.print(
    `The daemon ${before.running ? "was already" : "is"} running (process ${daemon.pid}). "verdict daemon logs" shows what it does.`,
  );
  terminal.json(daemon);
  return EXIT.passed;
}

async function stop(repository: Repository, { terminal }: Invocation): Promise<number> {
  const daemon = await readPresence(repository);
  if (daemon.running) await stopDaemon(repository, daemon);
  terminal.print(daemon.running ? "The daemon has stopped." : "No daemon was running.");
  terminal.json(await readPresence(repository));
  return EXIT.passed;
}

async function status(repository: Repository, { terminal }: Invocation): Promise<number> {
  const daemon = await readPresence(repository);
  terminal.print(
    terminal.paint(daemon.running ? describe(daemon) : 'No daemon is running. "verdict daemon start" starts one.'),
  );
  terminal.json(daemon);
  return daemon.running ? EXIT.passed : EXIT.failed;
}

async function logs(repository: Repository, { terminal }: Invocation): Promise<number> {
  const text = new LogFile(repository).read();
  terminal.print(terminal.paint(text) || 'There is no log yet. "verdict daemon start" begins one.');
  terminal.json({ lines: text.split("\n").filter(Boolean) });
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
