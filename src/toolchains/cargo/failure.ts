import { escapeRegExp } from "../../base/text.ts";
import type { Failure } from "../result.ts";
import { isTestOnly } from "../source/paths.ts";
import type { TestFile } from "../source/test-file.ts";

const DETAIL_CHARACTERS = 8_000;
const PANIC = /panicked at (.+):(\d+):\d+:\n([\s\S]*?)(?=\n\n|\nnote: |\nstack backtrace:|$)/g;

/** Why a test failed, from its binary's output. `remark` is what the harness logged beside its name. */
export function readFailure(name: string, remark: string, output: string, files: readonly TestFile[]): Failure {
  const quoted = escapeRegExp(name);
  const captured = new RegExp(`^---- ${quoted} stdout ----\n([^]*?)(?=^---- .+ stdout ----$|^failures:$)`, "m");
  const uncaptured = new RegExp(`^thread '${quoted}'.* panicked at .*\n(?:.+\n)*`, "m");
  const text = (captured.exec(output)?.[1] ?? uncaptured.exec(output)?.[0] ?? "").trim();
  const detail = text.slice(-DETAIL_CHARACTERS);
  // The last panic is the one that ended the test.
  const [, written = "", line, panic] = [...text.matchAll(PANIC)].at(-1) ?? [];
  if (panic === undefined) {
    const message = remark || text.split("\n").at(-1) || "failed";
    return { kind: message.includes("did not panic") ? "assertion" : "error", message, detail };
  }
  const file = files.find(({ path }) => `/${path}`.endsWith(`/${written}`));
  const kind = file && isOwnCheck(file, Number(line)) ? "assertion" : "error";
  return { kind, message: panic.trim(), detail, ...(file && { location: `${file.path}:${line}` }) };
}

/** An `assert!` in test code. Unit tests share their file with the code under test, where it is a crash. */
function isOwnCheck({ path, text, declarations }: TestFile, line: number): boolean {
  const isTestCode = isTestOnly(path) || declarations.some((test) => test.line <= line && line <= test.endLine);
  return isTestCode && /assert\w*!|\.(unwrap|expect)_err\(/.test(text.split("\n", line).at(-1) ?? "");
}

/** The compiler's errors, each with the file that it points at, as Cargo writes it. */
export function readCompileErrors(output: string): { file: string; failure: Failure }[] {
  return [...output.matchAll(/^error(?:\[\w+\])?: (.+)\n\s*--> (.+):\d+:\d+\n(?:.+\n)*/gm)].map(
    ([detail, message = "", file = ""]) => ({ file, failure: { kind: "error", message, detail } }),
  );
}
