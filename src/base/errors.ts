import type { ErrorCode } from "./error-codes.ts";

/** Bad usage, settings or input: exit 2, and nothing is written. The message names the cause and the next step. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** The run was stopped on request before its receipt was written. */
export class Interrupted extends Error {
  override readonly name = "Interrupted";

  constructor() {
    super("Stopped before a verdict was reached; nothing was recorded.");
  }
}

/** A lock cannot be made at all. It keeps the system's code, so that the daemon waits as it does for a full disk. */
export class LockDenied extends Error {
  override readonly name = "LockDenied";
  readonly code: string | undefined;

  constructor(folder: string, cause: unknown) {
    super(
      `This command needs a lock at ${folder}, but that folder is read-only or sockets are denied (${errorCode(cause)}), as in an agent's sandbox. Nothing is wrong with the work. Call verdict's MCP tool instead ("done" to check the work, "bind" to bind a test), or run the command outside the sandbox.`,
    );
    this.code = errorCode(cause);
  }
}

export function throwIfInterrupted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new Interrupted();
}

export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const STORAGE_HINTS: Record<string, string> = {
  ENOSPC: "The disk is full. Free some space",
  EDQUOT: "The disk quota is used up. Free some space",
  EFBIG: "A file has reached the size limit. Raise the limit",
  EIO: "The disk reported a fault. Check it",
  EROFS: "The file system is read-only. Make it writable",
  EACCES: "Permission was denied. Fix the path's permissions",
  EPERM: "Permission was denied. Fix the path's permissions",
};

export function isStorageError(error: unknown): boolean {
  return (errorCode(error) ?? "") in STORAGE_HINTS;
}

/** Any error as a code and a message for a person, with no stack trace. */
export function explain(error: unknown): { code: ErrorCode; message: string } {
  if (error instanceof Refusal) return { code: error.code, message: error.message };
  if (error instanceof Interrupted) return { code: "INTERRUPTED", message: error.message };
  if (error instanceof LockDenied) return { code: "NO_LOCK", message: error.message };
  const hint = STORAGE_HINTS[errorCode(error) ?? ""];
  if (hint) return { code: "STORAGE", message: `${messageOf(error)}. ${hint}, then run the command again.` };
  return { code: "UNEXPECTED", message: `${messageOf(error)} (set VERDICT_DEBUG=1 for details)` };
}

/** The result of `work`, or the `Refusal` that it threw. Other errors still throw. */
export async function orRefusal<T>(work: () => Promise<T> | T): Promise<T | Refusal> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

/** The result of `work`, or undefined if it threw a `Refusal`. Other errors still throw. */
export async function unlessRefused<T>(work: () => Promise<T> | T): Promise<T | undefined> {
  const result = await orRefusal(work);
  return result instanceof Refusal ? undefined : result;
}

/** The result of `read`, or undefined if it threw anything at all. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Runs a clean-up that will be repeated later anyway, and whose failure must not hide the error that led to it. */
export const bestEffort: (cleanUp: () => void) => void = attempt;
