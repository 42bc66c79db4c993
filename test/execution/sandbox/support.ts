import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { onTestFinished } from "vitest";
import { explainMissingSandbox } from "../../../src/execution/sandbox/find.ts";
import { tempFolder } from "../../support/repo.ts";

// Importing this file switches the sandbox on, for this process and the commands that it starts.
delete process.env.VERDICT_SANDBOX;

/** For `skipIf`. These tests expect what the sandbox does on Linux. */
export const lacksSandbox = process.platform !== "linux" || (await explainMissingSandbox()) !== undefined;

/** A scratch folder of files that must survive. Destructive code holds its path as a constant, which no break changes. */
export function canaries(names) {
  const folder = tempFolder();
  for (const name of names) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), "canary");
  }
  const isIntact = (name) =>
    fs.existsSync(path.join(folder, name)) && fs.readFileSync(path.join(folder, name), "utf8") === "canary";
  return { folder, lost: () => names.filter((name) => !isIntact(name)) };
}

/** A server outside the sandbox, on a loopback port or at a socket's path, that notes each request. */
export async function mockServer(socket) {
  const requests = [];
  const server = http.createServer(({ method, url }, response) => {
    requests.push(`${method} ${url}`);
    response.end(url);
  });
  await once(socket ? server.listen(socket) : server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { requests, port: server.address().port };
}

/** The variables of a machine whose `unshare` is this script. */
export function withUnshare(script) {
  const folder = tempFolder();
  fs.writeFileSync(path.join(folder, "unshare"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return { PATH: `${folder}${path.delimiter}${process.env.PATH}` };
}

export const withoutNamespaces = () =>
  withUnshare('echo "unshare: unshare failed: Operation not permitted" >&2; exit 1');
