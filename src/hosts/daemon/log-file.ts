import fs from "node:fs";
import path from "node:path";
import { bestEffort } from "../../base/errors.ts";
import { ifPresent, readIfPresent } from "../../base/files.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Repository } from "../../repo/git/repository.ts";

/** The background daemon's log: this file and one older one, each of bounded size. */
export class LogFile {
  readonly path: string;

  constructor({ stateDir }: Repository) {
    this.path = path.join(stateDir, "daemon.log");
  }

  readonly write = (line: string): void => {
    // A full disk must not stop the daemon from carrying on once there is room.
    bestEffort(() => {
      const size = ifPresent(() => fs.statSync(this.path).size) ?? 0;
      if (size > LIMITS.daemonLogBytes) fs.renameSync(this.path, `${this.path}.1`);
      fs.appendFileSync(this.path, `${line}\n`);
    });
  };

  read(): string {
    return [`${this.path}.1`, this.path].map((file) => readIfPresent(file) ?? "").join("");
  }
}
