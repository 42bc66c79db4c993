import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net, { type AddressInfo } from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import sirv from "sirv";
import { Interrupted } from "../../../base/errors.ts";
import { isInside } from "../../../base/files.ts";
import { byExitCode } from "../../../execution/checks/command.ts";
import type { Context } from "../sheet.ts";

// Each of these serves a page on loopback while `look` runs, or gives the reason why it could not.

type Look<T> = (url: string) => Promise<T>;

const HOST = "127.0.0.1";
const POLL_MS = 100;

export async function serveFiles<T>(checkout: string, page: string, look: Look<T>): Promise<T | string> {
  const target = path.join(checkout, page);
  if (!isInside(checkout, target)) return "it is outside the repository";
  const isFolder = fs.statSync(target, { throwIfNoEntry: false })?.isDirectory();
  const file = isFolder ? path.join(target, "index.html") : target;
  if (!fs.existsSync(file)) return "there is no such page";
  const server = http.createServer(sirv(path.dirname(file), { dev: true }));
  const port = await listen(server);
  try {
    return await look(`http://${HOST}:${port}/${encodeURIComponent(path.basename(file))}`);
  } finally {
    server.close().closeAllConnections();
  }
}

/** The project's own server is told where to listen, so that one which the user left running is never taken for it. */
export async function serveByCommand<T>(
  { run, task }: Context,
  command: string,
  page: string,
  look: Look<T>,
): Promise<T | string> {
  const port = await freePort();
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, ...(run.signal ? [run.signal] : [])]);
  const running = run.executor.exec(command, {
    cwd: task.layout.home,
    env: { HOST, PORT: String(port) },
    signal,
  });
  const ended = running.then(
    (observed) => `the server never listened on $PORT: ${byExitCode(observed).summary}`,
    (error) => (error instanceof Interrupted ? "the server was stopped" : Promise.reject(error)),
  );
  try {
    while (!(await isListening(port))) {
      const reason = await Promise.race([ended, sleep(POLL_MS)]);
      if (reason) return reason;
    }
    return await look(`http://${HOST}:${port}/${page.replace(/^\/+/, "")}`);
  } finally {
    stop.abort();
    await ended;
  }
}

async function listen(server: net.Server): Promise<number> {
  await once(server.listen(0, HOST), "listening");
  return (server.address() as AddressInfo).port;
}

async function freePort(): Promise<number> {
  const server = net.createServer();
  const port = await listen(server);
  await once(server.close(), "close");
  return port;
}

async function isListening(port: number): Promise<boolean> {
  const socket = net.connect(port, HOST);
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
