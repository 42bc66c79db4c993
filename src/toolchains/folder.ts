import fs from "node:fs";
import path from "node:path";
import { unique } from "../base/collections.ts";
import { readText } from "../base/files.ts";
import type { Repository } from "../repo/git/repository.ts";
import { isTestPath, type Language, languageOf } from "./source/paths.ts";

/** Manifests below these are samples or test data. */
const NOT_A_PACKAGE = /(?:^|\/)(?:tests?|__tests__|templates?|template-[^/]*|playgrounds?|third[_-]party)\//;

/** A folder of the project. Paths are relative to it. */
export class Folder {
  /** From the root; "." for the root. */
  readonly name: string;
  readonly path: string;
  /** The files that git tracks or would, but for those of the packages below it. */
  readonly files: readonly string[];
  readonly #repository: Repository;

  constructor(repository: Repository, name: string, files: readonly string[]) {
    this.#repository = repository;
    this.name = name;
    this.path = path.join(repository.root, name);
    this.files = files;
  }

  exists(file: string): boolean {
    return fs.existsSync(path.join(this.path, file));
  }

  /** Empty when there is no such file. */
  read(file: string): string {
    return readText(this.#repository.root, path.join(this.name, file)) ?? "";
  }

  async isIgnored(file: string): Promise<boolean> {
    return this.#repository.git.isIgnored(path.join(this.name, file));
  }

  /** Whether the other is this folder, or lies below it. */
  contains(other: Folder): boolean {
    return this.name === "." || `${other.name}/`.startsWith(`${this.name}/`);
  }

  listTests(language: Language): string[] {
    return this.files.filter((file) => isTestPath(file) && languageOf(file) === language);
  }
}

/** The root, then each folder that holds one of these manifests, parents first. */
export function findPackages(repository: Repository, files: readonly string[], manifests: readonly string[]): Folder[] {
  const found = files.filter((file) => manifests.includes(path.basename(file)) && !NOT_A_PACKAGE.test(file));
  const names = unique([".", ...found.map((file) => path.dirname(file)).sort()]);
  const owned = new Map(names.map((name): [string, string[]] => [name, []]));
  for (const file of files) {
    let owner = path.dirname(file);
    while (!owned.has(owner)) owner = path.dirname(owner);
    owned.get(owner)?.push(owner === "." ? file : file.slice(owner.length + 1));
  }
  return [...owned].map(([name, own]) => new Folder(repository, name, own));
}
