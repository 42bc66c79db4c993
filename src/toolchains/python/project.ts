import path from "node:path";
import { parse } from "smol-toml";
import { isRecord, stringsIn } from "../../base/collections.ts";
import { attempt } from "../../base/errors.ts";
import type { Folder } from "../stack.ts";

/** What a package's pyproject.toml and requirements files declare. */
export interface PythonProject {
  /** The names of the packages that it needs on every platform. */
  dependencies: string[];
  /** Whether pyproject.toml describes a package that pip can install. */
  isPackage: boolean;
  requirementFiles: string[];
  /** The optional extra and the dependency group that bring pytest, if any does. */
  extra?: string;
  group?: string;
}

export function readPythonProject(folder: Folder): PythonProject {
  // The installer says best what is wrong with a broken file.
  const manifest = attempt(() => parse(folder.read("pyproject.toml")));
  const at = (...keys: string[]): unknown => keys.reduce((table, key) => Object(table)[key], manifest as unknown);
  const findPytest = (...tables: unknown[]): string | undefined =>
    tables
      .flatMap((table) => (isRecord(table) ? Object.entries(table) : []))
      .find(([, list]) => JSON.stringify(list).includes('"pytest'))?.[0];
  const requirementFiles = folder.files.filter((file) =>
    /^((dev|test)[-_])?requirements([-_/](dev|tests?))?\.txt$/.test(file),
  );
  const lines = requirementFiles.flatMap((file) => folder.read(file).split("\n"));
  const requirements = [...stringsIn(at("project", "dependencies")), ...lines].filter((each) => !/;|:\/\//.test(each));
  return {
    dependencies: requirements.flatMap((each) => /^\s*(\w[\w.-]*)/.exec(each)?.[1] ?? []),
    isPackage: at("project") !== undefined,
    requirementFiles,
    extra: findPytest(at("project", "optional-dependencies"), at("tool", "poetry", "extras")),
    group: findPytest(at("dependency-groups"), at("tool", "poetry", "group")),
  };
}

/** Whether the tests import something from `src/` by a name that only an install, or `PYTHONPATH`, gives it. */
export function importsFromSrc(folder: Folder): boolean {
  const modules = folder.files.filter((file) => file.startsWith("src/") && file.endsWith(".py"));
  const names = new Set(modules.map((file) => path.basename(file.split("/")[1] ?? "", ".py")));
  const imports = (file: string): boolean =>
    [...folder.read(file).matchAll(/^\s*(?:from|import) (\w+)/gm)].some(([, name = ""]) => names.has(name));
  return names.size > 0 && folder.tests.some(imports);
}
