import path from "node:path";
import { splitWords } from "./package-scripts.ts";
import type { SuiteCheckout } from "./runner.ts";
import { hasTestName } from "./source/paths.ts";
import { TASK_FILES } from "./task-files.ts";

/**
 * What decides how a suite's runner starts, before any probe is loaded: the scripts that its command names, its
 * Makefile, and the files called `names` in its folder or above it. They may be absent.
 */
export async function commandInputs(checkout: SuiteCheckout, names: readonly string[]): Promise<string[]> {
  const { suite, cwd, workspace } = checkout;
  const files = await workspace.snapshot.projectFiles();
  const words = splitWords(suite.run);
  // The test files that it names have footprints of their own.
  const isScript = (file: string): boolean => files.has(file) && (file.endsWith(".sh") || !hasTestName(file));
  const scripts = words.map((word) => path.join(cwd, word)).filter(isScript);
  const configuration = [...names, ...words.flatMap((word) => TASK_FILES.get(word) ?? [])];
  return [...scripts, ...foldersUp(cwd).flatMap((folder) => configuration.map((name) => path.join(folder, name)))];
}

/** A folder of the repository and those above it, up to ".". */
export function foldersUp(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUp(parent)];
}
