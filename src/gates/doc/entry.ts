import fs from "node:fs";
import path from "node:path";
import type { Project } from "../../repo/project.ts";
import type { GateEntry, SpecSource } from "../../verify/gate.ts";
import { folderNamed } from "./names.ts";

export const doc: GateEntry<SpecSource> = {
  name: "doc",
  summary: "a Markdown spec (OpenSpec, spec-kit, Kiro, a checklist) or a .feature file, by its path or folder",
  recognises,
  load: async () => (await import("./gate.ts")).docGate,
};

/** A `.md` or `.feature` word or a folder, unless it is a SpecScore Feature's path or slug. */
function recognises(word: string, project: Project): boolean {
  const { root, cwd } = project;
  if (/\.feature$/i.test(word) && !fs.existsSync(path.join(root, "spec/features", word, "README.md"))) return true;
  const places = [path.resolve(fs.realpathSync(cwd), word), path.resolve(root, word)];
  const features = path.join(root, "spec/features/");
  if (places.some((place) => `${place}/`.startsWith(features))) return false;
  if (/\.md$/i.test(word)) return true;
  const isSlug = fs.existsSync(path.join(features, word, "README.md")) && !word.startsWith(".");
  return (
    word !== "" &&
    !isSlug &&
    (places.some((place) => fs.existsSync(`${place}/`)) || folderNamed(project, word) !== undefined)
  );
}
