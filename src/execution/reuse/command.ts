import { unique } from "../../base/collections.ts";
import { detectRunners } from "../../toolchains/detect.ts";
import { followScripts, type Scripts } from "../../toolchains/package-scripts.ts";

const SEVERAL_CALLS = /[;|\n`]|\$\(|&(?![\d>])/;

/** A suite's command, and the package scripts that it leads to. */
export function listCommands(command: string, scripts: Scripts): string[] {
  return unique([command, ...followScripts(command, scripts).values()]);
}

/** Whether a command does nothing but start its runner. No trace shows what a linter or a compiler beside it reads. */
export function startsOnlyRunner(command: string, scripts: Scripts): boolean {
  const commands = listCommands(command, scripts);
  const startsRunner = (each: string): boolean => !SEVERAL_CALLS.test(each) && detectRunners(each, scripts).length > 0;
  const startsItself = (each: string): boolean => detectRunners(each, {}).length > 0;
  return commands.every(startsRunner) && commands.filter(startsItself).length === 1;
}
