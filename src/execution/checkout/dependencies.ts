import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { isRecord } from "../../base/collections.ts";
import { attempt } from "../../base/errors.ts";
import { parseJsonObject } from "../../base/json.ts";
import { hasDependencyFolderName } from "../../toolchains/known.ts";

// What package managers write.

// pnpm names a package's folder after its origin: `file+packages+a`, or `file+..+b` for one outside the project.
const PNPM_LOCAL_COPY = /\/\.pnpm\/([^/]*@)?file\+(?!\.\.|[^/]*\.t(ar\.)?gz)/;

export function isDependencyFolder(root: string, file: string): boolean {
  return hasDependencyFolderName(file) || fs.existsSync(path.join(root, file, "pyvenv.cfg"));
}

/** Whether this file shows that an installer copied, not linked, a package from a folder that `isOwn`. */
export function namesLocalInstall(file: string, isOwn: (folder: string) => boolean): boolean {
  if (PNPM_LOCAL_COPY.test(file)) return true;
  if (file.endsWith(".dist-info/direct_url.json")) {
    const { url, dir_info: folder } = readJson(file);
    return (
      isRecord(folder) && !folder.editable && String(url).startsWith("file:///") && isOwn(fileURLToPath(String(url)))
    );
  }
  if (!file.endsWith("node_modules/.package-lock.json")) return false;
  const { packages } = readJson(file);
  return Object.values(isRecord(packages) ? packages : {}).some((entry) => {
    const from = isRecord(entry) && !entry.link ? /^file:(.*)(?<!\.tgz|\.tar\.gz)$/.exec(String(entry.resolved)) : null;
    return from !== null && isOwn(path.resolve(file, "../..", from[1] ?? ""));
  });
}

function readJson(file: string): Record<string, unknown> {
  return attempt(() => parseJsonObject(fs.readFileSync(file, "utf8"))) ?? {};
}
