import { execFile } from "node:child_process";
import fs from "node:fs";
import { promisify } from "node:util";
import { withTempFolder } from "../../base/temp.ts";
import { lstat, markOf, walk } from "./folders.ts";

/** How a path and all that is under it stood at one time. Entries go by their path from there; "" is the path itself. */
export interface FolderState {
  /** Parents come first. Writing to an entry changes its mark. */
  marks: Record<string, string>;
  /** Of the folders. One that is moved into another's place brings entries with old change times along. */
  inodes: Record<string, number>;
  /** Any later write leaves a change time that is no older than this. */
  since: number;
}

/** Tells the entries that are left out, with all that is under them. */
type Skip = (inner: string) => boolean;

/** File systems stamp files by a clock that may lag this far behind ours. */
const CLOCK_LAG_MS = 2_000;
/** With fewer entries, looking at each costs less than starting `find`. */
const FEWEST_SEARCHED = 500;

export function readFolderState(top: string, skip?: Skip): FolderState {
  const started = Date.now();
  const state: FolderState = { marks: {}, inodes: {}, since: 0 };
  walk(top, (inner, stats) => {
    if (skip?.(inner)) return false;
    state.marks[inner] = markOf(stats);
    if (stats.isDirectory()) state.inodes[inner] = stats.ino;
    advance(state, stats, started);
    return true;
  });
  return state;
}

/**
 * The topmost entries that were added since the state was made. Undefined if one of its own has changed or is gone.
 * It moves `state.since` forward, so a caller that keeps the state must remove the additions.
 */
export async function findAdditions(top: string, state: FolderState, skip: Skip): Promise<string[] | undefined> {
  const { marks, inodes } = state;
  const started = Date.now();
  const entries = Object.keys(marks);
  if (entries.length === 0) return lstat(top) ? [""] : [];
  const touched = (entries.length >= FEWEST_SEARCHED && (await findTouched(top, state.since))) || new Set(entries);
  const additions: string[] = [];
  const checked = { since: state.since };
  for (const inner of entries) {
    if (inner !== "" && !touched.has(inner) && !touched.has(inner.slice(0, inner.lastIndexOf("/")))) continue;
    const stats = lstat(top + inner);
    if (!stats || markOf(stats) !== marks[inner]) return undefined;
    advance(checked, stats, started);
    if (!stats.isDirectory()) continue;
    if (stats.ino !== inodes[inner]) touched.add(inner);
    const children = touched.has(inner) ? fs.readdirSync(top + inner).map((name) => `${inner}/${name}`) : [];
    additions.push(...children.filter((child) => marks[child] === undefined && !skip(child)));
  }
  state.since = checked.since;
  return additions;
}

/** A write during the walk may hit an entry that was already visited, so `since` stays before the walk's start. */
function advance(state: Pick<FolderState, "since">, { ctimeMs }: fs.Stats, started: number): void {
  state.since = Math.max(state.since, Math.min(ctimeMs, started - CLOCK_LAG_MS));
}

/**
 * The entries that were written to since a time, or undefined if that cannot be told. No program can set a change time
 * back, and `find` reads them several times quicker than Node does.
 */
async function findTouched(top: string, since: number): Promise<Set<string> | undefined> {
  if (Date.now() < since) return undefined;
  return withTempFolder("listing", async (reference) => {
    const before = new Date(since - 1);
    fs.utimesSync(reference, before, before);
    const search = promisify(execFile)("find", [top, "-cnewer", reference, "-print0"], { maxBuffer: 2 ** 28 });
    const found = (await search.catch(() => undefined))?.stdout.split("\0").slice(0, -1);
    return found && new Set(found.map((file) => file.slice(top.length)));
  });
}
