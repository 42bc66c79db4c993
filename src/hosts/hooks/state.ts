import fs from "node:fs";
import path from "node:path";
import { Cache } from "../../base/cache.ts";
import { sha256 } from "../../base/digest.ts";
import { listFolder } from "../../base/files.ts";
import type { Repository } from "../../repo/git/repository.ts";
import type { Fingerprint } from "./fingerprint.ts";
import type { Goal } from "./goals.ts";
import type { Reply } from "./reply.ts";

/** What the hook keeps about one session of an agent, in one worktree. */
export interface Turn {
  /** HEAD and the tips of the branches before the work. Both are absent if the turn's start was not seen. */
  head?: string;
  tips?: string[];
  /** The user's criteria and tests that no commit holds yet. */
  goals?: Goal[];
  /** The tree when the turn began, or when it was last checked and the agent stopped. */
  baseline?: Fingerprint;
  /** The digest of the settings file at that time. */
  settings?: string;
  /** False while there may be work that no stop has answered for. */
  isOver: boolean;
  /** The agent was allowed to stop although something still needed fixing. */
  isUnfinished?: boolean;
  /** How many consecutive stops the hook has blocked. */
  blocks: number;
  /** Digests of the blocks and notices that are given only once, and have been. */
  told: string[];
  /** For a host that fires the hook twice. */
  lastStop?: { at: number; source: string; callers: string[]; reply: Reply };
}

const FORMAT = "1";
const KEEP_MS = 30 * 24 * 3_600_000;

/** Lives in the git folder. An entry that is missing or damaged reads as absent, and then the work is checked. */
export class HookState {
  readonly folder: string;
  readonly cache: Cache;

  constructor({ stateDir }: Repository) {
    this.folder = path.join(stateDir, "hooks");
    this.cache = new Cache(this.folder, true);
  }

  turn(session: string): Turn | undefined {
    return this.cache.get(turnName(session), FORMAT);
  }

  /** False when it could not be stored. */
  saveTurn(session: string, turn: Turn): boolean {
    this.cache.set(turnName(session), FORMAT, turn);
    return JSON.stringify(this.turn(session)) === JSON.stringify(turn);
  }

  /** The `source` fingerprint of the latest stop in any session. A background run on another tree is cancelled. */
  latestStop(): string | undefined {
    return this.cache.get("latest-stop", FORMAT);
  }

  noteStop(source: string): void {
    if (this.latestStop() !== source) this.cache.set("latest-stop", FORMAT, source);
  }

  /** How long the last check took that came to its end. */
  lastCheckMs(): number | undefined {
    return this.cache.get("last-check-ms", FORMAT);
  }

  noteCheck(durationMs: number): void {
    this.cache.set("last-check-ms", FORMAT, durationMs);
  }

  removeOldSessions(): void {
    const folder = path.join(this.folder, "sessions");
    for (const { name } of listFolder(folder)) {
      const stats = fs.statSync(path.join(folder, name), { throwIfNoEntry: false });
      if (stats && Date.now() - stats.mtimeMs > KEEP_MS) this.cache.delete(`sessions/${name}`);
    }
  }
}

function turnName(session: string): string {
  return `sessions/${sha256(session).slice(0, 32)}`;
}
