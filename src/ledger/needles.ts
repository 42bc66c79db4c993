import { groupBy } from "../base/collections.ts";

// Node looks for a pattern of up to 7 bytes with memchr on its first byte, and for a longer one many times more slowly.
const PIECE_BYTES = 7;

interface Needle {
  bytes: Buffer;
  /** Where its piece starts. */
  at: number;
}

/** Finds several strings in bytes. Each is looked for by the piece that starts at its last dot, a rare byte in JSON. */
export class Needles {
  readonly #groups: { piece: Buffer; needles: Needle[] }[];

  constructor(texts: readonly string[]) {
    const needles = texts
      .map((text) => Buffer.from(text))
      .map((bytes) => ({ bytes, at: Math.max(0, bytes.lastIndexOf(".")) }));
    const byPiece = groupBy(needles, ({ bytes, at }) => bytes.toString("latin1", at, at + PIECE_BYTES));
    this.#groups = [...byPiece].map(([piece, group]) => ({ piece: Buffer.from(piece, "latin1"), needles: group }));
  }

  /** An offset within each match, last first. */
  findIn(haystack: Buffer): number[] {
    const found: number[] = [];
    for (const { piece, needles } of this.#groups) {
      for (let hit = haystack.indexOf(piece); hit >= 0; hit = haystack.indexOf(piece, hit + 1)) {
        if (needles.some(({ bytes, at }) => holdsAt(haystack, hit - at, bytes))) found.push(hit);
      }
    }
    return found.sort((a, b) => b - a);
  }
}

function holdsAt(haystack: Buffer, start: number, bytes: Buffer): boolean {
  for (let index = 0; index < bytes.length; index++) if (haystack[start + index] !== bytes[index]) return false;
  return true;
}
