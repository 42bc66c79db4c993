/** Folders and file names that every spec of a workflow has, and which so tell none from another. */
const COMMON_PART =
  /^(?:openspec|changes|archive|specs?|requirements|docs|stories|features|phases|\.kiro|\.specify|\.planning|_bmad-output|\w+-artifacts)$/i;

/** "add-tax › cart" for `openspec/changes/add-tax/specs/cart/spec.md`. */
export function nameOf(file: string): string {
  const parts = file.replace(/\.\w+$/, "").split("/");
  return parts.filter((part) => !COMMON_PART.test(part)).join(" › ") || file;
}
