import { createHash } from "node:crypto";
import fs from "node:fs";
import inspector from "node:inspector";
import path from "node:path";
import { type Recorder, toAbsolutePath } from "./recorder.ts";

const { existsSync, readFileSync, writeFileSync } = fs;

/** Asks V8 which scripts were loaded and which of their functions ran. */
export class CallCounter {
  private readonly recorder: Recorder;
  private readonly session = new inspector.Session();
  private readonly isCounting: boolean;
  /** The project's scripts whose text is not yet recorded, by id. */
  private readonly pending = new Map<string, { file: string; length: number }>();
  private readonly known = new Set<string>();
  private isDebugging = false;

  /** Reading V8's counters resets them, so without `isCounting` they are left to the project's own coverage. */
  constructor(recorder: Recorder, isCounting: boolean) {
    this.recorder = recorder;
    this.isCounting = isCounting;
    this.session.connect();
    if (!isCounting) return;
    this.send("Profiler.enable");
    // Without `callCount`, a function would show only for the first test that calls it.
    this.send("Profiler.startPreciseCoverage", { callCount: true, detailed: false });
  }

  /** Records what ran since the last call. */
  collect(): void {
    if (!this.isCounting) return;
    const scripts: Record<string, [number, string][]> = {};
    const { result } = this.send<inspector.Profiler.TakePreciseCoverageReturnType>("Profiler.takePreciseCoverage");
    for (const { scriptId, url, functions } of result) {
      const file = this.findFile(url);
      this.recorder.use("module", file);
      if (!file || !this.recorder.isInProject(file)) continue;
      if (!this.known.has(scriptId)) {
        this.known.add(scriptId);
        this.pending.set(scriptId, { file, length: functions[0]?.ranges[0]?.endOffset ?? 0 });
      }
      scripts[this.scriptKey(scriptId)] = functions.flatMap(({ functionName, ranges: [range] }) =>
        range?.count && (functionName || range.startOffset > 0) ? [[range.startOffset, functionName]] : [],
      );
    }
    // tsx on Node 20 runs some modules from a URL with no source map. No list is better than one that lacks them.
    if (result.some(({ url }) => url.startsWith("data:") && url.includes("?filePath="))) return;
    this.recorder.record({ type: "calls", scripts });
  }

  /** Records all that is left, and the texts to which the offsets of calls refer. */
  flush(): void {
    this.collect();
    if (!this.isCounting) this.listScripts();
    for (const [scriptId, { file, length }] of this.pending) {
      const transformed = this.recorder.quietly(() => this.keepTransformedText(scriptId, file, length));
      this.recorder.record({ type: "script", key: this.scriptKey(scriptId), path: file, transformed });
    }
    this.pending.clear();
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

  private keepTransformedText(scriptId: string, file: string, length: number): string | undefined {
    if (!existsSync(file) || readFileSync(file, "utf8").length === length) return undefined;
    if (!this.isDebugging) {
      this.isDebugging = true;
      this.send("Debugger.enable");
      this.send("Debugger.setSkipAllPauses", { skip: true });
    }
    const text = this.send<{ scriptSource?: string }>("Debugger.getScriptSource", { scriptId }).scriptSource ?? "";
    const copy = path.join(this.recorder.folders.scratch, `${createHash("sha1").update(text).digest("hex")}.txt`);
    if (!existsSync(copy)) writeFileSync(copy, text);
    return copy;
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
