import fs from "node:fs";
import path from "node:path";
import { remember } from "../../base/collections.ts";
import { ifPresent } from "../../base/files.ts";
import { parseJsonObject } from "../../base/json.ts";
import { makeTempFolder } from "../../base/temp.ts";
import type { BreakKind } from "./search.ts";

/** The key under which a break holds for a whole run, and not for one test. */
export const WHOLE_RUN = "*";
/** The key of what runs outside the tests that have a key. */
export const NO_TEST = "";

/** By test key, then by function number. `watch` breaks nothing, and only notes what the function does. */
export type Switches = Record<string, Record<number, BreakKind | "watch">>;

/** What a function or a child process did under a test's key, or under any key. */
export type Notes = (key: string | undefined, id: number | "process") => ReadonlySet<string>;

/** The folder through which we tell edited code which breaks are on, and it tells us what it did. */
export class Switchboard {
  readonly folder = makeTempFolder("proof");

  constructor() {
    // A build may already run the edited code.
    this.set({});
  }

  set(switches: Switches): void {
    fs.writeFileSync(path.join(this.folder, "plan.json"), JSON.stringify(switches));
    fs.writeFileSync(path.join(this.folder, "hits"), "");
  }

  /** Reads what was noted since `set`, and switches all breaks off. */
  collect(): Notes {
    // Broken code may have emptied the whole temporary folder.
    const lines = ifPresent(() => fs.readFileSync(path.join(this.folder, "hits"), "utf8"))?.split("\n") ?? [];
    const notes = new Map<string, Set<string>>();
    // A process that was killed may have left half a line.
    for (const { test, id, what } of lines.map(parseJsonObject).filter((record) => record !== undefined)) {
      for (const key of [`${id} ${test}`, `${id}`]) remember(notes, key, () => new Set()).add(String(what));
    }
    this.set({});
    return (key, id) => notes.get(key === undefined ? `${id}` : `${id} ${key}`) ?? new Set();
  }

  remove(): void {
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}
