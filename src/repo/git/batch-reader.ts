/** Splits the output of `git cat-file --batch` as it arrives, holding no object that is over the limit. */
export class BatchReader {
  readonly objects: (Buffer | undefined)[] = [];
  readonly #limit: number;
  #header = "";
  #body: Buffer[] | undefined;
  #remaining = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  add(chunk: Buffer): void {
    let rest = chunk;
    while (rest.length > 0) rest = this.#remaining > 0 ? this.#takeBody(rest) : this.#takeHeader(rest);
  }

  #takeHeader(chunk: Buffer): Buffer {
    const end = chunk.indexOf(10) + 1;
    this.#header += chunk.toString("latin1", 0, end || chunk.length);
    if (end > 0) {
      const size = /^\w+ (?:blob|tree|commit|tag) (\d+)\n$/.exec(this.#header)?.[1];
      if (size === undefined) this.objects.push(undefined);
      else this.#remaining = Number(size) + 1;
      this.#body = Number(size) <= this.#limit ? [] : undefined;
      this.#header = "";
    }
    return chunk.subarray(end || chunk.length);
  }

  #takeBody(chunk: Buffer): Buffer {
    const part = chunk.subarray(0, this.#remaining);
    this.#body?.push(part);
    this.#remaining -= part.length;
    if (this.#remaining === 0) this.objects.push(this.#body && Buffer.concat(this.#body).subarray(0, -1));
    return chunk.subarray(part.length);
  }
}
