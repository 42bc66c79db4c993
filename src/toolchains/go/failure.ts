import path from "node:path";
import type { Failure } from "../result.ts";
import type { TestFile } from "../source/test-file.ts";

const CRASH = /^(?:panic: |fatal error: |WARNING: DATA RACE).*/m;
const MESSAGE = /^\s+([^\s:]+\.go):(\d+):\s*([\s\S]*?)(?=^\s+[^\s:]+\.go:\d+:|(?![\s\S]))/gm;
const STACK_FRAME = /^\s+(\/.+\.go):(\d+)(?: |$)/gm;

/** Reads what a test printed. Go does not say which lines are failures, so the source is asked. */
export class FailureReader {
  readonly #files: readonly TestFile[];
  readonly #root: string;

  constructor(files: readonly TestFile[], root: string) {
    this.#files = files;
    this.#root = root;
  }

  crash(output: string): Failure | undefined {
    const found = CRASH.exec(output);
    if (!found) return undefined;
    const frames = [...output.matchAll(STACK_FRAME)].map(([, file = "", line]) => ({
      file: path.relative(this.#root, file),
      line,
    }));
    const frame = frames.find(({ file }) => this.#files.some((each) => each.path === file));
    return {
      kind: "error",
      message: found[0].replace(/ \[recovered.*\]$/, ""),
      detail: output.replaceAll(`${this.#root}/`, ""),
      ...(frame && { location: `${frame.file}:${frame.line}` }),
    };
  }

  /** The first message that does not come from `t.Log`. */
  complaint(output: string): Failure | undefined {
    for (const [, name, line, text = ""] of output.matchAll(MESSAGE)) {
      const file = this.#files.find((each) => path.basename(each.path) === path.basename(name ?? ""));
      const code = file?.text.split("\n", Number(line)).at(-1) ?? "";
      if (/\.Logf?\(/.test(code) && !/\.(Error|Fatal|Fail)\w*\(/.test(code)) continue;
      // testify opens its message with a trace.
      const message = (/^\s*Error:\s+([\s\S]*?)(?=^\s*Test:)/m.exec(text)?.[1] ?? text).trim();
      const detail = output.replaceAll(`${this.#root}/`, "");
      return {
        kind: "assertion",
        message: message || "failed",
        detail,
        ...(file && { location: `${file.path}:${line}` }),
      };
    }
    return undefined;
  }
}

/** The text of the last thing that a test logged, such as why it skipped itself. */
export function lastMessage(output: string): string {
  return [...output.matchAll(MESSAGE)].at(-1)?.[3]?.trim() ?? "";
}
