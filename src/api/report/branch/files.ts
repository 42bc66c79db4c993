import { unique } from "../../../base/collections.ts";
import type { Comparison } from "../../../repo/comparison.ts";
import type { ChangedFile } from "../../../repo/git/snapshot.ts";
import { isTestOnly } from "../../../toolchains/source/paths.ts";

const SCRIPT_OR_HOOK = /(?:^|\/)(?:scripts?|hooks|\.husky|\.githooks|\.github|\.ci)\/|(?:^|\/)Makefile$|\.(?:ba)?sh$/;

/**
 * Changed tests, fixtures, scripts and hooks, and any file that a check names. Most such changes move no goal, but
 * only a reader can tell, so a summary lists them all.
 */
export function changedSupportFiles({ project, files: changes }: Comparison): ChangedFile[] {
  const commands = Object.values(project.settings.checks ?? {});
  const named = unique(commands.flatMap((command) => command.split(/[\s=;&|'"()]+(?:\.\/)?|^\.\//)));
  const files = changes.filter(({ path }) => isTestOnly(path) || SCRIPT_OR_HOOK.test(path) || named.includes(path));
  return files.sort((a, b) => Number(a.change === "added") - Number(b.change === "added"));
}
