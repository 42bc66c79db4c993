import type { Repository } from "../../repo/git/repository.ts";
import { type Folder, findPackages } from "./folder.ts";
import { findNodeStacks } from "./node/stacks.ts";
import { findPythonStacks } from "./python.ts";
import type { Stack } from "./stack.ts";

const LANGUAGES = [
  { manifests: ["package.json"], find: findNodeStacks },
  { manifests: ["pyproject.toml", "pytest.ini", "setup.py", "requirements.txt"], find: findPythonStacks },
  { manifests: ["go.mod"], find: findGoStacks },
  { manifests: ["Cargo.toml"], find: findCargoStacks },
];
const NOT_THE_PROJECT = /(?:^|\/)(?:node_modules|vendor|examples?|samples?|(?:__)?fixtures?(?:__)?|testdata|\.?venv)\//;
const RUST_TEST = /#\[[\w:]*test\b/;

/** How to install and test each package of each language. */
export async function findStacks(repository: Repository): Promise<Stack[]> {
  const listed = await repository.git.records(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  const files = listed.filter((file) => !NOT_THE_PROJECT.test(file) && !file.endsWith("/"));
  const stacks: Stack[] = [];
  for (const { manifests, find } of LANGUAGES) stacks.push(...(await find(findPackages(repository, files, manifests))));
  return stacks;
}

/** `./...` stops at the next go.mod, with a go.work or without, so each module is a suite. */
function findGoStacks(folders: readonly Folder[]): Stack[] {
  const modules = folders.filter((folder) => folder.exists("go.mod"));
  const tested = preferTested(modules, (folder) => folder.listTests("go").length > 0);
  return tested.map(({ name }) => ({ folder: name, manager: "go", suites: [{ runner: "go", run: "go test ./..." }] }));
}

/** In a package's folder, `cargo test` tests that package alone. */
function findCargoStacks(folders: readonly Folder[]): Stack[] {
  const crates = folders.filter((folder) => /^\s*\[package\]/m.test(folder.read("Cargo.toml")));
  const hasTests = (folder: Folder): boolean =>
    folder.listTests("rust").some((file) => RUST_TEST.test(folder.read(file)));
  return preferTested(crates, hasTests).map(({ name }) => ({
    folder: name,
    manager: "cargo",
    suites: [{ runner: "cargo", run: "cargo test" }],
  }));
}

/** The packages that have tests. A project's only package counts even before its first test. */
function preferTested(packages: readonly Folder[], hasTests: (folder: Folder) => boolean): Folder[] {
  return packages.filter((folder) => (packages.length === 1 && folder.name === ".") || hasTests(folder));
}
