import fs from "node:fs";
import inspector from "node:inspector";
import path from "node:path";
import { remember } from "../../base/collections.ts";
import { type Recorder, toAbsolutePath } from "./recorder.ts";
import { TYPE_CHECKER } from "./watch-files.ts";

const { existsSync, readFileSync, writeFileSync } = fs;

/** A script of the project that V8 has reported. */
interface CountedScript {
  file: string;
  length: number;
  /** The offsets of the functions that have been reported, whether or not they ran. */
  offsets: Set<number>;
  /** What really ran, once `flush` has recorded it. */
  text?: string;
}

/**
 * `each` reports every call, so that tests can be told apart, and switches V8's optimiser off. `first` reports a function's
 * first call only. `none` leaves V8's counters alone: reading them resets them, which would spoil the project's coverage.
 */
export type Counting = "each" | "first" | "none";

/** Asks V8 which scripts were loaded and which of their functions ran. */
export class CallCounter {
  private readonly recorder: Recorder;
  private readonly session = new inspector.Session();
  private counting: Counting = "none";
  private readonly scripts = new Map<string, CountedScript>();
  private isDebugging = false;

  constructor(recorder: Recorder, counting: Counting) {
    this.recorder = recorder;
    this.session.connect();
    if (counting === "none") return;
    recorder.printedFunctions = new Map();
    this.send("Profiler.enable");
    this.start(counting);
  }

  /** For a process that goes on to another test file. It clears the counters, so `collect` comes first. */
  refine(counting: Counting): void {
    if (this.counting === "first" && counting === "each") this.start(counting);
  }

  private start(counting: Counting): void {
    this.counting = counting;
    this.send("Profiler.startPreciseCoverage", { callCount: counting === "each", detailed: false });
  }

  /** Records what ran since the last call. V8 visits every function of the process for it, which takes milliseconds. */
  collect(): void {
    if (this.counting === "none") return;
    const scripts: Record<string, [number, string][]> = {};
    const idle: Record<string, number[]> = {};
    const { result } = this.send<inspector.Profiler.TakePreciseCoverageReturnType>("Profiler.takePreciseCoverage");
    for (const { scriptId, url, functions } of result) {
      const file = this.findFile(url);
      this.recorder.use("module", file);
      if (!file || !this.recorder.isInProject(file)) continue;
      const ranges = functions.flatMap(({ functionName, ranges: [range] }) =>
        range ? { ...range, functionName } : [],
      );
      const isTopLevel = ({ functionName, startOffset }: (typeof ranges)[number]) => !functionName && startOffset === 0;
      const { offsets } = remember(this.scripts, scriptId, () => {
        // What it called while it loaded is not known if that was before the counting began.
        if (!ranges.some((range) => isTopLevel(range) && range.count > 0)) this.recorder.use("text", file);
        return { file, length: ranges[0]?.endOffset ?? 0, offsets: new Set<number>() };
      });
      const key = this.scriptKey(scriptId);
      const inner = ranges.filter((range) => !isTopLevel(range));
      scripts[key] = inner.flatMap((range) => (range.count > 0 ? [[range.startOffset, range.functionName]] : []));
      idle[key] = inner.flatMap(({ count, startOffset }) => (count > 0 || offsets.has(startOffset) ? [] : startOffset));
      for (const { startOffset } of inner) offsets.add(startOffset);
    }
    // tsx on Node 20 runs some modules from a URL with no source map. No list is better than one that lacks them.
    const isPartial = result.some(({ url }) => url.startsWith("data:") && url.includes("?filePath="));
    this.recorder.record(isPartial ? { type: "uncounted" } : { type: "calls", scripts, idle });
  }

  /** Records all that is left, and the texts to which the offsets of calls refer. */
  flush(): void {
    const { recorder } = this;
    this.collect();
    if (this.counting === "none") this.listScripts();
    const mayCheckTypes = Object.keys(require.cache).some((file) => file.includes(TYPE_CHECKER));
    if (this.counting === "none" || mayCheckTypes) recorder.record({ type: "uncounted" });
    for (const [scriptId, script] of this.scripts) {
      script.text ??= this.recordScript(scriptId, script);
      for (const [source, scope] of recorder.printedFunctions ?? []) {
        if (script.text.includes(source)) recorder.record({ type: "use", use: "text", path: script.file }, scope);
      }
    }
    recorder.printedFunctions?.clear();
  }

  /** Ending the session stops the counting, and frees the scripts that it holds. */
  close(): void {
    this.session.disconnect();
  }

  private listScripts(): void {
    this.session.on("Debugger.scriptParsed", ({ params }) => this.recorder.use("module", this.findFile(params.url)));
    this.send("Debugger.enable");
    this.send("Debugger.disable");
    this.session.removeAllListeners();
  }

  /** Returns the text that ran. If that is not the file's, a copy is kept for its source map. */
  private recordScript(scriptId: string, { file, length }: CountedScript): string {
    const record = { type: "script", key: this.scriptKey(scriptId), path: file } as const;
    const written = this.recorder.quietly(() => (existsSync(file) ? readFileSync(file, "utf8") : undefined));
    if (written === undefined || written.length === length) {
      this.recorder.record(record);
      return written ?? "";
    }
    const compiled = this.recorder.compiled.get(file);
    const text = compiled?.length === length ? compiled : this.askDebugger(scriptId);
    const transformed = path.join(this.recorder.folders.scratch, `${this.recorder.newKey()}.txt`);
    this.recorder.quietly(() => writeFileSync(transformed, text));
    this.recorder.record({ ...record, transformed });
    return text;
  }

  /** Starting the debugger is slow, since it hashes every script of the process. */
  private askDebugger(scriptId: string): string {
    if (!this.isDebugging) {
      this.isDebugging = true;
      this.send("Debugger.enable");
      this.send("Debugger.setSkipAllPauses", { skip: true });
    }
    return this.send<{ scriptSource?: string }>("Debugger.getScriptSource", { scriptId }).scriptSource ?? "";
  }

  private findFile(url: string): string | undefined {
    const file = /^(file:\/\/)?\//.test(url) ? toAbsolutePath(url.replace(/(\?|%3F)[^/]*$/, "")) : undefined;
    return file && (this.recorder.isInProject(file) || !file.includes("/node_modules/")) ? file : undefined;
  }

  private scriptKey(scriptId: string): string {
    return `${this.recorder.key}:${scriptId}`;
  }

  /** A session in the same thread answers before `post` returns. */
  private send<Answer>(method: string, params?: object): Answer {
    let answer: unknown;
    this.session.post(method, params, (_error, result) => {
      answer = result;
    });
    return (answer ?? {}) as Answer;
  }
}
