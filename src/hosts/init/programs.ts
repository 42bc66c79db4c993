import fs from "node:fs";
import path from "node:path";

/** Whether a program is installed. It is looked for, never started. */
export function isOnPath(program: string): boolean {
  return (process.env.PATH ?? "").split(path.delimiter).some((folder) => {
    try {
      const stats = fs.statSync(path.join(folder, program));
      return folder !== "" && stats.isFile() && (stats.mode & 0o111) !== 0;
    } catch {
      return false;
    }
  });
}
