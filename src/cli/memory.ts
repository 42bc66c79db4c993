import { getHeapStatistics, setFlagsFromString } from "node:v8";

const LARGE_HEAP_BYTES = 64 * 2 ** 20;
const WATCH_MS = 100;
/** A large project has filled the heap by then, and an idle daemon must not be woken for ever. */
const WATCH_FOR_MS = 30_000;

/**
 * V8 lets the heap grow to four times what is in use, which in a large project is hundreds of megabytes of garbage. The
 * flag is set only there, since code that was cached under other flags has to be compiled again.
 */
export function limitHeapGrowth(): void {
  const timer = setInterval(() => {
    if (getHeapStatistics().used_heap_size < LARGE_HEAP_BYTES) return;
    setFlagsFromString("--heap-growing-percent=15");
    clearInterval(timer);
  }, WATCH_MS).unref();
  setTimeout(() => clearInterval(timer), WATCH_FOR_MS).unref();
}

/**
 * Gives what runs have left on the heap back to the system. An idle process allocates too little for V8 to do that
 * reliably by itself. The session is within this process: it opens no port.
 */
export async function releaseMemory(): Promise<void> {
  if (!process.features.inspector) return;
  const { Session } = await import("node:inspector/promises");
  const session = new Session();
  try {
    session.connect();
    await session.post("HeapProfiler.collectGarbage");
  } catch {
    // Node's permission model refuses the session. The memory is then held for longer.
  } finally {
    // V8 holds a lock while it reports the end of a collection, and closing the session takes the same lock.
    setImmediate(() => session.disconnect());
  }
}
