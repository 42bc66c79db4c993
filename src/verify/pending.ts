import fs from "node:fs";
import path from "node:path";
import { readIfPresent, replaceFile } from "../base/files.ts";
import { parseJson } from "../base/json.ts";
import type { StrictEvent } from "../generated/event.ts";
import type { Repository } from "../repo/git/repository.ts";

/** The note that lets the next writer finish a run after a crash. */
export interface Pending {
  receipt: string;
  /** Where a half-written file of this run may lie. */
  folders: string[];
  /** The hash of each view's text that the run has recorded, and so may overwrite. */
  overwrites: Record<string, string>;
  /** The exact event, once views and publication are done. */
  event?: StrictEvent;
}

export function pendingFile({ stateDir }: Repository): string {
  return path.join(stateDir, "pending.json");
}

export function notePending(repository: Repository, pending: Pending): void {
  replaceFile(pendingFile(repository), JSON.stringify(pending));
}

/** The note, if there is one that can be read. It is replaced whole, so only another program can have damaged it. */
export function readPending(repository: Repository): Pending | "damaged" | undefined {
  const text = readIfPresent(pendingFile(repository));
  if (text === undefined) return undefined;
  const note = parseJson(text) as Pending | null | undefined;
  return typeof note?.receipt === "string" && Array.isArray(note.folders) && note.overwrites ? note : "damaged";
}

export function clearPending(repository: Repository): void {
  fs.rmSync(pendingFile(repository), { force: true });
}
