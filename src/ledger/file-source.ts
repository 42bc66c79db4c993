import fs from "node:fs";
import { attempt } from "../base/errors.ts";
import { ifPresent } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { assertSize } from "../base/text.ts";
import { splitPath } from "./paths.ts";

/** Where a ledger's files come from: a working tree, or a commit. Paths are from the repository's root. */
export interface FileSource {
  list(folder: string): string[];
  /** Undefined when there is no such file. The bytes are valid only until the next call. */
  read(file: string): Buffer | undefined;
  readPart(file: string, start: number, length: number): Buffer;
  /** Changes with any write to the file. Undefined when there is no such file. */
  stamp(file: string): number | undefined;
}

export function workingTree(root: string): FileSource {
  return {
    list: (folder) => ifPresent(() => fs.readdirSync(`${root}/${folder}`)) ?? [],
    read: (file) => ifPresent(() => readLedgerFile(root, file)),
    readPart: (file, start, length) =>
      withFile(root, file, (descriptor) => {
        assertSize("It", length, LIMITS.receiptBytes);
        const bytes = Buffer.allocUnsafe(length);
        return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, length, start));
      }),
    stamp(file) {
      // If this fails, reading the file fails too and says why.
      const stats = attempt(() => fs.lstatSync(`${root}/${file}`, { throwIfNoEntry: false }));
      // No program can set ctime back.
      return stats && stats.ctimeMs + stats.size;
    },
  };
}

export function filesInMemory(files: ReadonlyMap<string, Buffer>): FileSource {
  const paths = [...files.keys()].map(splitPath);
  return {
    list: (wanted) => paths.filter(({ folder }) => folder === wanted).map(({ name }) => name),
    read: (file) => files.get(file),
    readPart: (file, start, length) => files.get(file)?.subarray(start, start + length) ?? Buffer.alloc(0),
    stamp: (file) => files.get(file)?.length,
  };
}

// A replay reads tens of thousands of small files, and a buffer for each would cost more than the reading.
const scratch = Buffer.allocUnsafeSlow(256 * 1024);

/** The bytes are valid only until the next call. An enormous file is never read whole. */
export function readLedgerFile(root: string, file: string): Buffer {
  return withFile(root, file, (descriptor) => {
    const count = fs.readSync(descriptor, scratch, 0, scratch.length, 0);
    if (count < scratch.length) return scratch.subarray(0, count);
    const { size } = fs.fstatSync(descriptor);
    assertSize("It", size, LIMITS.receiptBytes);
    const bytes = Buffer.allocUnsafe(size);
    return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, size, 0));
  });
}

/** A branch can put anything in the ledger, so a symlink is not followed and a device is not waited for. */
function withFile<T>(root: string, file: string, use: (descriptor: number) => T): T {
  const descriptor = fs.openSync(`${root}/${file}`, fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  try {
    return use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
