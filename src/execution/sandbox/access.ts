import type { ProcessOptions, ProcessResult } from "../../base/process.ts";

/** All that a confined program may change or reach. Paths are real ones, with no symbolic link in them. */
export interface Access {
  /** Folders in which its writes last. */
  writable: readonly string[];
  /** Folders inside those in which they do not. */
  guarded: readonly string[];
  /** Folders inside the guarded ones in which they last after all. */
  reopened?: readonly string[];
  /** One of the writable folders. What Go adds to its build cache goes there, and never into the user's cache. */
  goCache?: string;
  services: readonly Service[];
}

/** A disposable server outside the sandbox. */
export type Service = { host: string; port: number } | { path: string };

/** One operating system's way to run a program with no more than this access. */
export type Confine = (argv: readonly string[], options: ProcessOptions, access: Access) => Promise<ProcessResult>;

/** An entry of `proof.services`, which the settings' schema has checked: a port, `host:port` or a socket's path. */
export function parseService(entry: string | number): Service {
  const text = String(entry);
  if (text.startsWith("/")) return { path: text };
  const [port, host = "localhost"] = text.split(":").reverse();
  return { host, port: Number(port) };
}
