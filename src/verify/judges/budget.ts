import fs from "node:fs";
import path from "node:path";
import { errorCode } from "../../base/errors.ts";
import { listFolder } from "../../base/files.ts";

const DAY_MS = 86_400_000;

/**
 * Takes one of today's calls (UTC) from the budget that all worktrees share; false when none is left.
 * A call is a numbered file, and only one process can create each, so no lock is needed.
 */
export function takeCall(commonDir: string, limit: number, now: number = Date.now()): boolean {
  const days = path.join(commonDir, "verdict", "judge-calls");
  const today = path.join(days, dayOf(now));
  // Yesterday stays: a process that read the clock before midnight may still be counting there.
  for (const { name } of listFolder(days)) {
    if (name < dayOf(now - DAY_MS)) fs.rmSync(path.join(days, name), { recursive: true, force: true });
  }
  fs.mkdirSync(today, { recursive: true });
  for (let number = listFolder(today).length + 1; number <= limit; number++) {
    try {
      fs.writeFileSync(path.join(today, String(number)), "", { flag: "wx" });
      return true;
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
    }
  }
  return false;
}

function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}
