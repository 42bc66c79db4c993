import path from "node:path";
import { fileURLToPath } from "node:url";

export interface Frame {
  file: string;
  line: number;
}

const FRAME = /^\s*at (?:async )?(?:.*? \()??((?:file:\/\/)?\/.*?):(\d+)(?::\d+)?\)?(?: \{)?$/gm;

/** The frames of a JavaScript stack that name a file by its absolute path or URL, innermost first. */
export function parseStack(stack: string): Frame[] {
  return [...stack.matchAll(FRAME)].map(([, file = "", line]) => ({ file: toPath(file), line: Number(line) }));
}

export function toPath(fileOrUrl: string): string {
  return fileOrUrl.startsWith("file://") ? fileURLToPath(fileOrUrl) : path.normalize(fileOrUrl);
}
