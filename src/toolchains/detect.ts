import path from "node:path";
import { parse } from "shell-quote";
import { unique } from "../base/collections.ts";
import { attempt } from "../base/errors.ts";
import { RUNNER_NAMES, RUNNERS } from "./list.ts";
import { listRunScripts, type Scripts, scriptName } from "./package-scripts.ts";
import type { RunnerName } from "./toolchain.ts";

const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
/** Programs that start a later word of their command line, on this machine and with our environment. */
const LAUNCHER =
  /^(npx|pnpx|bunx|env|cross-env|dotenvx?|time|timeout|nice|exec|xvfb-run|c8|nyc|node|tsx|python[\d.]*|coverage|uv|poetry|pdm|pipenv)$/;
/** These make a package manager run the scripts of other packages. */
const OTHER_PACKAGE = /^(-r|-w|-ws|-F|-C|--(recursive|workspaces?|filter|prefix|dir|cwd)(=.*)?|workspaces?)$/;

/** The runner that a command plainly starts, following package.json's scripts. Undefined for none, or several. */
export function detectRunner(command: string, scripts: Scripts): RunnerName | undefined {
  const [runner, ...others] = detectRunners(command, scripts);
  return others.length === 0 ? runner : undefined;
}

/** Every runner that a command starts in its own folder. */
export function detectRunners(command: string, scripts: Scripts): RunnerName[] {
  const calls = splitCalls(command);
  if (calls.some(([program]) => program === "cd" || program === "pushd")) return [];
  return unique(calls.flatMap((words) => detectInCall(words, scripts)));
}

function detectInCall([first = "", ...args]: readonly string[], scripts: Scripts): RunnerName[] {
  const program = programName(first);
  const runner = RUNNER_NAMES.find((name) => RUNNERS[name].isStartedBy(program, args));
  if (runner) return [runner];
  if (program === "node" && args[0] === "--run") return detectInScript(args[1] ?? "", scripts);
  if (PACKAGE_MANAGER.test(program)) return detectInManagerCall(args, scripts);
  if (!LAUNCHER.test(program)) return [];
  for (const start of args.keys()) {
    // In `uv run --with pytest tox`, pytest is a package to install.
    if (/^--(with|extra|group|package)$/.test(args[start - 1] ?? "")) continue;
    const found = detectInCall(args.slice(start), scripts);
    if (found.length > 0) return found;
  }
  return [];
}

function detectInManagerCall(args: readonly string[], scripts: Scripts): RunnerName[] {
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  if (own.some((word) => OTHER_PACKAGE.test(word))) return [];
  const words = args.filter((word) => !word.startsWith("-"));
  const [verb = "", next = ""] = words;
  const startsProgram = /^(exec|x|dlx)$/.test(verb);
  const name = startsProgram || /^run(-script)?$/.test(verb) ? next : scriptName(verb);
  if (!startsProgram && Object.hasOwn(scripts, name)) return detectInScript(name, scripts);
  return detectInCall(args.slice(args.indexOf(name)), scripts);
}

function detectInScript(name: string, scripts: Scripts): RunnerName[] {
  // A script that calls itself would never end.
  const { [name]: _, ...others } = scripts;
  return listRunScripts(name, scripts).flatMap(([, command]) => detectRunners(command, others));
}

/** `jest` for `./node_modules/jest/bin/jest.js`, and `vitest` for `vitest@4`. */
function programName(word: string): string {
  const name = path.posix.basename(word);
  const isInstalled = word.includes("node_modules/");
  return isInstalled ? name.replace(/\.[cm]?js$/, "") : name.replace(/@.*/, "");
}

/** The words of each program that a command line starts, without the variables that are set before it. */
function splitCalls(command: string): string[][] {
  const calls: string[][] = [];
  for (const line of command.replaceAll("\\\n", " ").split("\n")) {
    let words: string[] = [];
    calls.push(words);
    for (const token of parseLine(line)) {
      if (typeof token === "string") {
        if (words.length > 0 || !/^\w+=/.test(token)) words.push(token);
      } else if ("op" in token && /^[&|;()]/.test(token.op)) {
        words = [];
        calls.push(words);
      }
    }
  }
  return calls;
}

function parseLine(line: string): ReturnType<typeof parse> {
  return attempt(() => parse(line, (name) => `$${name}`)) ?? [];
}
