import fs from "node:fs";
import path from "node:path";

/** Where a program is on PATH, for `skipIf`. */
export function findProgram(name) {
  const candidates = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name));
  return candidates.find((file) => fs.existsSync(file));
}
