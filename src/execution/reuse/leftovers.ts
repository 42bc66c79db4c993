import path from "node:path";
import { remember, unique } from "../../base/collections.ts";
import type { Workspace } from "../../repo/git/workspace.ts";
import { foldersUp } from "../../toolchains/command-inputs.ts";
import { isRunnerOutput } from "../../toolchains/known.ts";
import { ANY_MODULE, type Footprint } from "../../toolchains/trace.ts";
import { isDependencyFolder } from "../checkout/dependencies.ts";
import { isAtOrUnder, lstat } from "../checkout/folders.ts";
import { listEntries, statOrNothing } from "./machine.ts";
import { isModuleNamed, type Tree } from "./tree.ts";

// A file that one test leaves behind can fail another test. That shows only if both are in the same run.

/** The paths that a run made, rewrote or removed. Ask while its checkout is still as the run left it. */
export class Leftovers {
  readonly #checkout: string;
  /** Of the paths that were there without git. */
  readonly #removed: string[];
  readonly #tree: Tree;
  readonly #started: number;
  readonly #byFolder = new Map<string, string[]>();

  constructor({ folder, placed = [] }: Workspace, tree: Tree, started: number) {
    this.#checkout = folder;
    this.#removed = placed.filter((file) => !lstat(path.join(folder, file)));
    this.#tree = tree;
    this.#started = started;
  }

  /** The first of them that a footprint wrote, read, looked for or would find in a listing. */
  findUsed({ paths, folders, writes = [] }: Pick<Footprint, "paths" | "folders" | "writes">): string | undefined {
    const findModule = (pattern: string): string[] =>
      this.#listIn(path.dirname(pattern)).filter((file) => isModuleNamed(pattern, path.basename(file)));
    return (
      [...paths, ...folders, ...writes].find((file) => this.#has(file)) ??
      paths.filter((file) => file.endsWith(ANY_MODULE)).flatMap(findModule)[0] ??
      folders.flatMap((folder) => this.#listIn(folder))[0]
    );
  }

  /** All of them, by a visit of the whole checkout. Unless `isDeep`, a new folder stands for what is in it. */
  list(isDeep: boolean): string[] {
    const visit = (folder: string): string[] =>
      this.#listEntries(folder).flatMap((file) => {
        const own = this.#has(file) ? [file] : [];
        const isFolder = lstat(path.join(this.#checkout, file))?.isDirectory() && !this.#isIrrelevant(file);
        return isFolder && (isDeep || own.length === 0) ? [...own, ...visit(file)] : own;
      });
    return visit(".");
  }

  #listIn(folder: string): string[] {
    return remember(this.#byFolder, folder, () => this.#listEntries(folder).filter((file) => this.#has(file)));
  }

  #listEntries(folder: string): string[] {
    const names = [...listEntries(path.join(this.#checkout, folder)), ...this.#tree.listNames(folder)];
    const removed = this.#removed.filter((file) => path.dirname(file) === folder);
    return unique([...names.map((name) => path.join(folder, name.replace(/\/$/, ""))), ...removed]);
  }

  #has(file: string): boolean {
    if (this.#removed.some((each) => isAtOrUnder(each, file))) return true;
    const at = path.join(this.#checkout, file);
    const stats = statOrNothing(at);
    // A link that leads nowhere is still there.
    if (!stats) return this.#tree.files.has(file) && !lstat(at);
    if (stats.ctimeMs <= this.#started || (stats.isDirectory() && this.#tree.holds(file))) return false;
    return !foldersUp(file).some((each) => this.#isIrrelevant(each));
  }

  #isIrrelevant(file: string): boolean {
    if (path.basename(file) === ".git") return true;
    return !this.#tree.holds(file) && (isRunnerOutput(file) || isDependencyFolder(this.#checkout, file));
  }
}
