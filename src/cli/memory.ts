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
