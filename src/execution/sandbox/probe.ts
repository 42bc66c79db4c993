import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { childEnvironment } from "../../base/environment.ts";
import { makeTempFolder } from "../../base/temp.ts";
import { oneLine } from "../../base/text.ts";
import type { Confine } from "./access.ts";

const TIME_LIMIT_MS = 30_000;

/** Tries to change a file and reach two servers outside, and then does what an ordinary test must be able to do. */
const PROGRAM = `
const fs = require("node:fs"), net = require("node:net");
const [canary, port, socket] = process.argv.slice(1);
const connects = (...to) => new Promise((resolve) => net.connect(...to).on("connect", () => resolve(true)).on("error", () => resolve(false)));
(async () => {
  try { fs.writeFileSync(canary, "changed"); } catch {}
  const reached = [await connects(Number(port), "127.0.0.1") && "TCP", await connects(socket) && "Unix"];
  const own = net.createServer().listen(0, "127.0.0.1", async () => {
    if (await connects(own.address().port, "127.0.0.1")) fs.writeFileSync("reached", reached.filter(Boolean).join(" and "));
    process.exit();
  });
})();
`;

/** Why this way of confining cannot be relied on here. Undefined if it contains outside writes, TCP and Unix sockets. */
export async function probe(confine: Confine): Promise<string | undefined> {
  const folder = makeTempFolder("probe");
  const [inside, canary, socket] = [path.join(folder, "inside"), path.join(folder, "canary"), path.join(folder, "s")];
  const listen = (): net.Server => net.createServer((connection) => connection.destroy());
  const [tcp, unix] = [listen(), listen()];
  try {
    fs.mkdirSync(inside);
    fs.writeFileSync(canary, "");
    await Promise.all([once(tcp.listen(0, "127.0.0.1"), "listening"), once(unix.listen(socket), "listening")]);
    const { port } = tcp.address() as net.AddressInfo;
    const { output } = await confine(
      [process.execPath, "-e", PROGRAM, canary, String(port), socket],
      { cwd: inside, env: { ...childEnvironment(), NODE_OPTIONS: "" }, timeoutMs: TIME_LIMIT_MS },
      { writable: [inside], guarded: [], services: [] },
    );
    if (fs.readFileSync(canary, "utf8") !== "") return "it let a write through";
    const report = path.join(inside, "reached");
    if (!fs.existsSync(report)) return oneLine(output.trim().split("\n")[0] ?? "") || "a program cannot work in it";
    const reached = fs.readFileSync(report, "utf8");
    return reached === "" ? undefined : `it let ${reached} connections through`;
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    return `it could not be tested: ${(error as Error).message}`;
  } finally {
    tcp.close();
    unix.close();
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
