import path from "node:path";
import picomatch from "picomatch";
import { isRecord, stringsIn } from "../../base/collections.ts";
import { messageOf, Refusal } from "../../base/errors.ts";
import { parseYaml } from "../../base/yaml.ts";
import { parseScripts, type Scripts } from "../package-scripts.ts";
import type { Folder } from "../stack.ts";

/** A folder with what its package.json says. */
export interface Package {
  folder: Folder;
  name?: string;
  scripts: Scripts;
  dependencies: string[];
  packageManager: string;
  /** Whether the code that others import from it is not in git. */
  isBuilt: boolean;
  /** The globs of its workspace's members. */
  workspaces: string[];
}

export function readPackage(folder: Folder): Package {
  const { name, main, exports, dependencies, devDependencies, workspaces, packageManager } = readManifest(folder);
  const pnpm = parseYaml(folder.read("pnpm-workspace.yaml"), path.join(folder.name, "pnpm-workspace.yaml"));
  const listed = [workspaces, pnpm].flatMap((each) => stringsIn(isRecord(each) ? each.packages : each));
  return {
    folder,
    name: typeof name === "string" ? name : undefined,
    scripts: parseScripts(folder.read("package.json")),
    dependencies: [dependencies, devDependencies].filter(isRecord).flatMap(Object.keys),
    packageManager: String(packageManager ?? (pnpm ? "pnpm" : "")),
    isBuilt: listEntries([main, exports]).some((entry) => !isTracked(entry, folder)),
    workspaces: listed.map((glob) => glob.replace(/^(!?)\.\/|\/$/g, "$1")).filter(Boolean),
  };
}

export function isMember(member: Package, { folder, workspaces }: Package): boolean {
  if (workspaces.length === 0 || !folder.contains(member.folder)) return false;
  const relative = path.relative(folder.path, member.folder.path);
  const included = workspaces.filter((glob) => !glob.startsWith("!"));
  const excluded = workspaces.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  return relative !== "" && picomatch.isMatch(relative, included, { ignore: excluded });
}

function listEntries(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value ? Object.values(value).flatMap(listEntries) : [];
}

/** An entry may leave out its extension, or hold a `*`. */
function isTracked(entry: string, { files }: Folder): boolean {
  const start = path.normalize(entry).replace(/\*.*|^\.\/?$/, "");
  return files.some((file) => file.startsWith(start));
}

function readManifest(folder: Folder): Record<string, unknown> {
  const text = folder.read("package.json");
  try {
    const manifest: unknown = JSON.parse(text || "{}");
    return isRecord(manifest) ? manifest : {};
  } catch (error) {
    const file = path.join(folder.name, "package.json");
    throw new Refusal("BAD_JSON", `${file} is not valid JSON (${messageOf(error)}). Correct it and try again.`);
  }
}
