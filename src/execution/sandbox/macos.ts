import fs from "node:fs";
import path from "node:path";
import { unique } from "../../base/collections.ts";
import { attempt } from "../../base/errors.ts";
import { runProcess } from "../../base/process.ts";
import { makeTempFolder } from "../../base/temp.ts";
import type { Access, Confine } from "./access.ts";

// macOS has neither overlays nor a network of one's own. Outside writes are refused, the program gets a temporary
// folder that is thrown away, and every local port that is in use when it starts is closed to it.

export const confineOnMacos: Confine = async (argv, options, access) => {
  const listing = { ...options, input: undefined, onStdout: undefined };
  const sockets = await runProcess(["/usr/sbin/netstat", "-an"], listing);
  if (sockets.exitCode !== 0 || sockets.truncated) return { ...sockets, ending: "missing", exitCode: undefined };
  const temporary = makeTempFolder("tmp");
  try {
    const profile = writeProfile({ ...access, writable: [...access.writable, temporary] }, portsInUse(sockets.stdout));
    // Go refuses to work with a build cache that it cannot write.
    const env = { ...options.env, TMPDIR: temporary, GOCACHE: access.goCache ?? path.join(temporary, "go-build") };
    return await runProcess(["/usr/bin/sandbox-exec", "-p", profile, ...argv], { ...options, env });
  } finally {
    attempt(() => fs.rmSync(temporary, { recursive: true, force: true }));
  }
};

/** The ports on which `netstat -an` shows a TCP or UDP server. */
export function portsInUse(netstat: string): number[] {
  const servers = netstat.matchAll(/^(?:tcp|udp)\S*\s+\d+\s+\d+\s+\S+\.(\d+)\s+\*\.\*/gm);
  return unique([...servers].map(([, port]) => Number(port)));
}

/** A Seatbelt profile. Of the rules that match, the last one decides. */
export function writeProfile(
  { writable, guarded, reopened = [], services }: Access,
  busyPorts: readonly number[],
): string {
  const under = (folder: string): string => `(subpath ${JSON.stringify(folder)})`;
  const allowService = (service: Access["services"][number]): string[] => {
    if ("port" in service) return [`(allow network-outbound (remote ip "localhost:${service.port}"))`];
    const socket = attempt(() => fs.realpathSync(service.path));
    return socket ? [`(allow network-outbound (remote unix-socket (path-literal ${JSON.stringify(socket)})))`] : [];
  };
  return [
    "(version 1) (allow default)",
    "(deny file-write* network-outbound signal appleevent-send lsopen user-preference-write job-creation)",
    "(allow signal (target same-sandbox))",
    '(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|stdout|stderr|fd/[0-9]+)$"))',
    ...writable.map((folder) => `(allow file-write* ${under(folder)})`),
    ...writable.map((folder) => `(allow network-outbound (remote unix-socket ${under(folder)}))`),
    ...guarded.map((folder) => `(deny file-write* ${under(folder)})`),
    ...reopened.map((folder) => `(allow file-write* ${under(folder)})`),
    '(allow network-outbound (remote ip "localhost:*"))',
    ...busyPorts.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
    ...services.flatMap(allowService),
  ].join("\n");
}
