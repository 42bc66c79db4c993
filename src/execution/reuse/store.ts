import fs from "node:fs";
import path from "node:path";
import { Cache } from "../../base/cache.ts";
import { remember } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { bestEffort } from "../../base/errors.ts";
import { listFolder } from "../../base/files.ts";
import { type AcquireOptions, acquireLock, type Lock } from "../../base/lock.ts";
import { BUILD } from "../../generated/build.ts";
import type { TestResult } from "../../toolchains/result.ts";
import type { Outline } from "./edited-functions.ts";
import type { Marks } from "./input.ts";
import type { PackedTrace } from "./packed-trace.ts";

/** The run that made a result. */
export interface Origin {
  revision: string;
  /** Present when it ran on uncommitted work. */
  snapshot?: string;
  finished_at: string;
}

/** What a run showed of one test file, or of which test files a suite has, and all that this depended on. */
export interface StoredResult {
  marks: Marks;
  /** The marks that all files of its run have. They can be thousands, so they are stored and compared once. */
  shared: Marks;
  origin: Origin;
  tests: TestResult[];
  unseen: string[];
  /** Whether its trace tells which functions each test ran. */
  hasFunctions: boolean;
  /** Why it counts towards the whole suite only beside the other files of its run. */
  together?: string;
  /** See `FileTrace.opaqueFixtures`. */
  opaqueFixtures?: string[];
  /** Whether it used a file that its run left behind. It may be the writer, whose file another test would meet. */
  usesLeftover?: boolean;
  /** For `WHOLE_SUITE`. */
  files?: string[];
  /** Why this result cannot be reused. Unless it `usesClockOrRandom`, it is stored only so that the reason can be reported. */
  unknown?: string;
  /** All of its inputs are marked, but for the clock or random numbers. */
  usesClockOrRandom?: boolean;
}

export interface Entry extends StoredResult {
  /** Its place in the store. */
  name: string;
}

/** A result that still holds. */
export interface Held extends Entry {
  trace?: PackedTrace;
  /** The modules that have changed since it ran, though only in functions that it did not run. */
  edited?: string[];
}

/** On disk, the shared marks are an entry of their own, which a result names. */
type WrittenResult = Omit<StoredResult, "shared"> & { shared: string };

/** Stands in place of a test file for the list of a suite's test files. */
export const WHOLE_SUITE = "";

const FORMAT = "2";
const VERSIONS_KEPT = 8;
const SHARED_KEPT = 64;
const OUTLINES = "outlines";
const OUTLINES_KEPT = 500;
const MOST_BYTES = 256 * 1024 * 1024;
const TRACE = ".trace";

/**
 * The results of all worktrees: a folder for each test file, and in it a sealed file for each content that it ran on.
 * No writer reads what another wrote, and a torn file is a missing one, so only the running of tests takes a lock.
 */
export class ResultStore {
  readonly #folder: string;
  readonly #locks: string;
  readonly #cache: Cache;
  readonly #sharedByName = new Map<string, Marks | undefined>();
  readonly #sharedNames = new Map<Marks, string>();

  constructor(commonDir: string) {
    this.#folder = path.join(commonDir, "verdict/results");
    this.#locks = path.join(commonDir, "verdict/running");
    this.#cache = new Cache(this.#folder, true);
  }

  /** The results of a test file, the last used first. */
  *entries(suite: string, file: string): Generator<Entry> {
    for (const { name } of this.#listNewestFirst(folderName(suite, file))) {
      const stored = name.endsWith(TRACE) ? undefined : this.#cache.get<WrittenResult>(name, FORMAT);
      const shared =
        stored && remember(this.#sharedByName, stored.shared, () => this.#cache.get(stored.shared, FORMAT));
      if (stored && shared) yield { ...stored, shared, name };
    }
  }

  readTrace({ name }: Entry): PackedTrace | undefined {
    return this.#cache.get(name + TRACE, FORMAT);
  }

  add(suite: string, file: string, result: StoredResult, trace?: PackedTrace): void {
    const folder = folderName(suite, file);
    const shared = this.#keepShared(suite, result.shared);
    const name = `${folder}/${sha256(shared + JSON.stringify(result.marks)).slice(0, 32)}`;
    if (trace) this.#cache.set(name + TRACE, FORMAT, trace);
    this.#cache.set(name, FORMAT, { ...result, shared } satisfies WrittenResult);
    const results = this.#listNewestFirst(folder).filter((each) => !each.name.endsWith(TRACE));
    for (const old of results.slice(VERSIONS_KEPT)) this.remove(old);
  }

  /** `version` names a module's content. */
  readOutline(version: string): Outline | undefined {
    return this.#cache.get(`${OUTLINES}/${sha256(version)}`, BUILD);
  }

  addOutline(version: string, outline: Outline): void {
    this.#cache.set(`${OUTLINES}/${sha256(version)}`, BUILD, outline);
  }

  remove({ name }: { name: string }): void {
    for (const each of [name, name + TRACE]) this.#cache.delete(each);
  }

  noteUse(suite: string, { name, shared }: Entry): void {
    this.#keepShared(suite, shared);
    const now = new Date();
    for (const each of [name, name + TRACE]) bestEffort(() => fs.utimesSync(path.join(this.#folder, each), now, now));
  }

  /** Evicts the least recently used results until the store is within its size limit. */
  prune(mostBytes: number = MOST_BYTES): void {
    for (const old of this.#listNewestFirst(OUTLINES).slice(OUTLINES_KEPT)) this.remove(old);
    const folders = listFolder(this.#folder).map(({ name }) => name);
    const files = folders.flatMap((folder) => this.#listNewestFirst(folder)).sort((a, b) => b.used - a.used);
    let bytes = 0;
    for (const file of files) {
      bytes += file.bytes;
      if (bytes <= mostBytes) continue;
      this.remove(file);
      bestEffort(() => fs.rmdirSync(path.join(this.#folder, path.dirname(file.name))));
    }
  }

  /** A lock on running one suite on one source tree. It is released when the holding process dies. */
  lock(suite: string, source: string, options: AcquireOptions): Promise<Lock> {
    return acquireLock(path.join(this.#locks, folderName(suite, source).slice(0, 12)), options);
  }

  /** Stores shared marks, or notes their use, and gives their name. */
  #keepShared(suite: string, marks: Marks): string {
    return remember(this.#sharedNames, marks, () => {
      const folder = folderName(suite, "\0shared");
      const name = `${folder}/${sha256(JSON.stringify(marks)).slice(0, 32)}`;
      const now = new Date();
      if (this.#cache.get(name, FORMAT)) bestEffort(() => fs.utimesSync(path.join(this.#folder, name), now, now));
      else this.#cache.set(name, FORMAT, marks);
      this.#sharedByName.set(name, marks);
      for (const old of this.#listNewestFirst(folder).slice(SHARED_KEPT)) this.remove(old);
      return name;
    });
  }

  #listNewestFirst(folder: string): { name: string; used: number; bytes: number }[] {
    const files = listFolder(path.join(this.#folder, folder)).flatMap(({ name }) => {
      const stats = fs.statSync(path.join(this.#folder, folder, name), { throwIfNoEntry: false });
      return stats ? { name: `${folder}/${name}`, used: stats.mtimeMs, bytes: Math.max(stats.size, 4096) } : [];
    });
    return files.sort((a, b) => b.used - a.used);
  }
}

function folderName(suite: string, file: string): string {
  return sha256(`${suite}\0${file}`).slice(0, 32);
}
