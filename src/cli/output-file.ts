import fs from "node:fs";
import path from "node:path";
import { errorCode, isStorageError, messageOf, Refusal } from "../base/errors.ts";
import { replaceUserFile } from "../base/files.ts";

export function writeOutput(cwd: string | undefined, name: string, flag: string, text: string): void {
  const file = path.resolve(cwd ?? ".", name);
  try {
    if (!tryToReplace(file, text)) fs.writeFileSync(file, text);
  } catch (error) {
    if (isStorageError(error)) throw error;
    throw new Refusal(
      "BAD_OUTPUT",
      `${file} cannot be written (${messageOf(error)}). Give ${flag} the path of a file.`,
    );
  }
}

/** False for what can only be written in place: a device, a pipe, an open descriptor, or a file that CI has mounted. */
function tryToReplace(file: string, text: string): boolean {
  if (/^\/(?:dev|proc)\//.test(file) || fs.statSync(file, { throwIfNoEntry: false })?.isFile() === false) return false;
  try {
    replaceUserFile(file, text);
    return true;
  } catch (error) {
    if (["EBUSY", "EACCES", "EPERM", "EROFS"].includes(errorCode(error) ?? "")) return false;
    throw error;
  }
}
