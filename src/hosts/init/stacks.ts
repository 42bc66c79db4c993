import fs from "node:fs";
import path from "node:path";
import { unique } from "../../base/collections.ts";
import { readText } from "../../base/files.ts";
import type { Repository } from "../../repo/git/repository.ts";
import { isInDependencyFolder } from "../../toolchains/known.ts";
import { LANGUAGES } from "../../toolchains/list.ts";
import { isTestPath, toolchainOf } from "../../toolchains/source/paths.ts";
import type { Folder, Stack } from "../../toolchains/stack.ts";
import type { LanguageToolchain } from "../../toolchains/toolchain.ts";

const SAMPLE = /(?:^|\/)(?:examples?|samples?|(?:__)?fixtures?(?:__)?|testdata)\//;
/** Manifests below these are templates or test data. */
const NOT_A_PACKAGE = /(?:^|\/)(?:tests?|__tests__|templates?|template-[^/]*|playgrounds?|third[_-]party)\//;

/** How to install and test each package of each language. */
export async function findStacks(repository: Repository): Promise<Stack[]> {
  const listed = await repository.git.records(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  const files = listed.filter((file) => !SAMPLE.test(file) && !isInDependencyFolder(file) && !file.endsWith("/"));
  const stacks: Stack[] = [];
  for (const language of LANGUAGES) {
    stacks.push(...((await language.findStacks?.(findPackages(repository, files, language))) ?? []));
  }
  return stacks;
}

/** The root, then each folder that holds a package of this language, parents first. */
function findPackages({ root, git }: Repository, files: readonly string[], language: LanguageToolchain): Folder[] {
  const found = files.filter(
    (file) => language.packageFiles.includes(path.basename(file)) && !NOT_A_PACKAGE.test(file),
  );
  const names = unique([".", ...found.map((file) => path.dirname(file)).sort()]);
  const owned = new Map(names.map((name): [string, string[]] => [name, []]));
  for (const file of files) {
    let owner = path.dirname(file);
    while (!owned.has(owner)) owner = path.dirname(owner);
    owned.get(owner)?.push(owner === "." ? file : file.slice(owner.length + 1));
  }
  return [...owned].map(([name, own]) => ({
    name,
    path: path.join(root, name),
    files: own,
    tests: own.filter((file) => toolchainOf(file) === language && isTestPath(file)),
    exists: (file) => fs.existsSync(path.join(root, name, file)),
    read: (file) => readText(root, path.join(name, file)) ?? "",
    isIgnored: (file) => git.isIgnored(path.join(name, file)),
    contains: (other) => name === "." || `${other.name}/`.startsWith(`${name}/`),
  }));
}
