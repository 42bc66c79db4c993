import path from "node:path";
import { isRecord } from "../base/collections.ts";
import { parseJsonObject } from "../base/json.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";

/** The scripts of a package.json, by name. */
export type Scripts = Record<string, string>;

const INSTALL_HOOKS = ["preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"];
const BUILDS_NOTHING = /^(npx )?((husky|lefthook|simple-git-hooks)( install)?|only-allow \w+)( \|\| true)?$/;

/** Empty when the manifest is not JSON: the package manager says best what is wrong with it. */
export function parseScripts(manifest = ""): Scripts {
  const scripts = parseJsonObject(manifest.trim())?.scripts;
  return Object.fromEntries(
    Object.entries(isRecord(scripts) ? scripts : {}).map(([name, text]) => [name, String(text)]),
  );
}

/** Whether this is the failing script that `npm init` writes. */
export function isPlaceholder(script: string): boolean {
  return script.includes("no test specified");
}

/** The names of the scripts that are worth running. A broken manifest is taken to have tests, so that npm reports it. */
export function listUsableScripts(manifest = "{}"): string[] {
  if (!parseJsonObject(manifest.trim())) return ["test"];
  return Object.entries(parseScripts(manifest)).flatMap(([name, script]) => (isPlaceholder(script) ? [] : [name]));
}

/** The scripts of the project's own that installing a package runs, in order. */
export function listInstallHooks(scripts: Scripts): { name: string; script: string }[] {
  const hooks = INSTALL_HOOKS.map((name) => ({ name, script: scripts[name] ?? "" }));
  return hooks.filter(({ script }) => script !== "" && !BUILDS_NOTHING.test(script));
}

/** The scripts of the package in this folder. Empty when its manifest is absent or cannot be read. */
export async function readScripts(snapshot: Snapshot, folder: string): Promise<Scripts> {
  const manifest = await snapshot.read(path.posix.join(folder, "package.json")).catch(() => undefined);
  return parseScripts(manifest);
}

/** `npm t` is `npm test`. */
export function scriptName(word: string): string {
  return word === "t" ? "test" : word;
}

/** What a package manager runs for one name, in order: its `pre` script, itself, and its `post` script. */
export function listRunScripts(name: string, scripts: Scripts): [name: string, command: string][] {
  return [`pre${name}`, name, `post${name}`].flatMap((each) => {
    const command = scripts[each];
    return typeof command === "string" ? [[each, command]] : [];
  });
}

/**
 * The scripts that a command may lead to, by name. Any of its words may name one, unless `isCall` rules that out.
 * `detect.ts` reads a command exactly; this errs towards too many.
 */
export function followScripts(
  command: string,
  scripts: Scripts,
  isCall: (name: string, caller: string) => boolean = () => true,
): Map<string, string> {
  const reached = new Map<string, string>();
  const visit = (caller: string): void => {
    const called = splitWords(caller)
      .map(scriptName)
      .filter((name) => isCall(name, caller));
    for (const [name, script] of called.flatMap((each) => listRunScripts(each, scripts))) {
      if (reached.has(name)) continue;
      reached.set(name, script);
      visit(script);
    }
  };
  visit(command);
  return reached;
}

/** The words of a command line that could name a script or a file, whatever quotes or operators stand between them. */
export function splitWords(command: string): string[] {
  return command.split(/[\s"'=;&|()]+/).filter(Boolean);
}
