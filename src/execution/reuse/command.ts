import path from "node:path";
import { unique } from "../../base/collections.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { detectRunners } from "../../toolchains/detect.ts";
import { followScripts, type Scripts, splitWords } from "../../toolchains/package-scripts.ts";
import { TASK_FILES } from "../../toolchains/task-files.ts";

const SEVERAL_CALLS = /[;|\n`]|\$\(|&(?![\d>])/;
const SHELL_VARIABLE = /\$\{?([A-Za-z_]\w*)/g;
/** The ways in which a shell or make hands what it has read to the programs that it starts. */
const PASSES_DATA = [
  /[`<]|\$\((?!pwd\)|dirname )|\$\{shell|\bxargs\b/,
  /(^|[;&|({]|\b(then|do))[ \t]*[@-]?(source|\.|eval|read|include|dotenv:|set dotenv-load)\s/m,
];

/** A suite's command, and the package scripts that it leads to. */
export function listCommands(command: string, scripts: Scripts): string[] {
  return unique([command, ...followScripts(command, scripts).values()]);
}

/** Whether a command does nothing but start its runner. No trace shows what a linter or a compiler beside it reads. */
export function startsOnlyRunner(command: string, scripts: Scripts): boolean {
  const commands = listCommands(command, scripts);
  const startsRunner = (each: string): boolean => !SEVERAL_CALLS.test(each) && detectRunners(each, scripts).length > 0;
  // The names stay, or `npm run mocha` would be taken to start mocha itself.
  const emptied = Object.fromEntries(Object.keys(scripts).map((name) => [name, ""]));
  const startsItself = (each: string): boolean => detectRunners(each, emptied).length > 0;
  return commands.every(startsRunner) && commands.filter(startsItself).length === 1;
}

/** The text of the shell scripts and Makefiles that these commands lead to. No tracer runs inside a shell. */
export async function readShellScripts(
  snapshot: Snapshot,
  cwd: string,
  commands: readonly string[],
): Promise<string[]> {
  const files = await snapshot.projectFiles();
  const texts = new Map<string, string>();
  const pending = [...commands];
  for (const command of pending) {
    const names = command.split(/\s+/).flatMap((word) => TASK_FILES.get(word) ?? []);
    for (const word of [...names, ...splitWords(command)]) {
      const file = path.join(cwd, word);
      const mayBeScript = names.includes(word) || /^(\.(ba|z)?sh)?$/.test(path.extname(file));
      if (!mayBeScript || !files.has(file) || texts.has(file)) continue;
      const text = (await snapshot.read(file).catch(() => undefined)) ?? "";
      if (/^#!.*\b(node|python)/.test(text)) continue;
      const code = text.replace(/^\s*#.*/gm, "");
      texts.set(file, code);
      pending.push(code);
    }
  }
  return [...texts.values()];
}

/** Whether a shell reads something for the runner, as in `export $(cat .env) && node --test`. */
export function passesDataToRunner(command: string): boolean {
  return PASSES_DATA.some((pattern) => pattern.test(command));
}

export function listShellVariables(command: string): string[] {
  return Array.from(command.matchAll(SHELL_VARIABLE), ([, name = ""]) => name);
}
