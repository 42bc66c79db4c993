import fs from "node:fs";
import path from "node:path";
import type { Cache } from "../base/cache.ts";
import { isRecord } from "../base/collections.ts";
import { Refusal, unlessRefused } from "../base/errors.ts";
import { readText } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { problemsWith } from "../base/schema.ts";
import { listSome } from "../base/text.ts";
import { BUILD } from "../generated/build.ts";
import type { Settings } from "../generated/settings.ts";
import { DEFAULT_EVENT_LOG } from "../ledger/paths.ts";
import type { Repository } from "./git/repository.ts";
import type { Snapshot } from "./git/snapshot.ts";

export const SETTINGS_FILE = "verdict.yaml";

/** The working tree's `verdict.yaml`, checked against its schema; empty when there is none. */
export async function loadSettings(root: string, cache: Cache): Promise<Settings> {
  const text = readText(root, SETTINGS_FILE, LIMITS.settingsBytes);
  if (text === undefined) {
    if (!fs.existsSync(path.join(root, "verdict.yml"))) return {};
    throw new Refusal("BAD_SETTINGS", `verdict.yml is not read. Rename it to ${SETTINGS_FILE}.`);
  }
  return parseCached(text, cache, "settings");
}

/** The settings as a commit has them; undefined when they are not valid there. */
export async function settingsAt(snapshot: Snapshot): Promise<Settings | undefined> {
  return unlessRefused(async () => {
    const text = await snapshot.read(SETTINGS_FILE, LIMITS.settingsBytes);
    return parseCached(text ?? "", snapshot.cache, "committed-settings");
  });
}

/** Loading the YAML parser would cost `status` a quarter of its time. */
async function parseCached(text: string, cache: Cache | undefined, name: string): Promise<Settings> {
  const key = `${BUILD} ${text}`;
  const cached = cache?.get<Settings>(name, key);
  if (cached) return cached;
  const settings = await parseSettings(text);
  cache?.set(name, key, settings);
  return settings;
}

async function parseSettings(text: string): Promise<Settings> {
  const [{ parseYaml }, { validateSettings }] = await Promise.all([
    import("../base/yaml.ts"),
    import("../generated/validate-settings.js"),
  ]);
  const settings = withoutEmptyKeys(parseYaml(text, SETTINGS_FILE) ?? {});
  if (isRecord(settings) && typeof settings.version === "number" && settings.version > 1) {
    throw new Refusal(
      "BAD_SETTINGS",
      `${SETTINGS_FILE} has version ${settings.version}, and this one reads 1: upgrade verdict.`,
    );
  }
  const problems = problemsWith(validateSettings, settings);
  if (problems.length === 0) return settings as Settings;
  const list = problems.map((problem) => `\n  - ${problem}`).join("");
  throw new Refusal("BAD_SETTINGS", `${SETTINGS_FILE} is not valid:${list}\nCorrect it and try again.`);
}

/** A key such as `checks:`, with everything below it commented out, is the same as no key. */
function withoutEmptyKeys(settings: unknown): unknown {
  if (!isRecord(settings)) return settings;
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== null));
}

/** The settings files below the root, but for those of examples and fixtures. */
export async function listNestedSettings({ git }: Repository): Promise<string[]> {
  const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", `*/${SETTINGS_FILE}`];
  return (await git.records(list)).filter((file) => !/(^|\/)(examples?|samples?|fixtures?|node_modules)\//.test(file));
}

/** Settings that the user may take to be in force: those above `cwd` or, when the root has none, any. */
export async function findUnreadSettings(repository: Repository, cwd: string): Promise<string[]> {
  const exists = (file: string): boolean => fs.existsSync(path.join(repository.root, file));
  const folders = path.relative(repository.root, fs.realpathSync(cwd)).split("/").filter(Boolean);
  const above = folders.map((_, index) => path.join(...folders.slice(0, index + 1), SETTINGS_FILE)).filter(exists);
  return above.length > 0 || exists(SETTINGS_FILE) ? above : listNestedSettings(repository);
}

export function describeUnreadSettings(files: readonly string[]): string[] {
  if (files.length === 0) return [];
  const fault = `${listSome(files)} ${files.length === 1 ? "is" : "are"} not read`;
  return [
    `${fault}: only the ${SETTINGS_FILE} at the repository's root is. Put each suite there, with its folder as cwd:.`,
  ];
}

/** Where the event log is: the first `jsonl` subscriber in `specscore.yaml`, else the usual place. */
export async function findEventLog(root: string): Promise<string> {
  const text = readText(root, "specscore.yaml", LIMITS.settingsBytes);
  if (!text?.includes("subscribers")) return DEFAULT_EVENT_LOG;
  const { parseYaml } = await import("../base/yaml.ts");
  const config = parseYaml(text, "specscore.yaml");
  const subscribers = isRecord(config) && isRecord(config.events) ? [config.events.subscribers].flat() : [];
  const file = subscribers.filter(isRecord).find(({ type }) => String(type).trim().toLowerCase() === "jsonl")?.path;
  return typeof file === "string" ? path.relative(root, path.resolve(root, file)) : DEFAULT_EVENT_LOG;
}
