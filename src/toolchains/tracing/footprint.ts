import fs from "node:fs";
import path from "node:path";
import { isInside } from "../../base/files.ts";
import type { Footprint, ModuleCalls } from "../trace.ts";
import { listShadows, type ProjectFiles } from "./project-files.ts";
import type { TraceRecord } from "./records.ts";
import { describeSurroundings, type SurroundingsUse } from "./surroundings.ts";

/** Turns what was recorded into all that it depends on. `calls` holds the modules whose calls were counted. */
export function buildFootprint(
  records: readonly TraceRecord[],
  project: ProjectFiles,
  calls: ReadonlyMap<string, ModuleCalls>,
): Footprint {
  // The files of which any part may matter, even if they were loaded as modules too.
  const whole = new Set<string>();
  const paths = new Set<string>();
  const folders = new Set<string>();
  const modules = new Set<string>();
  const writes = new Set<string>();
  const surroundings: SurroundingsUse[] = records.filter((record) => record.type === "surroundings");
  let unknown = findUnknown(records);
  for (const record of records) {
    if (record.type !== "use") continue;
    const { use, path: file } = record;
    if (use === "write") {
      writes.add(file);
      continue;
    }
    if (!isInside(project.root, file)) {
      const isListed = use.startsWith("listing");
      surroundings.push({ kind: "outside", name: isListed ? path.join(file, "/") : file });
      if (!record.wasThere) continue;
      const stats = fs.statSync(file, { throwIfNoEntry: false });
      if (!stats) unknown ??= "it uses a file outside the repository, which is gone after the run";
      else if (stats.isDirectory() && use.endsWith("tree"))
        unknown ??= "it reads a whole folder outside the repository";
      continue;
    }
    if (`${file}/`.startsWith(`${project.root}/.git/`)) {
      if (use !== "exists" && use !== "stat") unknown ??= "it reads git's own files";
      continue;
    }
    // It would pass for a path that was absent, and nothing tells what it was made from.
    if (record.wasThere && !project.isTracked(file) && !fs.existsSync(file)) {
      unknown ??= `it uses ${path.relative(project.root, file)}, which is gone after the run`;
    }
    const [source] = use === "exists" && !project.isTracked(file) ? project.findSources(file) : [];
    if (source) {
      // Build output exists for as long as its source does, whatever that holds.
      folders.add(path.dirname(source));
      continue;
    }
    if (use === "module") modules.add(file);
    if (use === "text") whole.add(file);
    const tree = use.endsWith("tree") ? project.listTree(file) : [];
    (use.startsWith("listing") || tree.length > 0 ? folders : use === "tree" ? whole : paths).add(file);
    for (const inner of tree) {
      for (const folder of project.listFolders(inner)) if (folder.length > file.length) folders.add(folder);
      if (use === "tree") whole.add(inner);
    }
  }

  const built = leadBack(paths, whole, modules, project);
  for (const module of modules) {
    for (const file of [...listShadows(module), ...project.listLazyImports(module)]) paths.add(file);
  }
  for (const folder of listHolders(modules, project)) {
    for (const file of project.listConfiguration(folder)) {
      if (isInside(project.root, file)) whole.add(file);
      else surroundings.push({ kind: "outside", name: file });
    }
    folders.add(path.join(folder, "__mocks__"));
  }
  for (const file of whole) paths.add(file);
  const counted = [...calls].filter(([file]) => paths.has(file) && !whole.has(file));
  const relative = (files: Iterable<string>): string[] =>
    [...files]
      .map((file) => path.relative(project.root, file) || ".")
      .filter((file) => !file.startsWith("../"))
      .sort();
  // A folder exists for as long as a file in it does.
  const holders = listHolders(
    [...paths].filter((file) => project.isTracked(file)),
    project,
  );
  for (const folder of [project.root, ...holders]) paths.delete(folder);
  return {
    paths: relative(paths),
    folders: relative(folders),
    ...(!records.some(({ type }) => type === "uncounted") && {
      calls: Object.fromEntries(counted.map(([file, lines]) => [path.relative(project.root, file), lines])),
    }),
    ...(writes.size > 0 && { writes: relative(writes) }),
    ...(built.length > 0 && { built: relative(built) }),
    ...describeSurroundings(surroundings),
    ...(unknown && { unknown }),
  };
}

/** Puts the sources of build output in its place, and returns that output. */
function leadBack(paths: Set<string>, whole: Set<string>, modules: Set<string>, project: ProjectFiles): string[] {
  const built: string[] = [];
  const sources = new Set<string>();
  for (const file of new Set([...paths, ...whole])) {
    const found = project.findSources(file);
    if (found.length === 0) continue;
    built.push(file);
    for (const source of found) sources.add(source);
    // Output that is committed may also be edited by hand.
    if (project.isTracked(file)) continue;
    for (const output of [file, `${file}.map`]) {
      paths.delete(output);
      whole.delete(output);
    }
    modules.delete(file);
  }
  // The folders of the output exist for as long as its sources do.
  for (const folder of listHolders(built, project))
    if (project.listTree(folder).length === 0) dropOutputFolder(folder, paths);
  for (const folder of listHolders(sources, project)) {
    for (const file of project.listBuildSettings(folder)) whole.add(file);
  }
  for (const source of sources) {
    whole.add(source);
    modules.add(source);
  }
  return built;
}

/** Also drops what was looked for there in vain, as resolving a module does. */
function dropOutputFolder(folder: string, paths: Set<string>): void {
  paths.delete(folder);
  const manifest = path.join(folder, "package.json");
  if (!fs.existsSync(manifest)) paths.delete(manifest);
}

function listHolders(files: Iterable<string>, project: ProjectFiles): Set<string> {
  return new Set([...files].flatMap((file) => project.listFolders(file)));
}

export function findUnknown(records: readonly TraceRecord[]): string | undefined {
  const open = new Map<string, number>();
  for (const record of records) {
    if (record.type === "unknown") return record.reason;
    if (record.type !== "expect" && record.type !== "done") continue;
    open.set(record.key, (open.get(record.key) ?? 0) + (record.type === "expect" ? 1 : -1));
  }
  const unanswered = records.find((record) => record.type === "expect" && (open.get(record.key) ?? 0) > 0);
  return unanswered?.type === "expect" ? unanswered.reason : undefined;
}
