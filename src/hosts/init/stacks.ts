import type { Repository } from "../../repo/git/repository.ts";
import { findPackages } from "../../toolchains/folder.ts";
import { isInDependencyFolder } from "../../toolchains/known.ts";
import { LANGUAGES } from "../../toolchains/list.ts";
import type { Stack } from "../../toolchains/stack.ts";

const SAMPLE = /(?:^|\/)(?:examples?|samples?|(?:__)?fixtures?(?:__)?|testdata)\//;

/** How to install and test each package of each language. */
export async function findStacks(repository: Repository): Promise<Stack[]> {
  const listed = await repository.git.records(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  const files = listed.filter((file) => !SAMPLE.test(file) && !isInDependencyFolder(file) && !file.endsWith("/"));
  const stacks: Stack[] = [];
  for (const language of LANGUAGES) {
    stacks.push(...((await language.findStacks?.(findPackages(repository, files, language.packageFiles))) ?? []));
  }
  return stacks;
}
