import { createRequire } from "node:module";
import path from "node:path";
import { groupBy, once, remember } from "../../base/collections.ts";
import { parseScripts, splitWords } from "../package-scripts.ts";
import { ANY_MODULE } from "../trace.ts";
import { readFile, Script } from "./source-maps.ts";

const CONFIGURATION = /^([tj]sconfig.*\.json|\.babelrc.*|babel\.config\..*|\.swcrc)$/;
const LAZY_IMPORT = /\bimport\(\s*["'](\.[^"']*)["']/g;
const INHERITED = /"(?:extends|path)"\s*:\s*(\[[^\]]*\]|"[^"]*")/g;
const BUILD_SETTINGS = /\.([cm]?[jt]s|json|sh|toml)$|^Makefile$/;
const SCRIPT = /\.[cm]?[jt]sx?$/;
const RELATIVE_IMPORT = /^(?:import|export)\s(?!type\s)(?:[^"';]*?\sfrom\s)?\s*["'](\.[^"']*)["']/gm;

/** What the repository's files tell about uses that no trace shows. All paths are absolute. */
export class ProjectFiles {
  readonly root: string;
  /** By path from the root. */
  private readonly tracked: ReadonlyMap<string, unknown>;
  private readonly byFolder = new Map<string, string[]>();
  private readonly folders = once(() => groupBy(this.tracked.keys(), path.dirname));
  private readonly scripts = new Map<string, Script>();
  private readonly inherited = new Map<string, string[]>();
  private readonly imports = new Map<string, string[]>();

  constructor(root: string, tracked: ReadonlyMap<string, unknown>) {
    this.root = root;
    this.tracked = tracked;
  }

  isTracked(file: string): boolean {
    return file.startsWith(`${this.root}/`) && this.tracked.has(file.slice(this.root.length + 1));
  }

  listTree(folder: string): string[] {
    if (!`${folder}/`.startsWith(`${this.root}/`)) return [];
    const prefix = `${folder}/`.slice(this.root.length + 1);
    return [...this.tracked.keys()].flatMap((file) => (file.startsWith(prefix) ? `${this.root}/${file}` : []));
  }

  /** The tracked files that stand directly in a folder, and whose names match. */
  private listNamed(folder: string, names: RegExp): string[] {
    return remember(this.byFolder, `${names} ${folder}`, () => {
      const inFolder = this.folders().get(path.relative(this.root, folder) || ".") ?? [];
      return inFolder.filter((file) => names.test(path.basename(file))).map((file) => path.join(this.root, file));
    });
  }

  /** The folders that hold a file, from its own up to the root. */
  listFolders(file: string): string[] {
    const folder = path.dirname(file);
    return file.length > this.root.length ? [folder, ...this.listFolders(folder)] : [];
  }

  readScript(file: string): Script {
    return remember(this.scripts, file, () => new Script(file, SCRIPT.test(file) ? (readFile(file) ?? "") : ""));
  }

  /** The sources of build output. Empty unless all of them are known. */
  findSources(file: string): string[] {
    const sources = this.readScript(file).sources.filter((source) => !source.includes("/node_modules/"));
    if (!sources.every((source) => this.isTracked(source))) return [];
    // A compiler may inline constants from modules that then are neither loaded nor in the map.
    return this.withImports(sources);
  }

  /** These modules, and all that their relative `import` statements lead to. */
  withImports(modules: readonly string[]): string[] {
    const all = new Set(modules);
    for (const module of all) for (const imported of this.listImports(module)) all.add(imported);
    return [...all];
  }

  /** Files that Node and compilers look for in a module's folders, out of a trace's sight. */
  listConfiguration(folder: string): string[] {
    const present = this.listNamed(folder, CONFIGURATION);
    const all = new Set([path.join(folder, "package.json"), path.join(folder, "tsconfig.json"), ...present]);
    for (const file of all) {
      if (path.basename(file) === "package.json") continue;
      for (const inherited of remember(this.inherited, file, () => listInherited(file))) all.add(inherited);
    }
    return [...all];
  }

  /** What may say how a package is built: its top-level scripts and settings, and the files that its build names. */
  listBuildSettings(folder: string): string[] {
    if (!this.isTracked(path.join(folder, "package.json"))) return [];
    const settings = this.listNamed(folder, BUILD_SETTINGS);
    return [...settings, ...this.listNamedFiles(folder, /build|compile|prepare/)];
  }

  /** The files named in a command, or in those scripts of a package whose names match. */
  listNamedFiles(folder: string, scriptNames: RegExp, command = ""): string[] {
    const scripts = Object.entries(parseScripts(readFile(path.join(folder, "package.json")))).filter(([name]) =>
      scriptNames.test(name),
    );
    const words = [command, ...scripts.map(([, text]) => text)].flatMap(splitWords);
    return words.map((word) => path.resolve(folder, word)).filter((file) => this.isTracked(file));
  }

  /** vitest may resolve a lazy import that never runs, and fails if its module is gone. */
  listLazyImports(file: string): string[] {
    const names = [...this.readScript(file).text.matchAll(LAZY_IMPORT)].map(([, name = ""]) => name);
    const stems = names.map((name) =>
      path.resolve(path.dirname(file), name).replace(/\.([cm]?[jt]sx?|vue|svelte)$/, ""),
    );
    return stems.flatMap((stem) => [stem + ANY_MODULE, path.join(stem, `index${ANY_MODULE}`)]);
  }

  private listImports(file: string): string[] {
    return remember(this.imports, file, () =>
      [...this.readScript(file).text.matchAll(RELATIVE_IMPORT)].flatMap(([, name = ""]) => {
        const target = path.resolve(path.dirname(file), name);
        const stems = [target.replace(SCRIPT, ""), path.join(target, "index")];
        const candidates = stems.flatMap((stem) => ["ts", "tsx", "mts", "js", "mjs"].map((end) => `${stem}.${end}`));
        return [target, ...candidates].find((each) => this.isTracked(each)) ?? [];
      }),
    );
  }
}

/** The files that would be loaded in place of a module, if someone added them. */
export function listShadows(module: string): string[] {
  if (!SCRIPT.test(module) && !module.endsWith(".json")) return [];
  const stem = module.replace(/\.\w+$/, "");
  return (path.basename(stem) === "index" ? [stem, path.dirname(stem)] : [stem]).map((each) => each + ANY_MODULE);
}

/** The files that a configuration extends or refers to. Native compilers read them, where no trace can see it. */
function listInherited(configuration: string): string[] {
  const values = [...(readFile(configuration) ?? "").matchAll(INHERITED)].map(([, value]) => value);
  const names = Array.from(values.join().matchAll(/"([^"]+)"/g), ([, name = ""]) => name);
  const { resolve } = createRequire(configuration);
  return names.flatMap((name) =>
    [name, `${name}/tsconfig.json`].flatMap((candidate) => {
      try {
        // This follows the link by which a workspace's package is installed.
        const file = resolve(candidate);
        return path.isAbsolute(file) && !file.includes("/node_modules/") ? file : [];
      } catch {
        return [];
      }
    }),
  );
}
