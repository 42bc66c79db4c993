/** Keeps the head and the tail of a stream of any length in bounded memory. */
export class CappedOutput {
  readonly #half: number;
  readonly #head: Buffer[] = [];
  #tail: Buffer[] = [];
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
    // A runner prints a line at a time, so dropping one chunk for each that comes would move the whole list each time.
    if (this.#tailBytes < 2 * this.#half) return;
    this.#tail = [Buffer.concat(this.#tail).subarray(-this.#half)];
    this.#tailBytes = this.#half;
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
