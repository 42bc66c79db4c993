import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { isRecord } from "../../base/collections.ts";

// What package managers read and write.

const MANIFEST = new RegExp(
  `(^|/)(${[
    "package\\.json|npm-shrinkwrap\\.json|pnpm-workspace\\.yaml|\\.pnpmfile\\.cjs|deno\\.jsonc?|bunfig\\.toml",
    "[^/]*[.-]lock(b|file|\\.json|\\.ya?ml|\\.toml)?|[^/]*\\.patch",
    "\\.npmrc|\\.yarnrc(\\.yml)?|\\.nvmrc|\\.(node|python|ruby)-version|\\.tool-versions|\\.?mise\\.toml",
    "pyproject\\.toml|setup\\.(py|cfg)|Pipfile|uv\\.toml|environment\\.ya?ml",
    "[^/]*(requirements|constraints)[^/]*\\.(txt|in)|requirements/[^/]+",
    "go\\.(mod|sum|work)|Cargo\\.toml|Gemfile|[^/]*\\.gemspec|composer\\.json|mix\\.exs|pubspec\\.yaml|Podfile",
    "pom\\.xml|[^/]*\\.gradle(\\.kts)?|[^/]*\\.[cf]sproj|Package\\.(swift|resolved)",
  ].join("|")})$`,
);
const DEPENDENCY_FOLDER = /(^|\/)(node_modules|\.?venv|vendor|\.bundle|Pods|\.yarn|\.husky\/_|[^/]+\.egg-info)$/;
const TOOL_CACHE = /(^|\/)(__pycache__|node_modules\/\.(cache|tmp|vite|vite-temp|vitest))$/;
// pnpm names a package's folder after its origin: `file+packages+a`, or `file+..+b` for one outside the project.
const PNPM_LOCAL_COPY = /\/\.pnpm\/([^/]*@)?file\+(?!\.\.|[^/]*\.t(ar\.)?gz)/;
const INSTALL_HOOKS = ["preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"];
const BUILDS_NOTHING = /^(npx )?((husky|lefthook|simple-git-hooks)( install)?|only-allow \w+)( \|\| true)?$/;

export function isManifest(file: string): boolean {
  return MANIFEST.test(file);
}

export function isDependencyFolder(root: string, file: string): boolean {
  return DEPENDENCY_FOLDER.test(file) || fs.existsSync(path.join(root, file, "pyvenv.cfg"));
}

/** Caches that tools fill from the project's source and can do without. */
export function isToolCache(file: string): boolean {
  return TOOL_CACHE.test(file);
}

/** The scripts of the project's own that installing this package.json runs, in order. */
export function readInstallHooks(packageFile: string): { name: string; script: string }[] {
  const { scripts } = readJson(packageFile);
  if (!isRecord(scripts)) return [];
  const hooks = INSTALL_HOOKS.filter((name) => scripts[name]).map((name) => ({ name, script: String(scripts[name]) }));
  return hooks.filter(({ script }) => !BUILDS_NOTHING.test(script));
}

/** Whether this file shows that an installer copied, not linked, a package from a folder that `isOwn`. */
export function namesLocalInstall(file: string, isOwn: (folder: string) => boolean): boolean {
  if (PNPM_LOCAL_COPY.test(file)) return true;
  if (file.endsWith(".dist-info/direct_url.json")) {
    const { url, dir_info: folder } = readJson(file);
    return (
      isRecord(folder) && !folder.editable && String(url).startsWith("file:///") && isOwn(fileURLToPath(String(url)))
    );
  }
  if (!file.endsWith("node_modules/.package-lock.json")) return false;
  const { packages } = readJson(file);
  return Object.values(isRecord(packages) ? packages : {}).some((entry) => {
    const from = isRecord(entry) && !entry.link ? /^file:(.*)(?<!\.tgz|\.tar\.gz)$/.exec(String(entry.resolved)) : null;
    return from !== null && isOwn(path.resolve(file, "../..", from[1] ?? ""));
  });
}

function readJson(file: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(fs.readFileSync(file, "utf8").trim());
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}
