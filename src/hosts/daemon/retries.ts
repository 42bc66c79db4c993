import type { Receipt } from "../../generated/receipt.ts";
import { keyOf, type Target } from "../../verify/targets.ts";

const RETRY_DELAYS_MS: readonly number[] = [30_000, 120_000, 600_000];

/** When to run again the subjects that were blocked by a service. */
export class Retries {
  readonly #delays: readonly number[];
  readonly #waiting = new Map<string, { target: Target; tries: number; at: number }>();

  constructor(delays: readonly number[] = RETRY_DELAYS_MS) {
    this.#delays = delays;
  }

  due(): Target[] {
    return [...this.#waiting.values()].filter(({ at }) => at <= Date.now()).map(({ target }) => target);
  }

  /** Notes how a job ended, and returns the delay before its next try, if it gets one. A new trigger starts over. */
  note(target: Target, receipt: Receipt | undefined, wasTriggered: boolean): number | undefined {
    const key = keyOf(target);
    const tries = wasTriggered ? 0 : (this.#waiting.get(key)?.tries ?? 0);
    const delay = receipt?.waiting_for === "service" ? this.#delays[tries] : undefined;
    if (delay === undefined) this.#waiting.delete(key);
    else this.#waiting.set(key, { target, tries: tries + 1, at: Date.now() + delay });
    return delay;
  }
}
