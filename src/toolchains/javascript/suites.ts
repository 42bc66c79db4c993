import { shellQuote } from "../../base/text.ts";
import { detectRunners } from "../detect.ts";
import { RUNNER_NAMES, RUNNERS } from "../list.ts";
import { isPlaceholder } from "../package-scripts.ts";
import type { Stack } from "../stack.ts";
import { type Manager, scriptCommand } from "./managers.ts";
import type { Package } from "./package.ts";

type Suites = NonNullable<Stack["suites"]>;

const SCRIPT_RUNNERS = RUNNER_NAMES.filter((name) => RUNNERS[name].language.name === "script");
const TEST_SCRIPT =
  /(?:^|[:_-])(?:tests?|unit|e2e|integration|bdd|cucumber|features|spec|vitest|jest|mocha)(?:$|[:_-])/;
/** These wait for a person, or write snapshots in place of comparing them. */
const NOT_A_CHECK = /\s(?:--(?:watch(?:All)?|ui|debug|inspect-brk|update[\w-]*)|-u)(?:\s|$)|vitest (?:watch|dev|bench)/;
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
  const hasScript = test.trim() !== "" && !isPlaceholder(test) && !NOT_A_CHECK.test(test);
  const own = hasScript ? scriptCommand(manager, "test") : undefined;
  // One suite reports one runner, so a script that starts several is not split: it counts by its exit code.
  if (own && detectRunners(own, scripts).length > 1) return [{ run: own }];

  for (const runner of SCRIPT_RUNNERS) {
    const { origin, command } = RUNNERS[runner];
    if ("package" in origin && dependencies.includes(origin.package)) {
      return [{ runner, run: own ?? `${manager.exec} ${command}` }];
    }
  }
  const tests = folder.tests.slice(0, MOST_FILES_READ);
  const isImported = (module: string): boolean =>
    tests.some((file) => folder.read(file).replaceAll("'", '"').includes(`"${module}"`));
  for (const runner of SCRIPT_RUNNERS) {
    const { origin, command } = RUNNERS[runner];
    if ("module" in origin && isImported(origin.module)) return [{ runner, run: own ?? command }];
  }
  return own && tests.length > 0 ? [{ run: own }] : [];
}
