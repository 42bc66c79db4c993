import fs from "node:fs";
import path from "node:path";
import { unique } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { listFolder } from "../../base/files.ts";
import { loadExeca } from "../../base/process.ts";
import { Git } from "../../repo/git/git.ts";
import { foldersAbove, lstat, remove } from "./folders.ts";
import { copyIndex, copyRefs, readGitFile, writeAlternates, writeGitFolder } from "./git-folder.ts";
import type { Part, Sources } from "./sources.ts";

// The user's filters, hooks and line-end settings have no say in what is checked out.
const NO_USER_SETTINGS = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_COUNT: "0",
  GIT_CONFIG_PARAMETERS: "",
  GIT_ATTR_NOSYSTEM: "1",
};

/**
 * The tracked files of a checkout. Each part has two git folders: a private one beside the tree, which we trust, and
 * the `.git` that commands see, which is thrown away and written again at each reset.
 */
export class Tree {
  readonly folder: string;
  readonly sources: Sources;
  readonly #home: string;
  #borrowed: readonly string[] = [];

  constructor(home: string, sources: Sources) {
    this.#home = home;
    this.folder = path.join(home, "tree");
    this.sources = sources;
  }

  /** Makes the folder equal to the sources, but for the untracked paths in `keep`. */
  async restore(keep: readonly string[]): Promise<void> {
    if (!lstat(this.folder)?.isDirectory()) remove(this.folder);
    fs.mkdirSync(this.folder, { recursive: true });
    for (const file of this.#untracked(new Set(keep), true)) remove(path.join(this.folder, file));
    for (const part of this.sources.parts) {
      writeGitFolder(this.#privateFolder(part), part);
      await Promise.all([this.#git(part).bytes(["read-tree", "--reset", "-u", part.commit]), loadExeca()]);
    }
    this.renewGitFolders();
  }

  renewGitFolders(): void {
    for (const part of this.sources.parts) {
      const folder = this.#publicFolder(part);
      remove(folder);
      writeGitFolder(folder, this.#withBorrowed(part));
      copyRefs(part.origin, folder);
      copyIndex(this.#privateFolder(part), folder);
    }
  }

  borrow(objectFolders: readonly string[]): void {
    this.#borrowed = unique([...this.#borrowed, ...objectFolders]);
    for (const part of this.sources.parts) {
      if (lstat(`${this.#publicFolder(part)}/objects/info`)) {
        writeAlternates(this.#publicFolder(part), this.#withBorrowed(part));
      }
    }
  }

  /** The topmost paths that the sources do not have, ignored or not. Those in `apart` are named on their own. */
  untracked(apart: readonly string[]): string[] {
    return [...apart.filter((file) => lstat(path.join(this.folder, file))), ...this.#untracked(new Set(apart), false)];
  }

  /** Tracked files that were changed or removed and, with `added`, new files that are not ignored. */
  async differences({ added }: { added: boolean }): Promise<string[]> {
    const list = ["ls-files", "-z", "--modified", ...(added ? ["--others", "--exclude-standard"] : [])];
    const paths: string[] = [];
    for (const part of this.sources.parts) {
      const present = lstat(path.join(this.folder, part.prefix))?.isDirectory();
      const found = present ? await this.#git(part).records(list) : ["."];
      paths.push(...found.map((file) => path.posix.join(part.prefix, file)));
    }
    return paths;
  }

  headMoved(): boolean {
    return this.sources.parts.some((part) => readGitFile(`${this.#publicFolder(part)}/HEAD`)?.trim() !== part.commit);
  }

  /** `git clean` would leave nested `.git` folders, sockets and the contents of read-only folders. */
  #untracked(keep: Set<string>, unlock: boolean): string[] {
    const { files, folders, parts } = this.sources;
    const aboveKept = foldersAbove(keep);
    const ours = new Set(parts.map(({ prefix }) => `${prefix}.git`));
    const found: string[] = [];
    const visit = (prefix: string): void => {
      const at = `${this.folder}/${prefix}`;
      // The files of a folder that was made read-only probably were too, and git would not notice.
      const locked = unlock && ((lstat(at)?.mode ?? 0o700) & 0o700) !== 0o700;
      if (locked) fs.chmodSync(at, 0o755);
      for (const entry of listFolder(at)) {
        const file = prefix + entry.name;
        if (keep.has(file) || ours.has(file)) continue;
        if (entry.isDirectory() && (folders.has(file) || aboveKept.has(file))) visit(`${file}/`);
        else if (entry.isDirectory() || locked || !files.has(file)) found.push(file);
      }
    };
    visit("");
    return found;
  }

  #git(part: Part): Git {
    const folder = path.join(this.folder, part.prefix);
    return new Git(folder, { ...NO_USER_SETTINGS, GIT_DIR: this.#privateFolder(part), GIT_WORK_TREE: folder });
  }

  #withBorrowed(part: Part): Part {
    return { ...part, objectFolders: [...part.objectFolders, ...this.#borrowed] };
  }

  #privateFolder({ prefix }: Part): string {
    return path.join(this.#home, `git-${sha256(prefix).slice(0, 12)}`);
  }

  #publicFolder({ prefix }: Part): string {
    return path.join(this.folder, prefix, ".git");
  }
}
