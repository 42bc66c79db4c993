import fs from "node:fs";
import path from "node:path";
import { parseEnv } from "node:util";
import { unique } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { bestEffort } from "../../base/errors.ts";
import { isInside, listFolder } from "../../base/files.ts";
import { REDACTED } from "../../base/secret.ts";
import { isInDependencyFolder, isManifest, isRunnerConfiguration } from "../../toolchains/known.ts";
import { isEnvFile, isReadableFile } from "./env-files.ts";
import { foldersAbove, lstat, markOf, realPath } from "./folders.ts";
import { LARGEST_SETTINGS, listIgnored } from "./secrets.ts";
import type { Sources } from "./sources.ts";

// Code that does not find its ignored configuration falls back on defaults, such as the development database. So the
// checkout gets those files. Unlike `checkout.copy`, a change to one does not make `setup` run again.

/** An ignored configuration file of the working tree. */
export interface LocalSettings {
  path: string;
  content: Buffer;
  mode: number;
}

const DATA_FORMAT = /\.(?:json[c5]?|ya?ml|toml|ini|cfg|properties)$|^\.[\w-]+rc$/;
const SETTINGS_WORD = /(?<![a-z])(?:local|configs?|conf|settings|secrets?|credentials|overrides?|instance)(?![a-z])/i;
const OUTPUT = /(?:^|\/)(?:dist|build|out|target|coverage|receipts|__pycache__)\/|\.(?:log|map|pyc|sw[op])$/;

/** Whether a path is one that holds configuration, such as `db.json`, `local_settings.py` or `config/test.js`. */
export function isSettingsFile(file: string): boolean {
  const name = path.basename(file);
  if (!name.includes(".") || OUTPUT.test(file) || isInDependencyFolder(file)) return false;
  // These decide what is installed and which tests run, so only the committed ones may count.
  if (isManifest(file) || isRunnerConfiguration(file)) return false;
  // Editors and agents keep their own settings in hidden folders.
  const folders = file.split("/").slice(0, -1);
  if (folders.some((folder) => folder.startsWith(".") && !SETTINGS_WORD.test(folder))) return false;
  return DATA_FORMAT.test(name) || isNamedAsSettings(file);
}

/** Any other file of data may be a report, whose values are no secrets. */
export function isNamedAsSettings(file: string): boolean {
  return SETTINGS_WORD.test(file.split("/").slice(-2).join("/"));
}

/** A folder that is ignored as a whole is looked into only if it is named as one for settings. */
export async function readLocalSettings(root: string, { files }: Sources): Promise<LocalSettings[]> {
  const candidates = (await listIgnored(root)).flatMap((entry) => {
    if (!entry.endsWith("/")) return entry;
    const holdsSettings = SETTINGS_WORD.test(path.basename(entry));
    return holdsSettings ? listFolder(path.join(root, entry)).map(({ name }) => entry + name) : [];
  });
  // `config.js` beside a committed `config.ts` is build output, and may be out of date.
  const isCompiled = (file: string): boolean => /\.[cm]?js$/.test(file) && files.has(file.replace(/js$/, "ts"));
  return unique(candidates)
    .filter((file) => isSettingsFile(file) && !files.has(file) && !isCompiled(file))
    .filter((file) => isReadableFile(path.join(root, file)))
    .flatMap((file) => {
      const { size, mode } = fs.statSync(path.join(root, file));
      return size <= LARGEST_SETTINGS ? { path: file, content: fs.readFileSync(path.join(root, file)), mode } : [];
    });
}

export function digestLocalSettings(settings: readonly LocalSettings[]): string {
  return settings.map((file) => `${file.path} ${sha256(file.content)}`).join("\n");
}

/** Writes those that the checkout lacks. The function that it gives removes them again, unless they were written to. */
export function placeLocalSettings(settings: readonly LocalSettings[], checkout: string): () => void {
  const marks = new Map<string, string>();
  const newFolders: string[] = [];
  for (const { path: file, content, mode } of settings) {
    const target = path.join(checkout, file);
    if (lstat(target) || !canHold(checkout, path.dirname(target))) continue;
    newFolders.push(...[...foldersAbove([file])].filter((folder) => !lstat(path.join(checkout, folder))));
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, content, { mode });
    marks.set(target, markOf(fs.lstatSync(target)));
  }
  return () => {
    for (const [target, mark] of marks) {
      const stats = lstat(target);
      if (stats && markOf(stats) === mark) fs.rmSync(target);
    }
    for (const folder of newFolders.sort().reverse()) bestEffort(() => fs.rmdirSync(path.join(checkout, folder)));
  };
}

/** At another commit, a file or a link to somewhere else may stand where the working tree has a folder. */
function canHold(checkout: string, folder: string): boolean {
  if (!lstat(folder)) return canHold(checkout, path.dirname(folder));
  return isInside(checkout, realPath(folder)) && fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() === true;
}

/**
 * Takes the values out of these files of a checkout, and gives a function that puts them back. The files stay, or code
 * that is run meanwhile would fall back on its defaults.
 */
export function maskFiles(checkout: string, files: readonly string[]): () => void {
  const targets = unique(files).map((file) => path.join(checkout, file));
  const originals = targets
    .filter((target) => lstat(target)?.isFile())
    .map((target) => ({ target, content: fs.readFileSync(target), mode: fs.statSync(target).mode }));
  const replace = (target: string, content: Buffer | string, mode: number): void => {
    if (!fs.existsSync(path.dirname(target)) || !canHold(checkout, path.dirname(target))) return;
    fs.rmSync(target, { force: true, recursive: true });
    fs.writeFileSync(target, content, { mode });
  };
  for (const { target, content, mode } of originals) {
    const names = isEnvFile(target) ? Object.keys(parseEnv(content.toString())) : [];
    const lines = names.filter((name) => /^\w{1,60}$/.test(name)).map((name) => `${name}=${REDACTED}\n`);
    replace(target, lines.join("") || `${REDACTED}\n`, mode);
  }
  return () => {
    for (const { target, content, mode } of originals) replace(target, content, mode);
  };
}
