import fs from "node:fs";
import path from "node:path";
import { filterInTurn, groupBy, unique } from "../../../base/collections.ts";
import { bestEffort, Refusal } from "../../../base/errors.ts";
import { ifPresent, readIfPresent, readText, replaceUserFile, resolveInside } from "../../../base/files.ts";
import { isOnPath } from "../../../base/programs.ts";
import { didYouMean } from "../../../base/text.ts";
import type { Repository } from "../../../repo/git/repository.ts";
import { hooksPart, serverPart } from "./agent-parts.ts";
import { AGENT_HOSTS, hasOurHook } from "./hosts.ts";
import { findLauncher } from "./launcher.ts";
import type { Part } from "./part.ts";
import { prePushPart } from "./pre-push.ts";
import { skillPart } from "./skill.ts";

export interface FileEdit {
  file: string;
  /** The whole new text. */
  text: string;
  isExecutable: boolean;
}

const HOSTS = [...Object.keys(AGENT_HOSTS), "git"];
const HOOKS_OFF = /"disableAllHooks"\s*:\s*true/;
const BOM = "\ufeff";

/** What adding or removing these hosts would write. Every refusal comes here, before any write. */
export async function planHooks(
  repository: Repository,
  names: readonly string[],
  action: "add" | "remove",
): Promise<FileEdit[]> {
  assertHosts(names);
  const { root } = repository;
  const launcher = findLauncher(root);
  const keptSkills = action === "remove" ? listSkillsInUse(root, names) : [];
  const parts = names.flatMap((name): Part[] => {
    const host = AGENT_HOSTS[name];
    if (!host) return [];
    const skill = keptSkills.includes(host.skillsFolder) ? [] : [skillPart(host.skillsFolder)];
    return [hooksPart(name, host, launcher), serverPart(host, launcher), ...skill];
  });
  // A link to a file outside, such as the user's own settings, must not be written through.
  for (const { file } of parts) resolveInside(root, file);
  if (names.includes("git")) parts.push(await prePushPart(repository, launcher));
  return [...groupBy(parts, ({ file }) => file)].flatMap(([file, own]) => editFile(root, file, own, action));
}

function assertHosts(names: readonly string[]): void {
  const unknown = names.length === 0 ? "" : names.find((name) => !HOSTS.includes(name));
  if (unknown === undefined) return;
  const hint = unknown && didYouMean(unknown, HOSTS);
  throw new Refusal("USAGE", `--hooks takes any of ${HOSTS.join(", ")}, not "${unknown}".${hint}`);
}

/** Several hosts read one folder of skills. */
function listSkillsInUse(root: string, leaving: readonly string[]): string[] {
  return Object.entries(AGENT_HOSTS)
    .filter(([name, { hooksFile }]) => !leaving.includes(name) && hasOurHook(readText(root, hooksFile) ?? ""))
    .map(([, { skillsFolder }]) => skillsFolder);
}

function editFile(root: string, file: string, parts: readonly Part[], action: "add" | "remove"): FileEdit[] {
  const bytes = ifPresent(() => fs.readFileSync(path.resolve(root, file))) ?? Buffer.alloc(0);
  const whole = bytes.toString();
  if (whole.includes("\0") || !bytes.equals(Buffer.from(whole))) {
    throw new Refusal("BAD_ENCODING", `${file} is not UTF-8 text. Save it as UTF-8 and try again.`);
  }
  const mark = whole.startsWith(BOM) ? BOM : "";
  const before = whole.slice(mark.length);
  const newline = before.includes("\r\n") ? "\r\n" : "\n";
  const after = parts.reduce((text, part) => part[action](text, newline), before);
  const isExecutable = parts.some((part) => part.isExecutable);
  return after === before ? [] : [{ file, text: after && mark + after, isExecutable }];
}

export function writeEdits(root: string, edits: readonly FileEdit[]): void {
  for (const { file, text, isExecutable } of edits) {
    const target = path.resolve(root, file);
    if (text === "") {
      removeFile(root, target);
      continue;
    }
    replaceUserFile(target, text);
    if (isExecutable) fs.chmodSync(target, fs.statSync(target).mode | 0o111);
  }
}

/** With the folders that it leaves empty. */
function removeFile(root: string, file: string): void {
  const real = fs.realpathSync(file);
  for (const each of unique([file, real])) fs.rmSync(each);
  // The first folder that holds something else ends the loop.
  bestEffort(() => {
    for (let folder = path.dirname(file); folder !== root; folder = path.dirname(folder)) fs.rmdirSync(folder);
  });
}

/** What the user must still do, or know. */
export async function listHookNotes(
  { root, git }: Repository,
  names: readonly string[],
  edits: readonly FileEdit[],
): Promise<string[]> {
  const hosts = names.flatMap((name) => AGENT_HOSTS[name] ?? []);
  const { isPortable, shell } = findLauncher(root);
  const turnedOff = hosts.filter(({ hooksFile }) => HOOKS_OFF.test(readText(root, hooksFile) ?? ""));
  const written = edits.filter(({ isExecutable }) => !isExecutable).map(({ file }) => file);
  const ignored = await filterInTurn(written, (file) => git.isIgnored(file));
  const toCommit = written.filter((file) => !ignored.includes(file));
  const named = ignored.length > 0 ? toCommit.join(", ") : "the new files";
  const firstStep = toCommit.length > 0 ? `Commit ${named}, and start` : "Start";
  return [
    ...turnedOff.map(({ hooksFile }) => `Remove disableAllHooks from ${hooksFile}: it turns this hook off too.`),
    ...hosts.flatMap(({ note }) => note ?? []),
    ...(isPortable ? [] : [`The hooks run "${shell}", which only works on this machine: verdict is not on PATH.`]),
    ...(ignored.length > 0
      ? [`git ignores ${ignored.join(", ")}, so run this command in each other clone and worktree too.`]
      : []),
    ...(written.length > 0 ? [`${firstStep} your agent again so that it reads them.`] : []),
  ];
}

/** A step for the agents that are installed or have settings here, and have no hook of ours yet. */
export function offerHooks(root: string): string[] {
  const names = Object.entries(AGENT_HOSTS).flatMap(([name, { programs, hooksFile }]) => {
    const isUsed = programs.some(isOnPath) || fs.existsSync(path.join(root, `.${name}`));
    const settings = readIfPresent(path.join(root, hooksFile)) ?? "";
    return isUsed && !hasOurHook(settings) ? name : [];
  });
  if (names.length === 0) return [];
  return [`Run "verdict init --hooks ${names.join(",")}", so that an agent cannot stop on work that is not done.`];
}
