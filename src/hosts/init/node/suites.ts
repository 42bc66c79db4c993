import { shellQuote } from "../../../base/text.ts";
import { detectRunners } from "../../../toolchains/detect.ts";
import type { RunnerName } from "../../../toolchains/runners.ts";
import type { Stack } from "../stack.ts";
import { type Manager, scriptCommand } from "./managers.ts";
import type { Package } from "./package.ts";

type Suites = NonNullable<Stack["suites"]>;

const INSTALLED: readonly { runner: RunnerName; dependency: string; command: string }[] = [
  { runner: "vitest", dependency: "vitest", command: "vitest run" },
  { runner: "jest", dependency: "jest", command: "jest" },
  { runner: "mocha", dependency: "mocha", command: "mocha" },
  { runner: "playwright", dependency: "@playwright/test", command: "playwright test" },
  { runner: "cucumber", dependency: "@cucumber/cucumber", command: "cucumber-js" },
];
const BUILT_IN = [
  { runner: "node", module: /["']node:test["']/, run: "node --test" },
  { runner: "bun", module: /["']bun:test["']/, run: "bun test" },
] as const;
const TEST_SCRIPT =
  /(?:^|[:_-])(?:tests?|unit|e2e|integration|bdd|cucumber|features|spec|vitest|jest|mocha)(?:$|[:_-])/;
/** These wait for a person, or write snapshots in place of comparing them. */
const NOT_A_CHECK = /\s(?:--(?:watch(?:All)?|ui|debug|inspect-brk|update[\w-]*)|-u)(?:\s|$)|vitest (?:watch|dev|bench)/;
const NPM_PLACEHOLDER = /no test specified/;
const MOST_FILES_READ = 20;

/** One suite for each runner that the package's scripts start. `test` comes first, then the shortest name. */
export function findScriptSuites({ scripts }: Package, manager: Manager): Suites {
  const names = Object.keys(scripts).filter((name) => TEST_SCRIPT.test(name) && !NOT_A_CHECK.test(scripts[name] ?? ""));
  names.sort((a, b) => Number(b === "test") - Number(a === "test") || a.length - b.length);
  const suites: Suites = [];
  for (const name of names) {
    const run = scriptCommand(manager, shellQuote(name));
    const [runner, ...others] = detectRunners(run, scripts);
    if (runner && others.length === 0 && !suites.some((suite) => suite.runner === runner)) suites.push({ runner, run });
  }
  return suites;
}

/** For a package whose scripts do not plainly start a runner: what it installs, else what its tests import. */
export function guessSuites({ folder, scripts, dependencies }: Package, manager: Manager): Suites {
  const { test = "" } = scripts;
  const hasScript = test.trim() !== "" && !NPM_PLACEHOLDER.test(test) && !NOT_A_CHECK.test(test);
  const own = hasScript ? scriptCommand(manager, "test") : undefined;
  // One suite reports one runner, so a script that starts several is not split: it counts by its exit code.
  if (own && detectRunners(own, scripts).length > 1) return [{ run: own }];

  const installed = INSTALLED.find(({ dependency }) => dependencies.includes(dependency));
  if (installed) return [{ runner: installed.runner, run: own ?? `${manager.exec} ${installed.command}` }];
  const tests = folder.listTests("script").slice(0, MOST_FILES_READ);
  const builtIn = BUILT_IN.find(({ module }) => tests.some((file) => module.test(folder.read(file))));
  if (builtIn) return [{ runner: builtIn.runner, run: own ?? builtIn.run }];
  return own && tests.length > 0 ? [{ run: own }] : [];
}
