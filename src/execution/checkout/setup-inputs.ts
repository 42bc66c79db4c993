import fs from "node:fs";
import path from "node:path";
import { groupBy, remember, unique } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { isInside } from "../../base/files.ts";
import { isManifest } from "../../toolchains/known.ts";
import { listInstallHooks, parseScripts } from "../../toolchains/package-scripts.ts";
import { namesLocalInstall } from "./dependencies.ts";
import { lstat, walk } from "./folders.ts";
import type { Product } from "./products.ts";
import type { Sources } from "./sources.ts";
import type { Tree } from "./tree.ts";

/** What a finished setup depended on, as far as can be told from its command and from what it made. */
export interface SetupInputs {
  /** Paths besides manifests that the command names. */
  named: string[];
  /** `rebuild` runs it again over the dependency folders; `reinstall` removes those first. */
  onSourceChange: "keep" | "rebuild" | "reinstall";
}

// A build can leave its products where we do not look, or inside a dependency folder.
const BUILDS =
  /\b(build|make|just|generate|compile|tsc|mvnw?|gradlew?|(npm|pnpm|yarn|bun) run|(go|cargo) install)\b|\binstall( --?[\w-]+)* ["']?\.(?![\w.])/;
const EDITABLE_INSTALL = /(-e|--editable) ["']?\.\S*/g;
// These files can be identical in unrelated projects.
const BOILERPLATE = /(^|\/)(\.[^/]*|(licen[cs]e|copying|notice|code_of_conduct)[^/]*|tsconfig[^/]*\.json|py\.typed)$/i;
const EVERY_PACKAGE = / (-r|--recursive|-ws|--workspaces|workspaces) /;
const SKIPS_HOOKS = /^[^;&|\n]* --ignore-scripts(?: [^;&|\n]*)?$/;
const LARGEST_SCRIPT = 64 * 1024;

interface Writes {
  made: readonly Product[];
  /** The paths that it wrote besides dependencies and manifests. */
  outputs: readonly string[];
}

/** `build` is `checkout.build`. */
export function findSetupInputs(command: string, tree: Tree, { made, outputs }: Writes, build = ""): SetupInputs {
  const { folder, sources } = tree;
  const scripts = pathsIn(command, sources).filter((file) => sources.files.has(file) && !isManifest(file));
  const text = [command, ...scripts.map((file) => readScript(path.join(folder, file)))].join("\n");
  const named = pathsIn(text, sources);
  const dependencies = made.filter(({ dependency }) => dependency);
  if (holdsOwnCode(tree, dependencies)) return { named, onSourceChange: "reinstall" };

  const hooks = SKIPS_HOOKS.test(text) ? [] : findInstallHooks(tree);
  // What a hook made, `build` makes again if it repeats that hook.
  const leavesOutput = hooks.length > 0 ? !hooks.every((hook) => repeatsHook(build, hook)) : outputs.length > 0;
  const builds = leavesOutput || BUILDS.test(text.replace(EDITABLE_INSTALL, ""));
  return { named, onSourceChange: builds ? "rebuild" : "keep" };
}

export function isBuildOutput(product: Product): boolean {
  return !product.dependency && !isManifest(product.path);
}

interface InstallHook {
  folder: string;
  name: string;
  script: string;
}

function findInstallHooks({ folder, sources }: Tree): InstallHook[] {
  const manifests = [...sources.files.keys()].filter((file) => path.basename(file) === "package.json");
  return manifests.flatMap((file) =>
    listInstallHooks(parseScripts(readScript(path.join(folder, file), Infinity))).map((hook) => ({
      ...hook,
      folder: path.dirname(file),
    })),
  );
}

function repeatsHook(build: string, { folder, name, script }: InstallHook): boolean {
  const words = build.split(/[\s"';&()]+/);
  const reachesPackage = folder === "." || words.includes(folder) || EVERY_PACKAGE.test(`${build} `);
  return reachesPackage && (words.includes(name) || ` ${build} `.includes(` ${script} `));
}

/** The tracked files and folders that a script mentions. The folder in `cd web && npm ci` is only a place. */
function pathsIn(script: string, { files, folders }: Sources): string[] {
  const words = script.replace(/(\bcd|--prefix|--cwd|--dir|-C)[ =]+\S+/g, "").split(/[\s"'`;&|<>()=,]+/);
  const paths = words.map((word) => word.replace(/^(\.\/)+/, "").replace(/\/[^/]*\*.*$|\/\.?$/, ""));
  return unique(paths.filter((file) => files.has(file) || folders.has(file)));
}

function readScript(file: string, limit = LARGEST_SCRIPT): string {
  const stats = lstat(file);
  return stats?.isFile() && stats.size <= limit ? fs.readFileSync(file, "utf8") : "";
}

/** Whether an installer says that it copied the project in, or a source file has a twin in these folders. */
function holdsOwnCode({ folder, sources }: Tree, dependencies: readonly Product[]): boolean {
  if (dependencies.length === 0) return false;
  const code = [...sources.files.keys()].filter((file) => !isManifest(file) && !BOILERPLATE.test(file));
  const bySize = groupBy(code, (file) => {
    const stats = lstat(path.join(folder, file));
    return stats?.isFile() ? stats.size : 0;
  });
  const digests = new Map<number, Set<string>>();
  const digestOf = (file: string): string => sha256(fs.readFileSync(file));
  const isTwin = (file: string, size: number): boolean => {
    const candidates = size > 1 && bySize.get(size);
    if (!candidates) return false;
    return remember(digests, size, () => new Set(candidates.map((each) => digestOf(path.join(folder, each))))).has(
      digestOf(file),
    );
  };
  let found = false;
  for (const product of dependencies) {
    const top = path.join(folder, product.path);
    walk(top, (inner, stats) => {
      if (!stats.isFile()) return !found;
      found ||= namesLocalInstall(top + inner, (from) => isInside(folder, from)) || isTwin(top + inner, stats.size);
      return false;
    });
  }
  return found;
}
