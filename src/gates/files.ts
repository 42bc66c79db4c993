import { orRefusal } from "../base/errors.ts";
import type { Pin } from "../repo/git/pin.ts";

/** Files that do their job by existing. */
const MARKER_FILE = /(?:keep|__init__\.py|py\.typed)$/;

/** Whether a file is there and holds nothing but white space. */
export async function isBlankFile(pin: Pin, file: string): Promise<boolean> {
  const text = MARKER_FILE.test(file) ? undefined : await orRefusal(() => pin.read(file));
  return typeof text === "string" && text.trim() === "";
}
