import { LIMITS } from "../base/limits.ts";
import type { FileSource } from "./file-source.ts";

// A pack is a line of text, an index, and blocks. A block is a list of names and sizes, then those files' bytes end to
// end. The index, each list and each run of bytes is compressed on its own, so that a reader opens only what it needs.

const FIRST_LINE = /^verdict pack 1 (\d{10})\n/;
const FIRST_LINE_BYTES = 26;
// Level 5 with a window as large as a block finds what receipts share, at a hundredth of the time of the highest level.
const QUALITY = 5;
const WINDOW_BITS = 22;

/** Files of one folder that are compressed together. */
export interface EncodedBlock {
  folder: string;
  names: Buffer;
  content: Buffer;
}

type IndexRow = [folder: string, namesBytes: number, contentBytes: number];

/** One block of a pack. Its methods throw when the pack is damaged. */
export class Block {
  readonly pack: string;
  readonly folder: string;
  readonly #readNames: () => Buffer;
  readonly #readContent: () => Buffer;
  #ranges: Map<string, [start: number, end: number]> | undefined;

  constructor(source: FileSource, pack: string, start: number, [folder, namesBytes, contentBytes]: IndexRow) {
    this.pack = pack;
    this.folder = String(folder);
    this.#readNames = () => source.readPart(pack, start, namesBytes);
    this.#readContent = () => source.readPart(pack, start + namesBytes, contentBytes);
  }

  /** Where each file lies in `content()`, by its path from the block's folder. */
  ranges(): Map<string, [start: number, end: number]> {
    if (this.#ranges) return this.#ranges;
    const ranges = new Map<string, [number, number]>();
    let start = 0;
    for (const [name, size] of JSON.parse(decompress(this.#readNames()).toString())) {
      ranges.set(String(name), [start, start + size]);
      start += size;
    }
    this.#ranges = ranges;
    return ranges;
  }

  content(): Buffer {
    return decompress(this.#readContent());
  }
}

/** Throws when the file is no whole pack. */
export function readBlocks(source: FileSource, pack: string): Block[] {
  const match = FIRST_LINE.exec(source.readPart(pack, 0, FIRST_LINE_BYTES).toString("latin1"));
  if (!match) throw new Error("it does not start as a pack does");
  const indexBytes = Number(match[1]);
  const rows: IndexRow[] = JSON.parse(decompress(source.readPart(pack, FIRST_LINE_BYTES, indexBytes)).toString());
  let end = FIRST_LINE_BYTES + indexBytes;
  const blocks = rows.map((row) => {
    const block = new Block(source, pack, end, row);
    end += row[1] + row[2];
    return block;
  });
  if (source.readPart(pack, end - 1, 2).length !== 1) throw new Error("its length is not what its index says");
  return blocks;
}

export function encodeBlock(folder: string, files: readonly { name: string; bytes: Buffer }[]): EncodedBlock {
  return {
    folder,
    names: compress(JSON.stringify(files.map(({ name, bytes }) => [name, bytes.length]))),
    content: compress(Buffer.concat(files.map(({ bytes }) => bytes))),
  };
}

export function encodePack(blocks: readonly EncodedBlock[]): Buffer {
  const rows = blocks.map(({ folder, names, content }): IndexRow => [folder, names.length, content.length]);
  const index = compress(JSON.stringify(rows));
  const firstLine = Buffer.from(`verdict pack 1 ${String(index.length).padStart(10, "0")}\n`);
  return Buffer.concat([firstLine, index, ...blocks.flatMap(({ names, content }) => [names, content])]);
}

// zlib is loaded on first use, since most commands meet no pack.
export function compress(data: string | Buffer): Buffer {
  const { brotliCompressSync, constants } = process.getBuiltinModule("node:zlib");
  const params = { [constants.BROTLI_PARAM_QUALITY]: QUALITY, [constants.BROTLI_PARAM_LGWIN]: WINDOW_BITS };
  return brotliCompressSync(data, { params });
}

export function decompress(bytes: Buffer): Buffer {
  const { brotliDecompressSync } = process.getBuiltinModule("node:zlib");
  return brotliDecompressSync(bytes, { maxOutputLength: LIMITS.receiptBytes });
}
