import path from "node:path";
import { groupBy } from "../../base/collections.ts";
import { orRefusal } from "../../base/errors.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";

/** Finds a package's test files from its import path, which is all that Go reports. */
export class GoPackages {
  readonly #modules: { name: string; folder: string }[];
  readonly #testFiles: Map<string, string[]>;
  readonly #cwd: string;

  private constructor(modules: { name: string; folder: string }[], files: readonly string[], cwd: string) {
    // Examples and copies can share a module's name. The one that holds the suite's folder is meant.
    const isOutside = (folder: string): number => Number(path.relative(folder, cwd).startsWith(".."));
    this.#modules = modules.sort(
      (a, b) =>
        b.name.length - a.name.length || isOutside(a.folder) - isOutside(b.folder) || b.folder.length - a.folder.length,
    );
    this.#testFiles = groupBy(files.filter(isGoTestFile), (file) => path.dirname(file));
    this.#cwd = cwd;
  }

  static async open(snapshot: Snapshot, cwd: string): Promise<GoPackages> {
    const files = [...(await snapshot.projectFiles()).keys()];
    const manifests = files.filter((file) => path.basename(file) === "go.mod");
    await snapshot.preload(manifests);
    const modules = [];
    for (const file of manifests) {
      const text = await orRefusal(() => snapshot.read(file));
      const name = typeof text === "string" ? /^\s*module[\s(]+"?([^\s"]+)/m.exec(text)?.[1] : undefined;
      if (name) modules.push({ name, folder: path.dirname(file) });
    }
    return new GoPackages(modules, files, cwd);
  }

  testFiles(importPath: string): string[] {
    // Go gives this name to files that the command lists one by one.
    if (importPath === "command-line-arguments") {
      return [...this.#testFiles.values()].flat().filter((file) => !path.relative(this.#cwd, file).startsWith(".."));
    }
    for (const { name, folder } of this.#modules) {
      if (importPath !== name && !importPath.startsWith(`${name}/`)) continue;
      const files = this.#testFiles.get(path.join(folder, importPath.slice(name.length)));
      if (files) return files;
    }
    return [];
  }
}

export function isGoTestFile(file: string): boolean {
  return file.endsWith("_test.go");
}
