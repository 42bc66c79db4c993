import { tempRepo } from "./repo.ts";

export const DOC = "docs/cart.md";
export const DOC_TEXT = "# Cart\n\n## Acceptance Criteria\n\n- [ ] AC-1: `grep -q cart src/cart.js` exits 0\n";

/** A repository whose one document passes while `src/cart.js` says "cart". */
export function docRepo(files = {}) {
  return tempRepo({ [DOC]: DOC_TEXT, "src/cart.js": "export const cart = [];\n", ...files });
}
