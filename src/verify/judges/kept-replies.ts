import path from "node:path";
import { Cache } from "../../base/cache.ts";
import { canonicalJson, sha256 } from "../../base/digest.ts";
import type { Reply } from "./adapters/adapter.ts";

export interface KeptReply extends Reply {
  /** Whether a receipt's usage already holds this call. */
  counted: boolean;
}

/** The replies paid for since a subject's last settled receipt, each under the digest of all that it depends on. */
export class KeptReplies {
  readonly #cache: Cache;
  readonly #folder: string;

  constructor(stateDir: string, scope: string) {
    this.#cache = new Cache(path.join(stateDir, "answers"), true);
    this.#folder = sha256(scope);
  }

  static keyOf(inputs: object): string {
    return sha256(canonicalJson(inputs));
  }

  get(key: string): KeptReply | undefined {
    return this.#cache.get(`${this.#folder}/${key}`, key);
  }

  set(key: string, reply: KeptReply): void {
    this.#cache.set(`${this.#folder}/${key}`, key, reply);
  }

  clear(): void {
    this.#cache.delete(this.#folder);
  }
}
