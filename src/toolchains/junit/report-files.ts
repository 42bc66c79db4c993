import fs from "node:fs";
import path from "node:path";
import { glob, isDynamicPattern } from "tinyglobby";
import { mapInTurn } from "../../base/collections.ts";
import { messageOf } from "../../base/errors.ts";
import { ifPresent, resolveInside } from "../../base/files.ts";
import type { Workspace } from "../../repo/git/workspace.ts";
import { DEPENDENCY_FOLDERS } from "../known.ts";
import { readJunit } from "./junit.ts";
import type { ReportedCase } from "./test-case.ts";

export interface Report {
  /** The report's folder, from the root. */
  folder: string;
  cases: ReportedCase[];
}

/** The files that matched before the run, and were left in place. */
interface KeptFiles {
  stamps: Map<string, string>;
  /** The bytes of those that git holds, in the user's own tree. */
  originals: Map<string, Buffer>;
}

/**
 * Call it before a suite runs. The function that it returns reads the JUnit files written since, and throws if there
 * are none or one is unreadable.
 */
export async function watchReports(workspace: Workspace, pattern: string): Promise<() => Promise<Report[]>> {
  const before = await clearOldReports(workspace, pattern);
  const { folder } = workspace;
  return async () => {
    const found = await findReports(folder, pattern);
    const written = found.filter((file) => stampOf(path.join(folder, file)) !== before.stamps.get(file));
    if (written.length === 0) throw new Error(`it wrote no report at ${pattern}`);
    try {
      return await mapInTurn(written, (file) => readReport(folder, file));
    } finally {
      if (workspace.inPlace) await restoreTree(workspace, written, before);
    }
  };
}

/** Build tools skip a run whose report exists. A wide glob may also match source, which must stay. */
async function clearOldReports(workspace: Workspace, pattern: string): Promise<KeptFiles> {
  const { folder, inPlace } = workspace;
  const tracked = await workspace.snapshot.projectFiles();
  const kept: KeptFiles = { stamps: new Map(), originals: new Map() };
  for (const file of await findReports(folder, pattern)) {
    const absolute = path.join(folder, file);
    if (!inPlace && (file === path.normalize(pattern) || (!tracked.has(file) && isReport(absolute)))) {
      workspace.touch();
      fs.rmSync(absolute);
      continue;
    }
    kept.stamps.set(file, stampOf(absolute));
    if (inPlace && tracked.has(file)) kept.originals.set(file, fs.readFileSync(absolute));
  }
  return kept;
}

async function readReport(root: string, file: string): Promise<Report> {
  const cases = await readJunit(path.join(root, file)).catch((error) => {
    throw new Error(`${file} is not readable JUnit XML: ${messageOf(error)}`);
  });
  return { folder: path.dirname(file), cases };
}

/** In the user's own tree, a report that git sees would make the source differ from the snapshot. */
async function restoreTree({ folder, git }: Workspace, written: readonly string[], before: KeptFiles): Promise<void> {
  for (const file of written) {
    const original = before.originals.get(file);
    if (original) fs.writeFileSync(path.join(folder, file), original);
    else if (!before.stamps.has(file) && !(await git.isIgnored(file))) fs.rmSync(path.join(folder, file));
  }
}

async function findReports(root: string, pattern: string): Promise<string[]> {
  const target = resolveInside(root, pattern);
  const stats = ifPresent(() => fs.statSync(target));
  if (stats?.isFile()) return [path.relative(root, target)];
  if (!stats && !isDynamicPattern(pattern)) return [];
  const files = await glob(stats ? path.posix.join(pattern, "**/*.xml") : pattern, {
    cwd: root,
    dot: true,
    followSymbolicLinks: false,
    expandDirectories: false,
    ignore: [".git", ...DEPENDENCY_FOLDERS].map((name) => `**/${name}/**`),
  });
  for (const file of files) resolveInside(root, file);
  return files.sort();
}

function stampOf(file: string): string {
  const { ino, size, mtimeNs } = fs.statSync(file, { bigint: true });
  return `${ino} ${size} ${mtimeNs}`;
}

function isReport(file: string): boolean {
  const descriptor = fs.openSync(file, "r");
  try {
    const head = Buffer.alloc(4096);
    fs.readSync(descriptor, head);
    return head.includes("<testsuite");
  } finally {
    fs.closeSync(descriptor);
  }
}
