import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { unique } from "../../base/collections.ts";
import { attempt } from "../../base/errors.ts";
import { makeTempFolder } from "../../base/temp.ts";
import { shellQuote } from "../../base/text.ts";
import type { Service } from "./access.ts";

/** Carries connections from the sandbox's own network to the servers of `proof.services`, over Unix sockets. */
export interface Relay {
  /** Holds the sockets. It must be bound into the sandbox. */
  folder: string;
  /** The sandbox's /etc/hosts, in which each server's name is a loopback address. */
  hostsFile: string;
  /** A line of shell that starts the inner end, and returns once that listens. */
  command: string;
  close(): void;
}

const INNER_END = `
const net = require("node:net");
const listen = ({ address, port, socket }) => new Promise((resolve) => {
  const server = net.createServer({ allowHalfOpen: true }, (inner) => {
    const outer = net.connect({ path: socket, allowHalfOpen: true });
    inner.on("error", () => outer.destroy()).pipe(outer.on("error", () => inner.destroy())).pipe(inner);
  });
  server.on("error", resolve).listen(port, address, resolve);
});
Promise.all(JSON.parse(process.argv[1]).map(listen)).then(() => console.log("listening"));
`;

/** Undefined when no TCP server is named. */
export async function openRelay(services: readonly Service[]): Promise<Relay | undefined> {
  const targets = services.filter((service) => "port" in service);
  if (targets.length === 0) return undefined;
  const folder = makeTempFolder("relay");
  const servers: net.Server[] = [];
  const connections: net.Socket[] = [];
  const close = (): void => {
    for (const server of servers) server.close();
    for (const connection of connections) connection.destroy();
    fs.rmSync(folder, { recursive: true, force: true });
  };
  try {
    const names = unique(targets.map(({ host }) => host)).filter((host) => host !== "localhost" && !net.isIP(host));
    const addressOf = (host: string): string => (names.includes(host) ? `127.0.2.${names.indexOf(host) + 1}` : host);
    const routes: { address: string; port: number; socket: string }[] = [];
    for (const [index, { host, port }] of targets.entries()) {
      const socket = path.join(folder, String(index));
      const server = net.createServer({ allowHalfOpen: true }, (inner) => {
        const outer = net.connect({ host, port, allowHalfOpen: true });
        connections.push(inner, outer);
        inner.on("error", () => outer.destroy()).pipe(outer);
        outer.on("error", () => inner.destroy()).pipe(inner);
      });
      servers.push(server);
      await once(server.listen(socket), "listening");
      const addresses = ["localhost", "127.0.0.1"].includes(host) ? ["127.0.0.1", "::1"] : [addressOf(host)];
      routes.push(...addresses.map((address) => ({ address, port, socket })));
    }
    const hostsFile = path.join(folder, "hosts");
    const known = attempt(() => fs.readFileSync("/etc/hosts", "utf8")) ?? "";
    fs.writeFileSync(hostsFile, [...names.map((name) => `${addressOf(name)} ${name}`), known].join("\n"));
    // The suite's NODE_OPTIONS would trace the relay as if it were a test.
    const start = ["env", "-i", process.execPath, "-e", INNER_END, JSON.stringify(routes)].map(shellQuote).join(" ");
    return { folder, hostsFile, close, command: `(${start} &) | read listening` };
  } catch (error) {
    close();
    throw error;
  }
}
