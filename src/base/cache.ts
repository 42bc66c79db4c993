import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { attempt, bestEffort } from "./errors.ts";

/**
 * Disposable JSON under one folder. An entry is returned only if it is undamaged and was stored under the same `key`,
 * which callers derive from the content that the value was computed from. A failed write is ignored.
 */
export class Cache {
  readonly #folder: string;
  readonly #writable: boolean;

  constructor(folder: string, writable: boolean) {
    this.#folder = folder;
    this.#writable = writable;
  }

  get<T>(name: string, key: string): T | undefined {
    return attempt(() => {
      const bytes = fs.readFileSync(path.join(this.#folder, name));
      const body = bytes.subarray(65);
      const isSealed = bytes.toString("latin1", 0, 64) === seal(name, key, body);
      return isSealed ? (JSON.parse(body.toString()) as T) : undefined;
    });
  }

  set(name: string, key: string, value: unknown): void {
    if (!this.#writable) return;
    const file = path.join(this.#folder, name);
    const body = Buffer.from(JSON.stringify(value));
    bestEffort(() => {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      // Written in place: a reader that meets a torn entry sees a broken seal and computes the value itself.
      fs.writeFileSync(file, Buffer.concat([Buffer.from(`${seal(name, key, body)}\n`), body]));
    });
  }

  delete(name: string): void {
    if (this.#writable) fs.rmSync(path.join(this.#folder, name), { force: true, recursive: true });
  }
}

function seal(name: string, key: string, body: Buffer): string {
  return createHash("sha256").update(`${name}\n${key}\n`).update(body).digest("hex");
}
