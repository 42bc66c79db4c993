import fs from "node:fs";
import path from "node:path";
import { ifPresent } from "../../base/files.ts";

/** Visits a path and what is under it, parents first and without following links. False keeps out of a folder. */
export function walk(top: string, visit: (inner: string, stats: fs.Stats) => boolean): void {
  const step = (inner: string): void => {
    const at = top + inner;
    const stats = lstat(at);
    if (!stats || !visit(inner, stats) || !stats.isDirectory()) return;
    for (const name of fs.readdirSync(at)) step(`${inner}/${name}`);
  };
  step("");
}

export function lstat(file: string): fs.Stats | undefined {
  return ifPresent(() => fs.lstatSync(file, { throwIfNoEntry: false }));
}

export function markOf(stats: fs.Stats): string {
  if (stats.isDirectory()) return `folder ${stats.mode}`;
  // A package store's files get a new ctime whenever any project links to them.
  return `${stats.mode} ${stats.size} ${stats.ino} ${stats.nlink > 1 ? stats.mtimeMs : stats.ctimeMs}`;
}

/** Removes a path, read-only folders included. */
export function remove(target: string): void {
  try {
    fs.rmSync(target, { recursive: true, force: true });
  } catch {
    walk(target, (inner, stats) => {
      if (stats.isDirectory()) fs.chmodSync(target + inner, 0o700);
      return true;
    });
    ifPresent(() => fs.rmSync(target, { recursive: true, force: true, maxRetries: 3 }));
  }
}

/** Copies files, folders and links as they are, with their times. */
export function duplicate(from: string, to: string): void {
  fs.mkdirSync(path.dirname(to), { recursive: true });
  walk(from, (inner, stats) => {
    if (stats.isDirectory()) fs.mkdirSync(to + inner, { recursive: true });
    else if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from + inner), to + inner);
    else if (stats.isFile()) copyFile(from + inner, to + inner, stats.mtime);
    return true;
  });
}

export function copyFile(from: string, to: string, modified: Date): void {
  fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  fs.utimesSync(to, modified, modified);
}

/** Every folder above these paths, the root aside. */
export function foldersAbove(files: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  for (const file of files) {
    for (let end = file.lastIndexOf("/"); end > 0; end = file.lastIndexOf("/", end - 1)) {
      if (folders.size === folders.add(file.slice(0, end)).size) break;
    }
  }
  return folders;
}

export function isAtOrUnder(folder: string, file: string): boolean {
  return file.startsWith(folder) && (file.length === folder.length || file[folder.length] === "/");
}

/** The real path of a file that need not exist. */
export function realPath(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    const parent = path.dirname(file);
    return parent === file ? file : path.join(realPath(parent), path.basename(file));
  }
}
