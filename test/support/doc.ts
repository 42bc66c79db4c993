import fs from "node:fs";
import path from "node:path";
import { PROJECT, tempRepo } from "./repo.ts";

export const DOC = "docs/cart.md";
export const DOC_TEXT = "# Cart\n\n## Acceptance Criteria\n\n- [ ] AC-1: `grep -q cart src/cart.js` exits 0\n";

/** A repository whose one document passes while `src/cart.js` says "cart". */
export function docRepo(files = {}) {
  return tempRepo({ [DOC]: DOC_TEXT, "src/cart.js": "export const cart = [];\n", ...files });
}

/** Gives a repository an ignored `node_modules` that starts this project's vitest, so that no test needs a registry. */
export function lendVitest(repo) {
  const vitest = path.join(PROJECT, "node_modules/vitest");
  fs.mkdirSync(repo.path("node_modules/.bin"), { recursive: true });
  fs.symlinkSync(vitest, repo.path("node_modules/vitest"));
  fs.symlinkSync("../vitest/vitest.mjs", repo.path("node_modules/.bin/vitest"));
  return repo.write({ ".gitignore": "node_modules\n" });
}
