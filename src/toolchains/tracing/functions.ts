import path from "node:path";
import { remember } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import type { FunctionRef, ModuleCalls } from "../trace.ts";
import type { ProjectFiles } from "./project-files.ts";
import type { TraceRecord } from "./records.ts";
import { readFile, Script } from "./source-maps.ts";

// What runners and compilers add to a module: its wrapper, and the getters of its exports.
const WRAPPER = /^(async )?(function ?)?\((__vi|module, ?exports|exports, ?require)/;
/** The names that V8 gives to the code of a class's fields. A function of the project can be named `<` too. */
const INITIALIZER = /^<\w+_initializer>$/;
/** A wrapper starts before this offset, behind at most a directive. */
const WRAPPED_BY = 40;
const GETTER = /^\(\) ?=> ?\{ ?try ?\{ ?return [\w$.]+ ?\} ?catch|^get\(\) ?\{ ?(try ?\{ ?)?return [\w$.]+ ?\}/;

/** Finds the place in the source of each function that V8 counted. */
export class FunctionLocator {
  private readonly project: ProjectFiles;
  private readonly scripts = new Map<string, { path: string; transformed?: string }>();
  private readonly byCopy = new Map<string, Script>();
  private readonly byText = new Map<string, Script>();
  private readonly found = new Map<Script, Map<string, FunctionRef | undefined>>();

  constructor(records: readonly TraceRecord[], project: ProjectFiles) {
    this.project = project;
    for (const record of records) if (record.type === "script") this.scripts.set(record.key, record);
  }

  /** The functions in some records, each once. Those of the test file itself are left out. */
  locateAll(records: readonly TraceRecord[], testFile: string): FunctionRef[] {
    const functions = new Map<string, FunctionRef>();
    for (const record of records) {
      for (const [key, calls] of record.type === "calls" ? Object.entries(record.scripts) : []) {
        const script = this.scripts.get(key)?.path === testFile ? undefined : this.findScript(key);
        for (const [offset, name] of script ? calls : []) {
          if (!script || GETTER.test(script.text.slice(offset, offset + 200))) continue;
          const found = this.locateOnce(script, offset, name);
          if (found) functions.set(`${found.file}:${found.line}:${found.name}`, found);
        }
      }
    }
    return [...functions.values()];
  }

  /**
   * By absolute path, the functions of each module that ran and that did not. Left out are the test file, and any module
   * whose positions cannot be led back to its own source.
   */
  listCalls(records: readonly TraceRecord[], testFile: string): Map<string, ModuleCalls> {
    const modules = new Map<string, { ran: Set<number>; idle: Set<number> }>();
    const unmapped = new Set<string>();
    for (const record of records) {
      if (record.type !== "calls") continue;
      for (const [key, calls] of Object.entries(record.scripts)) {
        const { path: file, transformed } = this.scripts.get(key) ?? {};
        const script = file === testFile ? undefined : this.findScript(key);
        if (!script) continue;
        // Without a map, only the text of the file itself has the right lines.
        if (script.sources.join() !== (transformed ? script.file : "")) unmapped.add(script.file);
        const { ran, idle } = remember(modules, script.file, () => ({
          ran: new Set<number>(),
          idle: new Set<number>(),
        }));
        const add = (lines: Set<number>, offset: number, name = ""): void => {
          const found = this.locateOnce(script, offset, name);
          if (found) lines.add(found.line);
        };
        for (const [offset, name] of calls) add(ran, offset, name);
        for (const offset of record.idle[key] ?? []) add(idle, offset);
      }
    }
    const mapped = [...modules].filter(([file]) => !unmapped.has(file));
    return new Map(mapped.map(([file, { ran, idle }]) => [file, { ran: [...ran], idle: [...idle] }]));
  }

  /** Each test file compiles its own copy of a module, and decoding a source map is slow, so equal texts are one script. */
  private findScript(key: string): Script | undefined {
    const { path: file, transformed } = this.scripts.get(key) ?? {};
    if (!file || !transformed) return file ? this.project.readScript(file) : undefined;
    return remember(this.byCopy, transformed, () => {
      const text = readFile(transformed) ?? "";
      return remember(this.byText, sha256(file + text), () => new Script(file, text));
    });
  }

  private locateOnce(script: Script, offset: number, name: string): FunctionRef | undefined {
    const known = remember(this.found, script, () => new Map());
    return remember(known, `${offset} ${name}`, () => this.locate(script, offset, name));
  }

  private locate(script: Script, offset: number, name: string): FunctionRef | undefined {
    const isWrapper = offset < WRAPPED_BY && WRAPPER.test(script.text.slice(offset, offset + 200));
    if (INITIALIZER.test(name) || isWrapper) return undefined;
    let origin = script.findOrigin(script.positionAt(offset));
    // Vue's compiler writes a component's `setup` and `render` itself, so they start nowhere in the source.
    if (!origin && name && script.file.endsWith(".vue")) origin = { file: script.file, line: 0, column: 0 };
    // A runner may have transformed build output, which has a map of its own.
    const output = origin && !this.project.isTracked(origin.file) && this.project.readScript(origin.file);
    if (origin && output && output !== script) origin = output.findOrigin(origin);
    if (!origin?.file.startsWith(`${this.project.root}/`) || origin.file.includes("/node_modules/")) return undefined;
    return { file: path.relative(this.project.root, origin.file), line: origin.line + 1, name };
  }
}
