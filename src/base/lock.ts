import { randomBytes } from "node:crypto";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { bestEffort, errorCode, LockDenied, throwIfInterrupted } from "./errors.ts";
import { ensureFolder, ifPresent, listFolder } from "./files.ts";

// A lock is a folder that holds one listening socket. The kernel closes the socket however its holder dies, and
// renaming a folder succeeds only onto an empty or absent one, so there is never more than one winner.

export interface Lock {
  release(): Promise<void>;
}

export interface AcquireOptions {
  signal?: AbortSignal;
  /** Called once, if the lock has to be waited for. */
  onWait?: () => void;
}

// Longer socket paths are silently cut: at 108 bytes on Linux and 104 on macOS.
const LONGEST_SOCKET_PATH = 100;
const NOBODY_LISTENS = ["ECONNREFUSED", "ENOENT", "ENOTSOCK", "ECONNRESET"];
const DENIED = ["EROFS", "EACCES", "EPERM", "EAFNOSUPPORT"];
const BACKLOG_RETRY_MS = 200;

/** Takes the lock at `folder`, or gives undefined if a live process holds it. */
export async function tryLock(folder: string): Promise<Lock | undefined> {
  try {
    for (;;) {
      const holder = await findHolder(folder, { clearDead: true });
      if (holder) return holder.leave();
      const lock = await claim(path.resolve(folder));
      if (lock) return lock;
    }
  } catch (error) {
    throw isDenied(error) ? new LockDenied(folder, error) : error;
  }
}

/** Takes the lock, sleeping on a connection to each holder until that closes. */
export async function acquireLock(folder: string, { signal, onWait }: AcquireOptions = {}): Promise<Lock> {
  for (let waits = 0; ; waits++) {
    throwIfInterrupted(signal);
    const lock = await tryLock(folder);
    if (lock) return lock;
    if (waits === 0) onWait?.();
    await (await findHolder(folder))?.ended(signal);
  }
}

/** Where sockets are denied, a lock's holder cannot be asked, and is taken to be alive. */
export async function isLocked(folder: string): Promise<boolean> {
  try {
    const holder = await findHolder(folder);
    holder?.leave();
    return holder !== undefined;
  } catch (error) {
    if (isDenied(error)) return true;
    throw error;
  }
}

function isDenied(error: unknown): boolean {
  return DENIED.includes(errorCode(error) ?? "");
}

/** Returns undefined when another process took the lock first. */
async function claim(folder: string): Promise<Lock | undefined> {
  const name = randomBytes(6).toString("hex");
  const staging = `${folder}.claim-${name}`;
  let close: (() => void) | undefined;
  ensureFolder(staging);
  try {
    close = await withShortPath(staging, name, listen);
    fs.renameSync(staging, folder);
  } catch (error) {
    const lost = ["ENOTEMPTY", "EEXIST"].includes(errorCode(error) ?? "") || !fs.existsSync(staging);
    close?.();
    bestEffort(() => fs.rmSync(staging, { recursive: true, force: true }));
    if (lost) return undefined;
    throw error;
  }
  const socket = path.join(folder, name);
  // An earlier holder may have taken our claim for a leftover and emptied it.
  if (!fs.existsSync(socket)) return void close();
  clearClaims(folder);
  return {
    release: async () => {
      // Any files left behind hold no live socket, so the next lock holder removes them.
      bestEffort(() => fs.unlinkSync(socket));
      bestEffort(() => fs.rmdirSync(folder));
      close();
    },
  };
}

/** Only the holder does this: no claim can win meanwhile, and a live claimant tries again. */
function clearClaims(folder: string): void {
  const parent = path.dirname(folder);
  for (const { name } of listFolder(parent)) {
    if (!name.startsWith(`${path.basename(folder)}.claim-`)) continue;
    bestEffort(() => fs.rmSync(path.join(parent, name), { recursive: true, force: true }));
  }
}

/** Listens without keeping the process alive. Gives the function that stops, which also wakes the waiters. */
function listen(socketPath: string): Promise<() => void> {
  const waiters = new Set<net.Socket>();
  const server = net.createServer((waiter) => {
    waiters.add(waiter);
    waiter.on("error", () => {}).on("close", () => waiters.delete(waiter));
    waiter.unref();
  });
  const close = (): void => {
    server.close();
    for (const waiter of waiters) waiter.destroy();
  };
  return new Promise((resolve, reject) => {
    server.on("error", reject).unref();
    server.listen({ path: socketPath, exclusive: true }, () => resolve(close));
  });
}

interface Holder {
  leave(): undefined;
  /** Resolves when the holder may have gone, or on abort. */
  ended(signal: AbortSignal | undefined): Promise<void>;
}

async function findHolder(folder: string, { clearDead = false } = {}): Promise<Holder | undefined> {
  for (const { name } of listFolder(folder)) {
    try {
      return await withShortPath(folder, name, connect);
    } catch (error) {
      // A paused holder's queue of connections fills up.
      if (errorCode(error) === "EAGAIN") return { leave: () => undefined, ended: () => sleep(BACKLOG_RETRY_MS) };
      if (!NOBODY_LISTENS.includes(errorCode(error) ?? "")) throw error;
      // Names are never used twice, so this cannot remove a newer holder's socket.
      if (clearDead) fs.rmSync(path.join(folder, name), { recursive: true, force: true });
    }
  }
  return undefined;
}

function connect(socketPath: string): Promise<Holder> {
  const socket = net.connect({ path: socketPath });
  const closed = new Promise((resolve) => socket.on("close", resolve));
  const leave = (): undefined => void socket.destroy();
  const ended = async (signal: AbortSignal | undefined): Promise<void> => {
    if (signal?.aborted) leave();
    signal?.addEventListener("abort", leave);
    await closed;
    signal?.removeEventListener("abort", leave);
  };
  return new Promise((resolve, reject) => socket.on("error", reject).on("connect", () => resolve({ leave, ended })));
}

/** Reaches a socket in a deep folder through the folder's descriptor or, without /proc, through a short symlink. */
async function withShortPath<T>(folder: string, name: string, use: (socketPath: string) => Promise<T>): Promise<T> {
  const direct = path.resolve(folder, name);
  if (Buffer.byteLength(direct) <= LONGEST_SOCKET_PATH) return use(direct);
  if (fs.existsSync("/proc/self/fd")) {
    const descriptor = fs.openSync(folder, "r");
    return use(`/proc/self/fd/${descriptor}/${name}`).finally(() => fs.closeSync(descriptor));
  }
  const link = `/tmp/verdict-${randomBytes(6).toString("hex")}`;
  fs.symlinkSync(path.resolve(folder), link);
  return use(`${link}/${name}`).finally(() => ifPresent(() => fs.unlinkSync(link)));
}
