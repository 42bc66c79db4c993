import path from "node:path";
import { remember } from "../../base/collections.ts";
import type { FunctionRef } from "../trace.ts";
import type { ProjectFiles } from "./project-files.ts";
import type { TraceRecord } from "./records.ts";
import { readFile, Script } from "./source-maps.ts";

// What runners and compilers add to a module: its wrapper, and the getters of its exports.
const GENERATED =
  /^(async )?(function ?)?\((__vi|module, ?exports|exports, ?require)|^\(\) ?=> ?\{ ?try ?\{ ?return [\w$.]+ ?\} ?catch|^get\(\) ?\{ ?(try ?\{ ?)?return [\w$.]+ ?\}/;

/** Finds the place in the source of each function that V8 counted. */
export class FunctionLocator {
  private readonly project: ProjectFiles;
  private readonly scripts = new Map<string, { path: string; transformed?: string }>();
  private readonly transformed = new Map<string, Script>();
  private readonly found = new Map<Script, Map<number, FunctionRef | undefined>>();

  constructor(records: readonly TraceRecord[], project: ProjectFiles) {
    this.project = project;
    for (const record of records) if (record.type === "script") this.scripts.set(record.key, record);
  }

  /** The functions in some records, each once. Those of the test file itself are left out. */
  locateAll(records: readonly TraceRecord[], testFile: string): FunctionRef[] {
    const functions = new Map<string, FunctionRef>();
    for (const record of records) {
      for (const [key, calls] of record.type === "calls" ? Object.entries(record.scripts) : []) {
        const script = this.findScript(key);
        if (!script || script.file === testFile) continue;
        const known = remember(this.found, script, () => new Map());
        for (const [offset, name] of calls) {
          if (!known.has(offset)) known.set(offset, this.locate(script, offset, name));
          const found = known.get(offset);
          if (found) functions.set(`${found.file}:${found.line}:${found.name}`, found);
        }
      }
    }
    return [...functions.values()];
  }

  private findScript(key: string): Script | undefined {
    const { path: file, transformed } = this.scripts.get(key) ?? {};
    if (!file || !transformed) return file ? this.project.readScript(file) : undefined;
    return remember(this.transformed, file + transformed, () => new Script(file, readFile(transformed) ?? ""));
  }

  private locate(script: Script, offset: number, name: string): FunctionRef | undefined {
    if (name.startsWith("<") || GENERATED.test(script.text.slice(offset, offset + 200))) return undefined;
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
