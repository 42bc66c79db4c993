import fs from "node:fs";
import path from "node:path";
import { parse } from "shell-quote";
import { findProgram } from "../../base/programs.ts";
import type { Launch } from "../injection/spawn.ts";
import { resolveLinks } from "./recorder.ts";

/** What starting a program means for a trace. */
export interface Assessment {
  /** How many Node programs it starts, which trace themselves. */
  nodePrograms: number;
  /** Files and folders that it may read. */
  paths: string[];
  /** The first program whose reads cannot be known. */
  untraced?: string;
}

const SHELLS = /^(sh|bash|dash|zsh)$/;
const SEPARATORS = /^(&&|\|\||[;|])$/;
const READS_NO_FILES =
  /^(echo|exit|false|getconf|hostname|id|kill|nproc|printf|ps|pwd|sleep|sysctl|true|uname|which|whoami)$/;
const READS_ITS_ARGUMENTS = /^(cat|chmod|cmp|cp|diff|e?grep|head|mkdir|mkfifo|mv|rm|sort|tail|touch|uniq|wc)$/;
const READS_ITS_FOLDER = /^(chmod|cp|diff|e?grep|git|ln|ls|rm|sort|tar)$/;

export function assessLaunch(launch: Launch, root: string): Assessment {
  const assessment: Assessment = { nodePrograms: 0, paths: [] };
  const cwd = resolveLinks(path.resolve(launch.cwd ?? ""));
  const locate = (name: string): string | undefined => findProgram(name, launch.env.PATH ?? "/usr/bin:/bin", cwd);
  const assess = ([command = "", ...args]: readonly string[]): void => {
    // Vite asks this under Plug'n'Play. The answer comes from .yarnrc.yml, and every manifest counts anyway.
    if (command === "yarn" && args[0] === "config" && args[1] === "get") return;
    const program = locate(command);
    const name = path.basename(command);
    if (command.includes("/") || program) assessment.paths.push(program ?? path.resolve(cwd, command));
    const isSystem = !program || !overlaps(program, root);
    const stages = isSystem && SHELLS.test(name) && args[0] === "-c" && splitCommand(args[1] ?? "", launch.env);
    if (stages) {
      for (const stage of stages) assess(stage);
    } else if (program && startsNode(program)) {
      assessment.nodePrograms++;
    } else if (isSystem && READS_ITS_ARGUMENTS.test(name) && !args.some(hidesFiles)) {
      for (const word of args) assessment.paths.push(path.resolve(cwd, word.replace(/^-[^/]*=/, "")));
    } else if (!isSystem || !staysOutside(name, args, { ...launch, cwd }, root)) {
      assessment.untraced ??= name;
    }
  };
  // A program that is not there reads nothing. In a shell, such a word may be a built-in.
  if (locate(launch.file)) assess([launch.file, ...launch.args.slice(1)]);
  else if (launch.file.includes("/")) assessment.paths.push(path.resolve(cwd, launch.file));
  return assessment;
}

/** A recursive search needs no argument to read its folder. */
function hidesFiles(word: string): boolean {
  return /^(-[A-Za-z]*[rR][A-Za-z]*|--(dereference-)?recursive)$/.test(word);
}

/** Whether a well-known program is aimed away from the project, as git is in a temporary folder. */
function staysOutside(name: string, args: readonly string[], launch: Required<Launch>, root: string): boolean {
  if (READS_NO_FILES.test(name) || (args.length === 1 && args[0] === "--version")) return true;
  if (!READS_ITS_FOLDER.test(name)) return false;
  const moves = name === "git" && args[0] === "-C";
  const cwd = moves ? resolveLinks(path.resolve(launch.cwd, args[1] ?? "")) : launch.cwd;
  const variables = Object.entries(launch.env).filter(([variable]) => variable.startsWith("GIT_"));
  const words = [".", ...args.slice(moves ? 2 : 0), ...variables.map(([, value]) => value)];
  return !words.some(
    (word) => word.includes(root) || overlaps(resolveLinks(path.resolve(cwd, word.replace(/^[^/]*=/, ""))), root),
  );
}

function overlaps(file: string, root: string): boolean {
  return `${file}/`.startsWith(`${root}/`) || root.startsWith(path.join(file, "/"));
}

/** The programs of a plain command line. One with substitutions, globs or redirections has no answer. */
function splitCommand(command: string, env: Launch["env"]): string[][] | undefined {
  if (/[`\n]|\$[({]/.test(command)) return undefined;
  const stages: string[][] = [[]];
  for (const token of parse(command.replace(/ 2>&1| [12]?> ?\/dev\/null/g, ""), env)) {
    if (typeof token === "string") stages.at(-1)?.push(token);
    else if ("op" in token && SEPARATORS.test(token.op)) stages.push([]);
    else return undefined;
  }
  return stages.filter((stage) => stage.length > 0);
}

function startsNode(program: string): boolean {
  if (path.basename(program) === "node" || program === process.execPath) return true;
  const start = readStart(program);
  // pnpm installs programs as shell scripts that start Node.
  return /^#!.*\b(node|tsx)\b/.test(start) || (start.startsWith("#!") && program.includes("/node_modules/.bin/"));
}

function readStart(file: string): string {
  const buffer = Buffer.alloc(128);
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(file, "r");
    return buffer.toString("utf8", 0, fs.readSync(descriptor, buffer));
  } catch {
    return "";
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}
