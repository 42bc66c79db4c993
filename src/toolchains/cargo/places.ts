import path from "node:path";
import { NESTING, type TestResult } from "../result.ts";
import type { Declaration, TestFile } from "../source/test-file.ts";

export type Place = Pick<TestResult, "file" | "line" | "title">;

/** Finds the file that declares a test, from its path in the crate. `files` starts with the crate's root. */
export function placeFinder(files: readonly TestFile[]): (name: string) => Place {
  const folder = path.dirname(files[0]?.path ?? "");
  const modules = new Map<string, TestFile>();
  for (const [index, file] of files.entries()) {
    const module = path.relative(folder, file.path).replace(/(\/mod)?\.rs$/, "");
    modules.set(index === 0 ? "" : module.replaceAll("/", NESTING), file);
  }

  return (name) => {
    const parts = name.split("::").map((part) => part.replace(/^r#/, ""));
    const title = parts.join(NESTING);
    const prefixes = parts.map((_, length) => parts.slice(0, length).join(NESTING));
    const file = modules.get(prefixes.findLast((prefix) => modules.has(prefix)) ?? "");
    if (!file) return { file: "", title };
    const declared = findDeclared(file, title) ?? findIncluded(file, files, parts.at(-1));
    return declared ? { file: declared.path, title: declared.title, line: declared.line } : { file: file.path, title };
  };
}

/** A module that several test binaries share, such as tests/common/mod.rs, is declared without its own name. */
function findDeclared(file: TestFile, title: string): Declaration | undefined {
  const tests = file.declarations.filter(({ isGroup }) => !isGroup);
  const inner = file.path.endsWith("/mod.rs") ? title.slice(title.indexOf(NESTING) + NESTING.length) : title;
  const found = tests.filter((test) => test.title === title || test.title === inner);
  return found.find((test) => test.title === title) ?? found[0];
}

/** A test in a file that `#[path = "…"]` or `include!` brings in. */
function findIncluded(parent: TestFile, files: readonly TestFile[], name: string | undefined): Declaration | undefined {
  const included = files.filter((file) => file !== parent && parent.text.includes(`${path.basename(file.path)}"`));
  const found = included.flatMap((file) => file.declarations).filter((test) => !test.isGroup && test.name === name);
  return found.length === 1 ? found[0] : undefined;
}
