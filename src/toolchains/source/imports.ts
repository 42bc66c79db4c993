import path from "node:path";
import { remember, unique } from "../../base/collections.ts";
import { languageOf } from "./paths.ts";

// A helper can declare tests, and a Python class can inherit them. Such a test runs under the file that imports it.

const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'](\.\.?\/[^"'\n]*)["']/g;
const PYTHON_IMPORT = /^[ \t]*(?:from|import) .*/gm;

/** Which test files import which, as far as their text shows. */
export class ImportGraph {
  /** By module name: the files that import it. */
  readonly #importers = new Map<string, string[]>();

  constructor(texts: Iterable<readonly [file: string, text: string]>) {
    for (const [file, text] of texts) {
      for (const name of listImports(file, text)) remember(this.#importers, name, () => []).push(file);
    }
  }

  /** The other files that import this one, directly or not. */
  importers(file: string): string[] {
    const found = new Set([file]);
    for (const each of found) for (const importer of this.#importers.get(moduleName(each)) ?? []) found.add(importer);
    return [...found].slice(1);
  }
}

function listImports(file: string, text: string): string[] {
  if (languageOf(file) === "python") {
    const words = (text.match(PYTHON_IMPORT) ?? []).flatMap((line) => line.match(/\w+/g) ?? []);
    return unique(words).map((word) => `${word}.py`);
  }
  if (languageOf(file) !== "script") return [];
  const folder = path.posix.dirname(file);
  const paths = [...text.matchAll(RELATIVE_IMPORT)].map(([, written = ""]) => path.posix.join(folder, written));
  return unique(paths.map(withoutEnding));
}

/** Python's search path is not known, so its modules go by their file's name alone. */
function moduleName(file: string): string {
  return languageOf(file) === "python" ? path.posix.basename(file) : withoutEnding(file);
}

function withoutEnding(file: string): string {
  return file.replace(/\.[cm]?[jt]sx?$/, "").replace(/\/(?:index)?$/, "");
}
