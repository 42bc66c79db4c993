import fs from "node:fs";
import path from "node:path";
import { isReadable, listFolder } from "../../base/files.ts";
import { isToolCache } from "../../toolchains/known.ts";
import { isDependencyFolder } from "./dependencies.ts";

const ENV_FILE = /^\.env(?:$|[._-])|\.env$|^\.(?:envrc|flaskenv)$|^\.dev\.vars(?:$|\.)/;
const TEMPLATE = /[._-](?:example|sample|template|dist)$/;
/** A folder that git does not hold is searched this deep, and only while it is small. The others hold data or output. */
const UNTRACKED_DEPTH = 2;
const UNTRACKED_ENTRIES = 100;

/** Whether a path names a file of environment variables, such as `.env`, `.env.test.local` or `config/db.env`. */
export function isEnvFile(file: string): boolean {
  const name = path.basename(file);
  return ENV_FILE.test(name) && !TEMPLATE.test(name);
}

/**
 * The `.env` files that the working tree has and the checkout would lack. Without them, code falls back on its defaults,
 * and a test that they point at a test database may empty the development one.
 */
export function findEnvFiles(
  root: string,
  { files, folders }: Record<"files" | "folders", { has(file: string): boolean }>,
): string[] {
  const visit = (folder: string, depth: number): string[] => {
    const entries = isReadable(path.join(root, folder)) ? listFolder(path.join(root, folder)) : [];
    const isOtherProject = entries.some(({ name }) => name === ".git");
    if (depth > 0 && (isOtherProject || entries.length > UNTRACKED_ENTRIES)) return [];
    return entries.flatMap((entry) => {
      const file = folder ? `${folder}/${entry.name}` : entry.name;
      if (files.has(file) || entry.name === ".git") return [];
      if (folders.has(file)) return entry.isDirectory() ? visit(file, 0) : [];
      if (!entry.isDirectory()) return isEnvFile(file) && isReadableFile(path.join(root, file)) ? file : [];
      return depth < UNTRACKED_DEPTH && !isDependencyFolder(root, file) && !isToolCache(file)
        ? visit(file, depth + 1)
        : [];
    });
  };
  return visit("", 0);
}

export function isReadableFile(file: string): boolean {
  return isReadable(file) && fs.statSync(file, { throwIfNoEntry: false })?.isFile() === true;
}
