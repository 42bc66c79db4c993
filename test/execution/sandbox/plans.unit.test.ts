import fs from "node:fs";
import { expect, it } from "vitest";
import { parseService } from "../../../src/execution/sandbox/access.ts";
import { portsInUse, writeProfile } from "../../../src/execution/sandbox/macos.ts";
import { parseMounts, planFileView } from "../../../src/execution/sandbox/mounts.ts";
import { TestRepo, tempFolder } from "../../support/repo.ts";

it("gives each file system its own overlay, and makes the folders above it anew", () => {
  const { root } = new TestRepo(tempFolder()).write({
    "usr/a": "",
    "home/note": "",
    "home/my disk/a": "",
    "net/a": "",
  });
  fs.symlinkSync("usr", `${root}/bin`);
  const mounts = parseMounts(
    `1 0 8:1 / ${root}/home/my\\040disk rw shared:1 - ext4 /dev/sdb rw\n2 0 0:9 / ${root}/net rw - autofs map rw\n`,
  );
  expect(planFileView(root, mounts)).toEqual({
    layered: [`${root}/home/my disk`, `${root}/usr`],
    remade: [root, `${root}/home`],
    copied: [`${root}/bin`, `${root}/home/note`],
  });
});

it("reads a service as a port, a host and port, or a socket", () => {
  expect([5432, "db:6379", "/run/db:1.sock"].map(parseService)).toEqual([
    { host: "localhost", port: 5432 },
    { host: "db", port: 6379 },
    { path: "/run/db:1.sock" },
  ]);
});

it("on macOS closes the ports that are in use, and then opens those of the services", () => {
  const netstat = [
    "tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN",
    "tcp46      0      0  *.3000                 *.*                    LISTEN",
    "tcp4       0      0  10.0.0.2.50000         10.0.0.9.443           ESTABLISHED",
  ].join("\n");
  const access = { writable: ["/checkout"], guarded: [], services: [parseService(5432)] };
  expect(writeProfile(access, portsInUse(netstat)).split("\n").slice(-3)).toEqual([
    '(deny network-outbound (remote ip "localhost:5432"))',
    '(deny network-outbound (remote ip "localhost:3000"))',
    '(allow network-outbound (remote ip "localhost:5432"))',
  ]);
});
