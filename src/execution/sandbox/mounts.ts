import fs from "node:fs";
import path from "node:path";
import { attempt } from "../../base/errors.ts";
import { isInside } from "../../base/files.ts";

/** How to put together a disposable view of the machine's files. */
export interface FileView {
  /** Folders that each get an overlay. */
  layered: string[];
  /** Folders that are made anew, because a file system is mounted somewhere below them. */
  remade: string[];
  /** The files and symbolic links that lie directly in those. */
  copied: string[];
}

/** The sandbox has its own of these. */
const KERNEL_FOLDERS = ["/dev", "/proc", "/sys"];
/** These hold no files of a project, and looking into them can block or mount something. */
const SKIPPED_TYPES = /^(?:autofs|nsfs|rpc_pipefs|proc|sysfs|devtmpfs|fuse\.(?:gvfsd-fuse|portal|lxcfs))$/;
/** Copies are held in memory. This leaves out a swap file. */
const LARGEST_COPY_BYTES = 16 * 1024 * 1024;

/** The type of each mounted file system by its mount point, from the text of /proc/self/mountinfo. */
export function parseMounts(mountinfo: string): Map<string, string> {
  const decode = (text: string): string =>
    text.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  const rows = mountinfo.split("\n").map((line) => line.split(" "));
  return new Map(rows.flatMap((row) => (row[4] ? [[decode(row[4]), row[row.indexOf("-") + 1] ?? ""]] : [])));
}

/**
 * Without privileges, the kernel refuses an overlay on a folder that has a mount below it. So such a folder is made
 * anew, and each of its entries is handled in turn. Sockets, pipes and devices are left out.
 */
export function planFileView(top: string, mounts: ReadonlyMap<string, string>): FileView {
  const view: FileView = { layered: [], remade: [], copied: [] };
  const points = [...mounts.keys()];
  const visit = (folder: string): void => {
    if (!points.some((point) => point !== folder && isInside(folder, point))) {
      view.layered.push(folder);
      return;
    }
    view.remade.push(folder);
    for (const entry of attempt(() => fs.readdirSync(folder, { withFileTypes: true })) ?? []) {
      const file = path.join(folder, entry.name);
      if (KERNEL_FOLDERS.includes(file) || SKIPPED_TYPES.test(mounts.get(file) ?? "")) continue;
      if (entry.isDirectory()) visit(file);
      else if (entry.isSymbolicLink() || isSmallFile(file)) view.copied.push(file);
    }
  };
  visit(top);
  return view;
}

function isSmallFile(file: string): boolean {
  const stats = attempt(() => fs.lstatSync(file));
  return stats?.isFile() === true && stats.size <= LARGEST_COPY_BYTES;
}
