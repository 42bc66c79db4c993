// Runs inside traced processes. Tests replace `fs` functions and globals, so those in use are taken at load.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { setEnvironmentData } from "node:worker_threads";
import { type Caller, findCaller } from "./caller.ts";
import { type Observation, RECORDS_FILE, type Scope, type Use } from "./records.ts";

const { existsSync: exists, openSync, statSync, writeSync } = fs;
const realpath = fs.realpathSync.native;
const { stringify } = JSON;
const { now } = Date;
const resolved = Promise.resolve();
/** A fake clock that is nearer than this to the real one may only have been advanced from it. */
const YEAR_MS = 365 * 24 * 3_600_000;
const SCRIPT = /\.[cm]?[jt]sx?$/;
const currentFolder = process.cwd.bind(process);

// Shared code is built into the top of dist/injected.
export const CHILD_TRACER: string = path.join(__dirname, "tracing/child.cjs");
/** The key under which a new thread finds the scope, and the bootstrap file finds the tracer. */
export const THREAD_DATA = "verdict";

export interface TraceFolders {
  root: string;
  scratch: string;
  /** When the runner or worker started that this process works for. Default: when this process did. */
  started?: number;
}

/** Writes down what a process uses as it happens, for the scope that is current. */
export class Recorder {
  readonly folders: Required<TraceFolders>;
  readonly key = `${process.pid}-${Math.random().toString(36).slice(2)}`;
  /** The global object in which tests run. Jest makes one for each file. */
  testGlobals: { Date: unknown } = globalThis;
  /** While calls are counted: the source of each function that was turned into text, and for whom. */
  printedFunctions?: Map<string, Scope>;
  /** By file of the project, the text that a runner last compiled for it. */
  readonly compiled = new Map<string, string>();
  private readonly descriptor: number;
  private readonly seen = new Set<string>();
  private current: Scope | undefined;
  private keys = 0;

  constructor(folders: TraceFolders) {
    this.folders = { root: folders.root, scratch: folders.scratch, started: folders.started ?? Date.now() };
    this.descriptor = openSync(path.join(folders.scratch, RECORDS_FILE), "a");
  }

  /** Nothing is recorded while there is none. */
  get scope(): Scope | undefined {
    return this.current;
  }

  set scope(scope: Scope | undefined) {
    this.current = scope;
    this.seen.clear();
    setEnvironmentData(THREAD_DATA, { ...this.folders, scope, tracer: CHILD_TRACER });
  }

  newKey(): string {
    return `${this.key}-${this.keys++}`;
  }

  record(observation: Observation, scope = this.current): void {
    if (scope) writeSync(this.descriptor, `${stringify({ ...observation, scope })}\n`);
  }

  /** `target` is anything that `fs` takes for a path. A link counts both as itself and as what it leads to. */
  use(use: Use, target: unknown): void {
    const file = this.current && toAbsolutePath(target);
    if (file && (use === "read" || use === "stat")) this.useAsText(file);
    if (!file || this.seen.has(use + file)) return;
    this.seen.add(use + file);
    for (const each of new Set([file, resolveLinks(file)])) {
      if (!this.isInProject(each)) {
        if (!this.isOutside(each)) continue;
        const isTestModule = use === "module" && this.isUnderTest();
        if (!isTestModule && !this.isForTests(this.findCaller())) {
          // A test may yet ask for what the runner has asked for.
          this.seen.delete(use + file);
          continue;
        }
      }
      this.record({ type: "use", use, path: each, wasThere: this.wasThere(each) });
    }
  }

  /** A loader reads a module to run it. Any other reader may depend on all of its text. */
  private useAsText(file: string): void {
    if (!SCRIPT.test(file) || this.seen.has(`text${file}`) || !this.isInProject(resolveLinks(file))) return;
    if (this.isForTests(this.findCaller())) this.use("text", file);
  }

  /** A function's text may be compared, or run where no call is counted. */
  usePrintedFunction(source: string): void {
    const { current, printedFunctions } = this;
    if (!current || !printedFunctions || printedFunctions.has(source) || source.endsWith("[native code] }")) return;
    if (this.findCaller().owner !== "runner") printedFunctions.set(source, current);
  }

  useVariable(name: string): void {
    if (!this.current || this.seen.has(`$${name}`)) return;
    const caller = this.findCaller();
    if (caller.isNode || !this.isForTests(caller)) return;
    this.seen.add(`$${name}`);
    this.record({ type: "surroundings", kind: "variable", name });
  }

  /** Packages take the time and make up names while they load, and for their own bookkeeping. That is left out. */
  useUnrepeatable(kind: "clock" | "random"): void {
    if (!this.current || this.seen.has(kind)) return;
    const { file, isLoading, isNode, isFakingTime } = this.findCaller();
    if (isFakingTime && kind === "clock") this.followFakeClock();
    if (!file || isLoading || isNode) return;
    this.seen.add(kind);
    const name = this.isInProject(file) ? path.relative(this.folders.root, file) : "";
    this.record({ type: "surroundings", kind, name });
  }

  /** Fake timers start at the real time. A test that sets another does so at once, before it next waits. */
  private followFakeClock(): void {
    const { scope } = this;
    resolved.then(() => {
      const isSet = Math.abs(Object(this.testGlobals.Date).clock?.now - now()) > YEAR_MS;
      if (!isSet) this.record({ type: "surroundings", kind: "clock", name: "" }, scope);
    });
  }

  /** tsx talks to its own parent through a pipe. Any other connection during a test is the test's, as a DOM's is. */
  useServer(name: string): void {
    if (!this.current || /\/tsx-[^/]*\/\d+\.pipe$/.test(name)) return;
    if (!this.isUnderTest() && this.findCaller().owner === "runner") return;
    this.record({ type: "surroundings", kind: "connect", name });
  }

  isUnderTest(): boolean {
    return this.current !== undefined && "file" in this.current;
  }

  private findCaller(): Caller {
    return this.quietly(() => findCaller(this.folders.scratch));
  }

  private isForTests({ owner }: Caller): boolean {
    return owner === "project" || (owner === "package" && this.isUnderTest());
  }

  /** The runtime, installed packages and the tracer's own files are accounted for in other ways. */
  private isOutside(file: string): boolean {
    const { root, scratch } = this.folders;
    const isOwn = [root, scratch, __dirname].some((folder) => `${file}/`.startsWith(`${folder}/`));
    return !isOwn && !/\/node_modules(\/|$)|\/bin\/node$/.test(file);
  }

  /** Whether a file is older than the tests, and so none that they made for themselves. */
  private wasThere(file: string): true | undefined {
    try {
      const stats = statSync(file, { throwIfNoEntry: false });
      if (stats?.isDirectory() && this.isOutside(file)) return stats.birthtimeMs < this.folders.started || undefined;
      return (stats?.isFile() && stats.ctimeMs < this.folders.started) || undefined;
    } catch {
      return undefined;
    }
  }

  /** Installed packages are left out: the lockfile stands for them. */
  isInProject(file: string): boolean {
    const { root, scratch } = this.folders;
    if (!`${file}/`.startsWith(`${root}/`)) return false;
    const rest = `${file.slice(root.length)}/`;
    // Vite also looks for an absolute path, such as that of an injected file, below the root.
    return !rest.includes("/node_modules/") && ![scratch, __dirname].some((folder) => rest.startsWith(`${folder}/`));
  }

  /** Runs the tracer's own file operations unrecorded. */
  quietly<Result>(work: () => Result): Result {
    const scope = this.current;
    this.current = undefined;
    try {
      return work();
    } finally {
      this.current = scope;
    }
  }
}

export function toAbsolutePath(target: unknown): string | undefined {
  try {
    const text = ArrayBuffer.isView(target) ? String(target) : (Object(target).href ?? target);
    if (typeof text !== "string") return undefined;
    if (text.startsWith("file://")) return path.resolve(fileURLToPath(text));
    return path.isAbsolute(text) ? path.resolve(text) : path.resolve(currentFolder(), text);
  } catch {
    // The working folder is gone, or the URL is no path. The call itself will fail.
    return undefined;
  }
}

export function resolveLinks(file: string): string {
  try {
    return exists(file) ? realpath(file) : file;
  } catch {
    return file;
  }
}
