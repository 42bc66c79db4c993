import fs from "node:fs";
import path from "node:path";
import type { Project } from "../../repo/project.ts";

/** Folders and file names that every spec of a workflow has, and which so tell none from another. */
const COMMON_PART =
  /^(?:openspec|changes|archive|specs?|requirements|docs|stories|features|phases|\.kiro|\.specify|\.planning|_bmad-output|\w+-artifacts)$/i;

/** "add-tax › cart" for `openspec/changes/add-tax/specs/cart/spec.md`. */
export function nameOf(file: string): string {
  const parts = file.replace(/\.\w+$/, "").split("/");
  return parts.filter((part) => !COMMON_PART.test(part)).join(" › ") || file;
}

const SPEC_FOLDERS = ["openspec/changes", "openspec/specs", "specs", ".specify/specs", ".kiro/specs"];

/** The folder of the change or the feature that has this name, such as `openspec/changes/add-tax`. */
export function folderNamed({ root, settings }: Project, name: string): string | undefined {
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_.-]*$/u.test(name)) return undefined;
  const included = settings.doc?.include?.flatMap((glob) => /^([\w./-]+)\/\*/.exec(glob)?.[1] ?? []) ?? [];
  return [...SPEC_FOLDERS, ...included]
    .map((folder) => `${folder}/${name}`)
    .find((folder) => fs.existsSync(path.join(root, folder, "/")));
}
