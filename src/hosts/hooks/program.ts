import { createRequire } from "node:module";
import path from "node:path";

/** The script of the `verdict` command that this code belongs to. */
export function ownProgram(): string {
  const manifest = createRequire(import.meta.url).resolve("verdict-ledger/package.json");
  return path.join(path.dirname(manifest), "dist/verdict.js");
}
