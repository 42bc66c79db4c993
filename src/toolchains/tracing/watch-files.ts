import fs from "node:fs";
import Module from "node:module";
import path from "node:path";
import type { Recorder } from "./recorder.ts";
import type { Use } from "./records.ts";

const USES: Record<string, Use> = {
  readFile: "read",
  open: "read",
  openAsBlob: "read",
  copyFile: "read",
  link: "read",
  cp: "tree",
  rename: "tree",
  readdir: "listing",
  opendir: "listing",
  access: "exists",
  exists: "exists",
  lstat: "stat",
  readlink: "exists",
  realpath: "exists",
  stat: "stat",
};

/** For each function that changes a path: the position of that path among its arguments. */
const WRITES: Record<string, number> = {
  writeFile: 0,
  appendFile: 0,
  open: 0,
  truncate: 0,
  chmod: 0,
  mkdir: 0,
  rm: 0,
  rmdir: 0,
  unlink: 0,
  copyFile: 1,
  cp: 1,
  link: 1,
  symlink: 1,
  rename: 1,
};

/** A type checker infers the type of a function from its body, and may then reject a file that never calls it. */
export const TYPE_CHECKER = "/node_modules/typescript/";
export const IS_PACKAGE_MANAGER: boolean = /\/(pnpm|npm|npm-cli|yarn)(\.[cm]?js)?$/.test(process.argv[1] ?? "");
const VITEST_WORKSPACES = ["workspace", "projects"].flatMap((name) =>
  ["ts", "mts", "cts", "js", "mjs", "cjs", "json"].map((extension) => `vitest.${name}.${extension}`),
);

/** Calls `observe` before each call of a method. A proxy keeps what hangs on it, such as `realpath.native`. */
export function observeCalls(owner: object, name: string, observe: (...args: unknown[]) => void): void {
  const original = Reflect.get(owner, name);
  if (typeof original !== "function") return;
  const apply = (target: () => unknown, self: unknown, args: unknown[]): unknown => {
    observe(...args);
    return Reflect.apply(target, self, args);
  };
  Reflect.set(owner, name, new Proxy(original, { apply }));
}

/** Records the files and folders that this process asks `fs` and `require` for. */
export function watchFiles(recorder: Recorder): void {
  const observeAllForms = (name: string, observe: (...args: unknown[]) => void): void => {
    observeCalls(fs, name, observe);
    observeCalls(fs, `${name}Sync`, observe);
    observeCalls(fs.promises, name, observe);
  };
  for (const [name, use] of Object.entries(USES)) {
    observeAllForms(name, (target, options) => {
      if (name === "open" && /^(w|a$|ax$)/.test(String(options))) return;
      const sought = use === "listing" ? findSoughtNames(recorder) : undefined;
      if (sought) for (const each of sought) recorder.use("exists", `${target}/${each}`);
      else recorder.use(use === "listing" && Object(options).recursive ? "listing-tree" : use, target);
    });
  }
  // A test file that leaves something behind must run beside the others, which may stumble over it.
  for (const [name, position] of Object.entries(WRITES)) {
    observeAllForms(name, (...args) => {
      const flags =
        name === "open" ? String(args[1] ?? "r") : String(Object(args[2]).flag ?? (name === "appendFile" ? "a" : "w"));
      if (!recorder.isUnderTest() || !/^(w|a|r.?\+|[1-9])/.test(flags)) return;
      recorder.use("write", args[position]);
      // Tests in two shards may append to one log, since neither depends on what it holds.
      if (flags !== "a") recorder.use("exists", args[position]);
    });
  }
  observeAllForms("glob", (patterns, options) => {
    for (const pattern of [patterns].flat()) {
      const fixedPart = String(pattern).replace(/[^/]*[*?[{(].*|[^/]*$/, "");
      recorder.use("listing-tree", path.resolve(String(Object(options).cwd ?? "").replace("file://", ""), fixedPart));
    }
  });
  observeCalls(process, "loadEnvFile", (file = ".env") => recorder.use("read", file));
  watchRequire(recorder);
  for (const file of listOptionValues()) recorder.use("stat", file);
  Module.syncBuiltinESMExports();
}

/** Node has already read the files that its options name, such as `--env-file`. It only writes a reporter's. */
function listOptionValues(): string[] {
  const words = process.execArgv.flatMap((option) => /^(-[^=]*)=(.*)/s.exec(option)?.slice(1) ?? option);
  const isInput = (word: string, index: number): boolean =>
    /^[^-\n][^\n]{0,254}$/.test(word) && words[index - 1] !== "--test-reporter-destination";
  return words.filter(isInput);
}

/**
 * The names that a tool is after when it lists a folder to find its own settings. The listing itself would make every
 * test depend on each new file at the root. Undefined for any other listing.
 */
function findSoughtNames({ scope }: Recorder): string[] | undefined {
  if (!scope || !("process" in scope)) return undefined;
  // It looks for the packages of a workspace, and every manifest counts anyway.
  if (IS_PACKAGE_MANAGER) return [];
  return new Error().stack?.includes("Vitest.resolveWorkspaceConfigPath") ? VITEST_WORKSPACES : undefined;
}

function watchRequire(recorder: Recorder): void {
  const loader = Module as unknown as { _resolveFilename(id: string, parent?: Module, ...rest: unknown[]): string };
  // A worker keeps what it requires, such as a compiler's configuration, for the test files that come later.
  observeCalls(Module.prototype, "load", (file) => {
    // A loader's thread has modules of its own, which the thread that counts calls cannot see.
    if (String(file).includes(TYPE_CHECKER)) recorder.record({ type: "uncounted" });
    if (String(file).includes("/node_modules/") && !recorder.isInProject(String(file))) return;
    recorder.use("module", file);
    if (!recorder.isInProject(String(file))) return;
    recorder.record({ type: "use", use: "module", path: String(file) }, { process: recorder.key });
  });
  const resolve = loader._resolveFilename;
  loader._resolveFilename = function (id, parent, ...rest) {
    try {
      return resolve.call(this, id, parent, ...rest);
    } catch (error) {
      const sought = path.resolve(parent?.path ?? "", id);
      // A file under any of several names would have satisfied it. pnpm asks for its own by their full names.
      if (IS_PACKAGE_MANAGER && path.isAbsolute(id)) recorder.use("exists", sought);
      else if (/^[./]/.test(id)) recorder.use("listing", path.dirname(sought));
      throw error;
    }
  };
}
