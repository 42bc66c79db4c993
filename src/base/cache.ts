import fs from "node:fs";
import path from "node:path";
import { sha256 } from "./digest.ts";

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
    try {
      const text = fs.readFileSync(path.join(this.#folder, name), "utf8");
      const body = text.slice(65);
      return text.slice(0, 64) === seal(name, key, body) ? (JSON.parse(body) as T) : undefined;
    } catch {
      return undefined;
    }
  }

  set(name: string, key: string, value: unknown): void {
    if (!this.#writable) return;
    const file = path.join(this.#folder, name);
    const body = JSON.stringify(value);
    try {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      // Written in place: a reader that meets a torn entry sees a broken seal and computes the value itself.
      fs.writeFileSync(file, `${seal(name, key, body)}\n${body}`);
    } catch {}
  }

  delete(name: string): void {
    if (this.#writable) fs.rmSync(path.join(this.#folder, name), { force: true, recursive: true });
  }
}

function seal(name: string, key: string, body: string): string {
  return sha256(`${name}\n${key}\n${body}`);
}
