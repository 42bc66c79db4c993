import fs from "node:fs";
import path from "node:path";
import { ifPresent } from "../../base/files.ts";
import { isOnPath } from "../../base/programs.ts";
import type { PartListing } from "../../repo/git/listing.ts";
import { copyFile, isAtOrUnder, lstat, walk } from "./folders.ts";

export interface GitFolder {
  commit: string;
  /** The git folder whose objects, shallow cut and ignore rules are shared. It is only read. */
  origin: string;
  /** Further object stores. */
  objectFolders: readonly string[];
  /** The patterns of a sparse checkout. */
  sparse?: string;
}

/**
 * The sparse patterns that leave out receipts and evidence, if there are any: there can be tens of thousands, and a
 * check that greps the tree would find its own pattern quoted in them. Other files in their folders are named one by one.
 */
export function sparsePatterns({ files, ledgerFolders }: PartListing): string | undefined {
  if (ledgerFolders.length === 0) return undefined;
  const others = [...files.keys()].filter((file) => ledgerFolders.some((folder) => isAtOrUnder(folder, file)));
  // A pattern cannot hold a line end, nor a byte that was not UTF-8.
  const literal = (file: string): string => file.replace(/[\\*?[ ]/g, "\\$&").replace(/[\n\r\ufffd]+/g, "*");
  // A final slash would make git look at each file on disk, to see whether it is a folder.
  const leftOut = ledgerFolders.map((folder) => `!/${folder}`);
  return ["/*", ...leftOut, ...others.map((file) => `/${literal(file)}`), ""].join("\n");
}

/** Writes what `git init` would, with no process and no template, on a detached HEAD and with no remote. */
export function writeGitFolder(folder: string, { commit, origin, objectFolders, sparse }: GitFolder): void {
  for (const inner of ["objects/info", "refs", "info", "hooks"])
    fs.mkdirSync(`${folder}/${inner}`, { recursive: true });
  const isSha256 = commit.length === 64;
  const config = [
    "[core]",
    `repositoryFormatVersion = ${isSha256 ? 1 : 0}`,
    "autocrlf = false\neol = lf\nsymlinks = true\nfileMode = true\nfsmonitor = false\nattributesFile = /dev/null",
    `hooksPath = ${JSON.stringify(path.join(folder, "hooks"))}`,
    `sparseCheckout = ${sparse !== undefined}\nsparseCheckoutCone = false`,
    "[gc]\nauto = 0\n[maintenance]\nauto = false",
    ...lfsSettings(origin),
    isSha256 ? "[extensions]\nobjectFormat = sha256\n" : "",
  ];
  overwrite(`${folder}/config`, config.join("\n"));
  overwrite(`${folder}/HEAD`, `${commit}\n`);
  overwrite(`${folder}/info/sparse-checkout`, sparse);
  for (const file of ["shallow", "info/exclude"]) overwrite(`${folder}/${file}`, readGitFile(`${origin}/${file}`));
  writeAlternates(folder, { origin, objectFolders });
}

/** Git LFS files get their content from the user's own store. The URL leads nowhere, so that nothing is downloaded. */
function lfsSettings(origin: string): string[] {
  const storage = path.join(origin, "lfs");
  if (!lstat(path.join(storage, "objects")) || !isOnPath("git-lfs")) return [];
  return [
    '[filter "lfs"]\nprocess = git-lfs filter-process',
    `[lfs]\nstorage = ${JSON.stringify(storage)}\nurl = file:///dev/null\nskipDownloadErrors = true\n`,
  ];
}

export function writeAlternates(folder: string, { origin, objectFolders }: Omit<GitFolder, "commit">): void {
  const stores = new Set([path.join(origin, "objects"), ...objectFolders]);
  overwrite(`${folder}/objects/info/alternates`, `${[...stores].join("\n")}\n`);
}

/** Copies branches and tags, so that `git describe` and `git diff main` work in a checkout. */
export function copyRefs(origin: string, folder: string): void {
  // Loose refs go first: one that is packed meanwhile is then found in the packed file.
  for (const top of ["refs/heads", "refs/tags", "refs/remotes", "packed-refs"]) {
    walk(`${origin}/${top}`, (inner, stats) => {
      const [from, to] = [`${origin}/${top}${inner}`, `${folder}/${top}${inner}`];
      if (stats.isDirectory()) fs.mkdirSync(to, { recursive: true });
      else if (!inner.endsWith(".lock")) ifPresent(() => fs.copyFileSync(from, to));
      return true;
    });
  }
}

export function copyIndex(from: string, to: string): void {
  // git distrusts entries as new as the index itself, so the copy must not look newer.
  copyFile(`${from}/index`, `${to}/index`, fs.statSync(`${from}/index`).mtime);
}

export function readGitFile(file: string): string | undefined {
  return lstat(file) && ifPresent(() => fs.readFileSync(file, "utf8"));
}

/** Truncating a file makes ext4 flush it, which costs more than the rest of a warm reset. */
function overwrite(file: string, text: string | undefined): void {
  if (readGitFile(file) === text) return;
  fs.rmSync(file, { force: true });
  if (text !== undefined) fs.writeFileSync(file, text);
}
