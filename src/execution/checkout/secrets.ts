import fs from "node:fs";
import path from "node:path";
import { parseEnv } from "node:util";
import { LIMITS } from "../../base/limits.ts";
import type { Redactor } from "../../base/redact.ts";
import { decodeText } from "../../base/text.ts";
import { findSecretsInFile } from "../../base/variable-secrecy.ts";
import { Git } from "../../repo/git/git.ts";
import { isInDependencyFolder, isManifest } from "../../toolchains/known.ts";
import { languageOf } from "../../toolchains/source/paths.ts";
import { findEnvFiles, isEnvFile, isReadableFile } from "./env-files.ts";
import { foldersAbove } from "./folders.ts";

/** Settings and keys are small. A larger file is read only if a failing test has read it. */
export const LARGEST_SETTINGS: number = 64 * 1024;
const MOST_IGNORED_FILES = 200;
const SYSTEM_FILE = /^\/(?:proc|sys|dev|usr|lib\w*|bin|nix|System|Library)\//;

/**
 * Teaches the redactor the values in the working tree's `.env` files and in its other ignored settings. Every run does
 * this first, whether or not it opens a checkout.
 */
export async function learnIgnoredFiles(redactor: Redactor, root: string): Promise<void> {
  const [tracked, ignored] = await Promise.all([new Git(root).records(["ls-files", "-z"]), listIgnored(root)]);
  redactor.setProjectPaths(tracked);
  const envFiles = findEnvFiles(root, { files: new Set(tracked), folders: foldersAbove(tracked) });
  const others = ignored.filter((file) => !file.endsWith("/") && !/\.(log|map|pyc|tsbuildinfo)$/.test(file));
  for (const file of new Set([...envFiles, ...others.slice(0, MOST_IGNORED_FILES)])) learnFile(redactor, root, file);
}

/** The topmost ignored paths. A folder ends in a slash. */
export function listIgnored(root: string): Promise<string[]> {
  return new Git(root).records(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
}

/**
 * Teaches the redactor a file that git does not hold. `name` is from the root, or absolute. With `wasRead`, something
 * that failed has read it and may have printed any of it, so every value counts, and not only what looks like a secret.
 */
export function learnFile(redactor: Redactor, root: string, name: string, wasRead = false): void {
  const file = path.resolve(root, name);
  const isForeign = path.isAbsolute(name) && SYSTEM_FILE.test(name);
  // Receipts are written from redacted text, and are full of ids that look random.
  if (name.startsWith("receipts/")) return;
  if (isForeign || isInDependencyFolder(name) || !isReadableFile(file)) return;
  const { size } = fs.statSync(file);
  if (size > (wasRead || isEnvFile(name) ? LIMITS.settingsBytes : LARGEST_SETTINGS)) return;
  const text = decodeText(fs.readFileSync(file));
  if (text.includes("\0")) return;
  if (isEnvFile(name)) {
    redactor.addVariables(parseEnv(text), name);
    return;
  }
  const holdsOnlyValues = !languageOf(name) && !isManifest(name);
  redactor.add(findSecretsInFile(path.basename(name), text, wasRead && holdsOnlyValues), `a value in ${name}`);
}
