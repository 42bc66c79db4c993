import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { once } from "./collections.ts";
import { bestEffort } from "./errors.ts";
import { hasEnded, ifPresent } from "./files.ts";

const OWNER = /^verdict-[a-z]+-(\d+)-(\d+)-\w{6}$/;
const ABANDONED_AFTER_MS = 24 * 3_600_000;

/** Process ids mean something only within one namespace, and containers can share a temporary folder. */
export const pidNamespace: () => string = once(
  () => ifPresent(() => fs.readlinkSync("/proc/self/ns/pid"))?.replace(/\D/g, "") ?? "0",
);

const sweepOnce = once(() => {
  for (const folder of listAbandonedTempFolders()) bestEffort(() => fs.rmSync(folder, { recursive: true }));
});

/** Makes a private temporary folder, which the caller removes. If this process is killed first, the next one does. */
export function makeTempFolder(purpose: string): string {
  sweepOnce();
  return fs.realpathSync(
    fs.mkdtempSync(path.join(os.tmpdir(), `verdict-${purpose}-${pidNamespace()}-${process.pid}-`)),
  );
}

/** Lends `use` an empty private folder, and removes it afterwards. */
export async function withTempFolder<T>(purpose: string, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = makeTempFolder(purpose);
  try {
    return await use(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** This user's temporary folders whose process has ended. */
export function listAbandonedTempFolders(): string[] {
  const abandoned: string[] = [];
  bestEffort(() => {
    for (const name of fs.readdirSync(os.tmpdir())) {
      const [, namespace, pid] = OWNER.exec(name) ?? [];
      const folder = path.join(os.tmpdir(), name);
      const stats = pid === undefined ? undefined : fs.lstatSync(folder, { throwIfNoEntry: false });
      if (!stats?.isDirectory() || stats.uid !== process.getuid?.()) continue;
      const isOld = Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS;
      if (namespace === pidNamespace() ? hasEnded(Number(pid)) : isOld) abandoned.push(folder);
    }
  });
  return abandoned;
}
