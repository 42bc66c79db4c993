import { groupBy } from "../base/collections.ts";

// Node looks for a pattern of up to 7 bytes with memchr on its first byte, and for a longer one many times more slowly.
const PIECE_BYTES = 7;

interface Needle {
  bytes: Buffer;
  /** Where its piece starts. */
  at: number;
}

/**
 * Finds several strings in bytes. Each pass looks for one piece that starts or ends at a name's dot, which few bytes in
 * JSON match: the part before it where most names share that, else the part after it.
 */
export class Needles {
  readonly #groups: { piece: Buffer; needles: Needle[] }[];

  constructor(texts: readonly string[]) {
    const headOf = (text: string): string => text.slice(0, text.lastIndexOf(".") + 1).slice(-PIECE_BYTES);
    const heads = groupBy(texts, headOf);
    const pieceOf = (text: string): string => {
      const head = headOf(text);
      const isShared = head !== "" && (heads.get(head)?.length ?? 0) > texts.length / 2;
      return isShared ? head : text.slice(Math.max(0, text.lastIndexOf("."))).slice(0, PIECE_BYTES);
    };
    this.#groups = [...groupBy(texts, pieceOf)].map(([piece, group]) => ({
      piece: Buffer.from(piece),
      needles: group.map((text) => Buffer.from(text)).map((bytes) => ({ bytes, at: bytes.indexOf(piece) })),
    }));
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
