import { groupBy, unique } from "../../base/collections.ts";
import { listInstallHooks } from "../package-scripts.ts";
import type { Folder, Stack } from "../stack.ts";
import { findManager, hookCommand, type Manager, scriptCommand } from "./managers.ts";
import { isMember, type Package, readPackage } from "./package.ts";
import { findScriptSuites, guessSuites } from "./suites.ts";

const TYPE_CHECK_NAME = /^(?:type[-:]?check|tsc|(?:check|test|lint)[-:]types?)$/i;

/** A workspace is installed once, at its root. Any other package is a workspace of one. */
export async function findNodeStacks(folders: readonly Folder[]): Promise<Stack[]> {
  const packages = folders.map(readPackage);
  const workspaces = groupBy(packages, (each) => packages.find((root) => isMember(each, root)) ?? each);
  const stacks: Stack[] = [];
  for (const [root, all] of workspaces) {
    const members = all.filter((each) => each !== root);
    const manager = findManager(root);
    const tested = findTested(root, members, manager);
    const isProject = root.folder.name === "." && root.folder.exists("package.json");
    if (tested.length === 0 && !isProject) continue;
    const build = planBuild(root, members, tested, manager);
    stacks.push(
      ...(await planInstall(root, members, manager)),
      { ...build, typeCheck: findTypeCheck(root, manager) },
      ...tested,
    );
  }
  return stacks;
}

function findTested(root: Package, members: readonly Package[], manager: Manager): Stack[] {
  const findSuites = (each: Package, mayGuess: boolean): NonNullable<Stack["suites"]> => {
    const suites = findScriptSuites(each, manager);
    return suites.length === 0 && mayGuess ? guessSuites(each, manager) : suites;
  };
  const rootStartsRunner = findScriptSuites(root, manager).length > 0;
  const withTests = members.filter(hasTests);
  const stacks = withTests
    .map((member) => {
      // A member often uses a runner that only the root installs. Under nx it has no script, but a configuration.
      const inherited = root.dependencies.filter((name) => member.scripts.test || isConfiguredIn(member, name));
      const dependencies = [...member.dependencies, ...inherited];
      return { folder: member.folder.name, suites: findSuites({ ...member, dependencies }, !rootStartsRunner) };
    })
    .filter(({ suites }) => suites.length > 0);

  // The root's command would only repeat the members' suites, unless some tests belong to none of them.
  const isCovered = stacks.length > 0 && stacks.length === withTests.length && !hasTests(root);
  const mayGuess = stacks.length === 0 && (root.folder.name === "." || hasTests(root) || withTests.length > 0);
  const suites = isCovered ? [] : findSuites(root, mayGuess);
  return suites.length > 0 ? [{ folder: root.folder.name, suites }, ...stacks] : stacks;
}

/** Whether a package has a file such as `jest.config.ts` for `jest`, or `playwright.config.ts` for `@playwright/test`. */
function isConfiguredIn({ folder }: Package, dependency: string): boolean {
  return folder.files.some((file) => file.startsWith(`${dependency.replace(/^@|\/.*/g, "")}.config.`));
}

function findTypeCheck({ scripts }: Package, manager: Manager): string | undefined {
  const name = Object.keys(scripts).find(
    (each) => TYPE_CHECK_NAME.test(each) && !/\s(?:--watch|-w)\b/.test(scripts[each] ?? ""),
  );
  return name && scriptCommand(manager, name);
}

function hasTests({ folder }: Package): boolean {
  return folder.tests.length > 0 || folder.files.some((file) => file.endsWith(".feature"));
}

async function planInstall(root: Package, members: readonly Package[], manager: Manager): Promise<Stack[]> {
  const { folder, dependencies } = root;
  const stack: Stack = { folder: folder.name, manager: folder.exists("package.json") ? manager.name : undefined };
  const isInstalled = folder.exists("node_modules");
  if (dependencies.length === 0 && members.length === 0 && !isInstalled) return [stack];
  // Git lists a link as a file. It would be part of every snapshot, and an install would write through it.
  if (folder.files.includes("node_modules")) {
    const needs = ["Add node_modules to .gitignore, then set checkout.setup or checkout.copy in verdict.yaml."];
    return [{ ...stack, needs }];
  }
  if (isInstalled && !(await folder.isIgnored("node_modules"))) {
    return [
      { ...stack, setup: manager.install, needs: ["Add node_modules to .gitignore, or it is verified as source."] },
    ];
  }
  if (manager.isLocked || !isInstalled) return [{ ...stack, setup: manager.install }];
  const installed = [root, ...members].filter((each) => each.folder.exists("node_modules"));
  return [stack, ...installed.map((each) => ({ folder: each.folder.name, copy: "node_modules" }))];
}

function planBuild(root: Package, members: readonly Package[], tested: readonly Stack[], manager: Manager): Stack {
  const folder = root.folder.name;
  const hooks = repeatInstallHooks(root, members, manager);
  if (hooks || !root.scripts.build) return { folder, build: hooks };
  const built = members.filter(({ isBuilt }) => isBuilt).map(({ name }) => name);
  const importsBuildOutput = members
    .filter((member) => tested.some((stack) => stack.folder === member.folder.name))
    .some(({ dependencies }) => dependencies.some((name) => built.includes(name)));
  const command = scriptCommand(manager, "build");
  return importsBuildOutput ? { folder, build: command } : { folder, possibleBuild: command };
}

/** The project's own scripts that an install runs, so that an edit needs them alone. */
function repeatInstallHooks(root: Package, members: readonly Package[], manager: Manager): string | undefined {
  const listHooks = ({ scripts }: Package): string[] => listInstallHooks(scripts).map(({ name }) => name);
  const inMembers = unique(members.flatMap(listHooks)).map((hook) => manager.runInMembers?.(hook));
  if (inMembers.includes(undefined)) return undefined;
  return [...inMembers, ...listHooks(root).map((hook) => hookCommand(manager, hook))].join(" && ") || undefined;
}
