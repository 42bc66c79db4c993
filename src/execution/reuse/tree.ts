import path from "node:path";
import { groupBy, memoize, once, remember, unique } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { globMatcher } from "../../base/glob.ts";
import { digestFiles, type Listing, SUBMODULE, SYMLINK } from "../../repo/git/listing.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { javascript } from "../../toolchains/javascript/toolchain.ts";
import { isManifest } from "../../toolchains/known.ts";
import { python } from "../../toolchains/python/toolchain.ts";
import { hasTestName, languageOf } from "../../toolchains/source/paths.ts";
import { ANY_MODULE } from "../../toolchains/trace.ts";
import { type Input, input, splitInput } from "./input.ts";

const MARK_LENGTH = 20;
// Prisma writes a client into node_modules from its schema.
const SHAPES_CHECKOUT = /(^|\/)\.git(attributes|modules)$|\.prisma$/;
// Wherever a new one is put, pytest loads it for the whole session, and Jest uses it in place of a package.
const FOUND_BY_RUNNER = /(^|\/)(conftest\.py$|__mocks__\/)/;
/** A folder with one of these lockfiles is installed apart from the packages around it. */
const SEPARATE_INSTALL = [...javascript.lockfiles, ...python.lockfiles];
const COMPONENT = /\.(vue|svelte)$/;
const MODULE_ENDING = /\.([cm]?[jt]sx?|json|node|vue|svelte)$/;

/** Whether a file's name is one that a path such as `src/cart.*` stands for. */
export function isModuleNamed(pattern: string, name: string): boolean {
  return toModulePattern(name) === path.basename(pattern);
}

export function toModulePattern(name: string): string {
  return name.replace(MODULE_ENDING, ANY_MODULE);
}

export function shortDigest(value: unknown): string {
  return sha256(JSON.stringify(value)).slice(0, MARK_LENGTH);
}

/** The marks of the inputs that git holds. They are the same on every machine. */
export class Tree {
  readonly files: Listing;
  readonly #isSource: (file: string) => boolean;
  readonly #marks = new Map<Input, string>();
  readonly #modules = new Map<string, Map<string, string[]>>();

  constructor(files: Listing, isSource: (file: string) => boolean) {
    this.files = files;
    this.#isSource = isSource;
  }

  /** What a checkout of the snapshot holds. Its indexes are made once for all suites and proofs. */
  static readonly of: (snapshot: Snapshot) => Promise<Tree> = memoize(
    async (snapshot) => new Tree((await snapshot.withoutLedger()).files, snapshot.isSource),
  );

  mark(each: Input): string {
    return remember(this.#marks, each, () => this.#computeMark(each));
  }

  /** Whether a checkout gets this file or folder from git. */
  holds(file: string): boolean {
    return this.files.has(file) || this.#entries().has(file) || this.findSubmodule(file) !== undefined;
  }

  /** The names in a folder. Those of folders end in a slash. */
  listNames(folder: string): string[] {
    return (
      this.#entries()
        .get(folder)
        ?.map((file) => (folder === "." ? file : file.slice(folder.length + 1))) ?? []
    );
  }

  findSubmodule(file: string): string | undefined {
    return this.#submodules().find((folder) => file === folder || file.startsWith(`${folder}/`));
  }

  /** The `manifests` input that holds a file, if any does. */
  findManifests(file: string): Input | undefined {
    // A link decides what a path leads to, and most traces show only where it led.
    if (SHAPES_CHECKOUT.test(file) || this.files.get(file)?.mode === SYMLINK) return input("manifests", ".");
    return isManifest(file) || FOUND_BY_RUNNER.test(file) ? this.listManifests([file]).at(-1) : undefined;
  }

  /** The `manifests` inputs of some files. A folder with a lockfile of its own concerns only what uses a file in it. */
  listManifests(files: readonly string[]): Input[] {
    const used = this.#lockedFolders().filter((folder) => files.some((file) => file.startsWith(`${folder}/`)));
    return [".", ...used].map((folder) => input("manifests", folder));
  }

  /** Each file that a `manifests` input holds, with that input. */
  readonly manifestFiles: () => ReadonlyMap<string, Input> = once(() => {
    const found = new Map<string, Input>();
    for (const file of this.files.keys()) {
      const holder = this.findManifests(file);
      if (holder) found.set(file, holder);
    }
    return found;
  });

  readonly hasLinks: () => boolean = once(() => [...this.files.values()].some(({ mode }) => mode === SYMLINK));

  #computeMark(each: Input): string {
    const [kind, name] = splitInput(each);
    const digest = (selects: (file: string) => boolean): string =>
      digestFiles(this.files, selects).slice(0, MARK_LENGTH);
    if (kind === "file" || kind === "folder") return this.#markPath(kind, name);
    if (kind === "glob") return digest(globMatcher([name]));
    if (kind === "manifests") return digest((file) => this.manifestFiles().get(file) === each);
    if (kind === "code") return digest((file) => this.#mayHoldTests(file, name.split(" ")));
    return digest(this.#isSource);
  }

  #markPath(kind: "file" | "folder", file: string): string {
    const entry = this.files.get(this.findSubmodule(file) ?? file);
    if (entry) return entry.mode + entry.id.slice(0, MARK_LENGTH);
    if (file.endsWith(ANY_MODULE)) {
      const folder = path.dirname(file);
      const modules = remember(this.#modules, folder, () => groupBy(this.listNames(folder), toModulePattern));
      return shortDigest(modules.get(path.basename(file))?.sort() ?? []);
    }
    if (!this.#entries().has(file)) return "";
    return kind === "file" ? "folder" : shortDigest(this.listNames(file).sort());
  }

  #mayHoldTests(file: string, extensions: readonly string[]): boolean {
    const isCode = languageOf(file) !== undefined || COMPONENT.test(file) || hasTestName(file);
    return isCode || extensions.includes(path.extname(file) || "none") || this.files.get(file)?.mode === SUBMODULE;
  }

  /** Outer folders come first. */
  readonly #lockedFolders = once(() => {
    const lockfiles = [...this.files.keys()].filter(
      (file) => file.includes("/") && SEPARATE_INSTALL.includes(file.slice(file.lastIndexOf("/") + 1)),
    );
    return unique(lockfiles.map(path.dirname)).sort();
  });

  readonly #submodules = once(() => [...this.files].flatMap(([file, { mode }]) => (mode === SUBMODULE ? file : [])));

  /** By folder, the paths in it. Those of folders end in a slash. */
  readonly #entries = once(() => {
    const folders = new Map<string, string[]>([[".", []]]);
    const add = (file: string): void => {
      const folder = path.dirname(file);
      if (!folders.has(folder)) add(`${folder}/`);
      remember(folders, folder, () => []).push(file);
    };
    for (const file of this.files.keys()) add(file);
    return folders;
  });
}
