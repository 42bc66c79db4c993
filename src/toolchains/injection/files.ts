import { createRequire } from "node:module";
import path from "node:path";

/**
 * The path of a file that is loaded into a test runner, such as `vitest/reporter.mjs`. The build makes one from each
 * file in `src/toolchains/<folder>/injected/`: `.ts` becomes `.cjs`, `.mts` becomes `.mjs`, and any other is copied.
 */
export function injectedFile(name: string): string {
  const manifest = createRequire(import.meta.url).resolve("verdict-ledger/package.json");
  return path.join(path.dirname(manifest), "dist", "injected", name);
}
