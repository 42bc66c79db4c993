import fs from "node:fs";
import path from "node:path";
import { ifPresent } from "../../base/files.ts";
import { parseJsonObject } from "../../base/json.ts";
import { makeTempFolder } from "../../base/temp.ts";
import type { BreakKind } from "./breaks.ts";

/** The key under which a break holds for a whole run, and not for one test. */
export const WHOLE_RUN = "*";

/** By test key, then by function number. */
export type Switches = Record<string, Record<number, BreakKind>>;

/** The folder through which we tell edited code which breaks are on, and it tells us which ones it reached. */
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

  /** Tells whether a break was reached since `set`, or a process crashed. It switches all breaks off. */
  collect(): (key: string, id: number | "crash") => boolean {
    // Broken code may have emptied the whole temporary folder.
    const lines = ifPresent(() => fs.readFileSync(path.join(this.folder, "hits"), "utf8"))?.split("\n") ?? [];
    // A process that was killed may have left half a line.
    const records = lines.map(parseJsonObject).filter((record) => record !== undefined);
    const hits = new Set(records.map(({ test, id }) => `${id} ${test}`));
    this.set({});
    return (key, id) => hits.has(`${id} ${key}`);
  }

  remove(): void {
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}
