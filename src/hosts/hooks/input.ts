import type { Readable } from "node:stream";
import { parseJson } from "../../base/json.ts";
import { decodeText } from "../../base/text.ts";

const PATIENCE_MS = 5_000;

/** The JSON on a pipe, or undefined if there is none. It returns once that is whole: a host may leave the pipe open. */
export async function readJson(input: Readable & { isTTY?: boolean }): Promise<unknown> {
  if (input.isTTY) return undefined;
  const timer = setTimeout(() => input.destroy(), PATIENCE_MS);
  const chunks: Buffer[] = [];
  try {
    for await (const chunk of input) {
      chunks.push(chunk);
      const value = parseJson(decodeText(Buffer.concat(chunks)));
      if (value !== undefined) return value;
    }
  } catch {
    // The pipe stayed silent, or broke.
  } finally {
    clearTimeout(timer);
  }
  return undefined;
}
