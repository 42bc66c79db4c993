/** Keeps the head and the tail of a stream of any length in bounded memory. */
export class CappedOutput {
  readonly #half: number;
  readonly #head: Buffer[] = [];
  readonly #tail: Buffer[] = [];
  #tailBytes = 0;
  #total = 0;

  constructor(limit: number) {
    this.#half = Math.ceil(limit / 2);
  }

  get truncated(): boolean {
    return this.#total > this.#half * 2;
  }

  add(chunk: Buffer): void {
    const room = Math.max(0, this.#half - this.#total);
    this.#total += chunk.length;
    if (room > 0) this.#head.push(chunk.subarray(0, room));
    if (chunk.length <= room) return;
    this.#tail.push(chunk.subarray(room));
    this.#tailBytes += chunk.length - room;
    while (this.#tailBytes - (this.#tail[0]?.length ?? 0) >= this.#half) {
      this.#tailBytes -= this.#tail.shift()?.length ?? 0;
    }
  }

  toString(): string {
    if (!this.truncated) return Buffer.concat([...this.#head, ...this.#tail]).toString();
    // The lines at the cut go too: half a secret would not be recognised and redacted.
    const head = Buffer.concat(this.#head).toString();
    const tail = Buffer.concat(this.#tail).subarray(-this.#half).toString();
    const headEnd = Math.max(head.lastIndexOf("\n") + 1, head.length - CUT_MARGIN);
    const tailStart = Math.min(tail.indexOf("\n") + 1 || CUT_MARGIN, CUT_MARGIN);
    return `${head.slice(0, headEnd)}\n[… cut: ${this.#total} bytes in all …]\n${tail.slice(tailStart)}`;
  }
}

const CUT_MARGIN = 4096;
