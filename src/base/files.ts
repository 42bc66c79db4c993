import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { bestEffort, errorCode, Refusal } from "./errors.ts";
import { LIMITS } from "./limits.ts";
import { assertSize, decodeFile, truncate } from "./text.ts";

const TEMP_PREFIX = ".verdict-tmp-";
const NO_SUCH_PATH = ["ELOOP", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE"];
const sweptFolders = new Set<string>();

/** The result of a file operation, or undefined when the path does not exist. */
export function ifPresent<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

export function listFolder(folder: string): fs.Dirent[] {
  return ifPresent(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** The paths from `root` of all that is not a folder, at any depth below `folder`. Symlinks are not followed. */
export function listFilesUnder(root: string, folder: string, isSkipped?: (folder: string) => boolean): string[] {
  const prefix = path.join(folder, "*").slice(0, -1);
  return listFolder(path.join(root, folder)).flatMap((entry) => {
    const file = prefix + entry.name;
    if (!entry.isDirectory()) return file;
    return isSkipped?.(file) ? [] : listFilesUnder(root, file, isSkipped);
  });
}

export function isInside(folder: string, target: string): boolean {
  const relative = path.relative(folder, target);
  return relative !== ".." && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

export function isReadable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** The absolute form of a path under `root` (a real path), refused if `..` or a symlink takes it outside. */
export function resolveInside(root: string, relative: string): string {
  const target = path.resolve(root, relative);
  try {
    if (staysInside(root, target)) return target;
  } catch (error) {
    if (!NO_SUCH_PATH.includes(errorCode(error) ?? "")) throw error;
    const fault = "is too long, holds a NUL or runs into a loop of links";
    throw new Refusal("BAD_PATH", `${truncate(relative, 200)} ${fault}. Use a real path inside the repository.`);
  }
  throw new Refusal("OUTSIDE_REPOSITORY", `${relative} leads outside the repository. Use a real path inside it.`);
}

function staysInside(root: string, target: string): boolean {
  if (!isInside(root, target)) return false;
  let existing = target;
  while (existing !== root && !ifPresent(() => fs.lstatSync(existing, { throwIfNoEntry: false }))) {
    existing = path.dirname(existing);
  }
  const real = ifPresent(() => fs.realpathSync.native(existing));
  return real !== undefined && isInside(root, real);
}

/** The UTF-8 content of a file, or undefined when it does not exist. For a user's document, use `readText`. */
export function readIfPresent(file: string): string | undefined {
  return ifPresent(() => fs.readFileSync(file, "utf8"));
}

/** A user's text file under `root`, decoded and within the size limit; undefined when it does not exist. */
export function readText(root: string, relative: string, limit: number = LIMITS.documentBytes): string | undefined {
  const file = resolveInside(root, relative);
  const stats = ifPresent(() => fs.statSync(file));
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Refusal("NOT_A_FILE", `${relative} is not a regular file. Move it out of the way.`);
  assertSize(relative, stats.size, limit);
  return decodeFile(relative, fs.readFileSync(file));
}

/** Replaces a file so that a crash or a full disk leaves the old content or the new. Its mode and owner stay. */
export function replaceFile(file: string, data: string | Uint8Array): void {
  removeOrphanedTempFiles(path.dirname(file));
  const old = ifPresent(() => fs.lstatSync(file));
  const kept = old?.isFile() ? old : undefined;
  const publish = (temporary: string): void => {
    if (kept) {
      // Only root may change a file's owner, and some file systems have no permission bits.
      bestEffort(() => fs.chownSync(temporary, kept.uid, kept.gid));
      bestEffort(() => fs.chmodSync(temporary, kept.mode));
    }
    fs.renameSync(temporary, file);
  };
  writeAtomically(file, data, publish, kept?.mode);
}

/** `replaceFile` for a file that belongs to the user: a symlink stays, and the file that it leads to is replaced. */
export function replaceUserFile(file: string, data: string | Uint8Array): void {
  replaceFile(ifPresent(() => fs.realpathSync.native(file)) ?? file, data);
}

/** Creates a file whole or not at all. It never overwrites: an existing file gives EEXIST. */
export function createFile(file: string, data: string | Uint8Array): void {
  writeAtomically(file, data, (temporary) => fs.linkSync(temporary, file));
}

function writeAtomically(
  file: string,
  data: string | Uint8Array,
  publish: (temporary: string) => void,
  mode?: number,
): void {
  const folder = path.dirname(file);
  makeFolder(folder);
  const temporary = path.join(folder, `${TEMP_PREFIX}${process.pid}-${randomBytes(6).toString("hex")}`);
  try {
    fs.writeFileSync(temporary, data, { flag: "wx", flush: true, mode });
    publish(temporary);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
  syncFolder(folder);
}

/** Makes a folder, syncing each new level: a file is only as durable as the folders above it. */
export function makeFolder(folder: string): void {
  const first = ensureFolder(folder);
  if (first === undefined) return;
  for (let made = folder; made.length >= first.length; made = path.dirname(made)) syncFolder(path.dirname(made));
}

/** Makes a folder that need not survive a power cut, and gives the first level that it made. */
export function ensureFolder(folder: string): string | undefined {
  try {
    return fs.mkdirSync(folder, { recursive: true });
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw error;
    // Node reports a read-only disk or a spent quota as ENOENT here. Making one level gives the real cause.
    let top = folder;
    while (!fs.existsSync(path.dirname(top))) top = path.dirname(top);
    fs.mkdirSync(top);
    fs.mkdirSync(folder, { recursive: true });
    return top;
  }
}

export function syncFolder(folder: string): void {
  const descriptor = fs.openSync(folder, "r");
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** True for a half-written file of ours. Only a crash leaves one behind. */
export function isTempFile(name: string): boolean {
  return name.startsWith(TEMP_PREFIX);
}

export function removeTempFiles(folder: string): void {
  for (const { name } of listFolder(folder)) if (isTempFile(name)) fs.rmSync(path.join(folder, name), { force: true });
}

/** A command that keeps no record of its pending writes, such as `rebuild`, relies on this to clean up after its crash. */
function removeOrphanedTempFiles(folder: string): void {
  if (sweptFolders.has(folder)) return;
  sweptFolders.add(folder);
  bestEffort(() => {
    for (const name of fs.readdirSync(folder).filter(isTempFile)) {
      if (hasEnded(Number.parseInt(name.slice(TEMP_PREFIX.length), 10))) fs.rmSync(path.join(folder, name));
    }
  });
}

export function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
}
