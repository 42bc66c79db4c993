import fs from "node:fs";
import { Refusal } from "./errors.ts";
import { ifPresent, resolveInside } from "./files.ts";

// Additions to a file that belongs to the user. Its other bytes, and its line ends, stay as they are.

export interface Addition {
  file: string;
  /** The file's whole new content. */
  bytes: Buffer;
}

export function planAddition(
  root: string,
  file: string,
  change: (text: string, newline: string) => string,
): Addition | undefined {
  // Latin-1 gives every byte back, whatever the encoding.
  const text = ifPresent(() => fs.readFileSync(resolveInside(root, file), "latin1")) ?? "";
  if (text.includes("\0")) throw new Refusal("BAD_ENCODING", `${file} is in UTF-16. Save it as UTF-8 and try again.`);
  const changed = change(text, text.includes("\r\n") ? "\r\n" : "\n");
  return changed === text ? undefined : { file, bytes: Buffer.from(changed, "latin1") };
}

export function withFinalNewline(text: string, newline: string): string {
  return text === "" || text.endsWith("\n") ? text : text + newline;
}
