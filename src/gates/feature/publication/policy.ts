import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isRecord } from "../../../base/collections.ts";
import { messageOf, Refusal } from "../../../base/errors.ts";
import { ifPresent, readText } from "../../../base/files.ts";
import { LIMITS } from "../../../base/limits.ts";
import { escapeRegExp } from "../../../base/text.ts";
import { parseYaml } from "../../../base/yaml.ts";

const ACTIONS = ["stage", "commit", "push"] as const;
export type Action = (typeof ACTIONS)[number];

export interface PolicySource {
  scope: "project" | "user";
  path: string;
  key: string;
  actions: Action[];
}

export interface Policy {
  actions: Action[];
  /** The entry that decided; undefined when there is none. */
  source: PolicySource | undefined;
  allowBranches: string[];
  denyBranches: string[];
  /** Entries that were passed over as invalid. */
  warnings: string[];
}

interface Layer extends Pick<PolicySource, "scope" | "path"> {
  publication: unknown;
}

const EVENT = "verify.completed";
const MOST_SPECIFIC_FIRST = [
  ["commands", "verify", "events", EVENT],
  ["commands", "verify", "default"],
  ["commands", "verify"],
  ["events", EVENT],
  ["default"],
];
const PROTECTED_BRANCHES = ["main", "master", "release/*"];

/** The policy for `verify.completed`. Any entry of the project's outranks all of the user's. */
export function resolvePolicy(root: string): Policy {
  const project = readLayer("project", path.join(root, "specscore.yaml"), "specscore.yaml");
  // Named without the home folder, since the name goes into the event.
  const user = readLayer("user", path.join(userConfigFolder(), "specscore/config.yaml"), "specscore/config.yaml");
  const warnings: string[] = [];
  const source = firstEntry(project, warnings) ?? firstEntry(user, warnings);
  return {
    actions: source?.actions ?? [],
    source,
    allowBranches: [project, user].flatMap((layer) => branchList(layer, "allow_branches") ?? []),
    denyBranches: [
      ...(branchList(project, "deny_branches") ?? PROTECTED_BRANCHES),
      ...(branchList(user, "deny_branches") ?? []),
    ],
    warnings,
  };
}

/** Why the policy forbids a push of this branch; undefined if it does not. */
export function pushDenial({ allowBranches, denyBranches }: Policy, branch: string): string | undefined {
  const matches = (pattern: string): boolean => {
    const [wanted, segments] = [pattern.split("/"), branch.split("/")];
    return wanted.length === segments.length && wanted.every((each, index) => each === "*" || each === segments[index]);
  };
  // A denial such as `hotfix-*` is taken at its word, though SpecScore's `*` is a whole segment.
  const loosely = (pattern: string): boolean =>
    new RegExp(`^${pattern.split(/\*+/).map(escapeRegExp).join("[^/]*")}$`).test(branch);
  const denied = denyBranches.find(loosely);
  if (denied !== undefined) return `branch ${branch} is denied by "${denied}" (publication.push.deny_branches)`;
  if (allowBranches.length === 0 || allowBranches.some(matches)) return undefined;
  return `branch ${branch} is not in publication.push.allow_branches`;
}

function firstEntry({ scope, path: file, publication }: Layer, warnings: string[]): PolicySource | undefined {
  for (const keys of MOST_SPECIFIC_FIRST) {
    const entry = valueAt(publication, keys);
    // `commands.verify` is mostly a container, and an entry only when it has actions of its own.
    if (entry === undefined || (keys.at(-1) === "verify" && valueAt(entry, ["actions"]) === undefined)) continue;
    const key = ["publication", ...keys].join(".");
    const actions = isRecord(entry) ? (entry.actions ?? []) : undefined;
    if (Array.isArray(actions) && actions.every((action, index) => action === ACTIONS[index])) {
      return { scope, path: file, key, actions };
    }
    warnings.push(
      `${file}: ${key} is ignored. Its actions must be [], [stage], [stage, commit] or [stage, commit, push].`,
    );
  }
  return undefined;
}

function branchList({ path: file, publication }: Layer, name: string): string[] | undefined {
  const value = valueAt(publication, ["push", name]);
  if (value === undefined) return undefined;
  const list = [value].flat();
  if (list.every((each) => typeof each === "string" || typeof each === "number")) return list.map(String);
  throw new Refusal(
    "BAD_POLICY",
    `${file}: publication.push.${name} must be a list of branch names. Correct it and try again.`,
  );
}

function valueAt(value: unknown, keys: readonly string[]): unknown {
  return keys.reduce((found, key) => (isRecord(found) ? (found[key] ?? undefined) : undefined), value);
}

function readLayer(scope: Layer["scope"], file: string, name: string): Layer {
  const shown = scope === "project" ? name : file;
  try {
    // A user's settings are often a link into their dotfiles.
    const real = scope === "project" ? file : ifPresent(() => fs.realpathSync(file));
    const text = real && readText(path.dirname(real), path.basename(real), LIMITS.settingsBytes);
    return { scope, path: name, publication: text ? valueAt(parseYaml(text, shown), ["publication"]) : undefined };
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      "BAD_POLICY",
      `${shown} cannot be read (${messageOf(error)}). Fix its permissions and try again.`,
    );
  }
}

function userConfigFolder(): string {
  if (process.platform === "darwin") return path.join(os.homedir(), "Library/Application Support");
  return process.env.XDG_CONFIG_HOME || path.join(os.homedir(), ".config");
}
