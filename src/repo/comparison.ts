import { memoize } from "../base/collections.ts";
import { unlessRefused } from "../base/errors.ts";
import type { Settings } from "../generated/settings.ts";
import { findBase } from "./base.ts";
import type { ChangedFile, Snapshot } from "./git/snapshot.ts";
import type { Project } from "./project.ts";
import { SETTINGS_FILE, settingsAt } from "./settings.ts";

/** The work, committed or not, against the commit that it began from, file by file. */
export interface Comparison {
  project: Project;
  /** What the user calls the base, such as a branch's name. */
  since: string;
  base: Snapshot;
  head: Snapshot;
  /** Undefined when they are not valid there. */
  baseSettings: Settings | undefined;
  /** Whether the base has a settings file at all. */
  wasSetUp: boolean;
  files: ChangedFile[];
}

/** Compares the working tree with its base, or with the merge base of `since`. */
export async function compareWithBase(project: Project, since: string | undefined): Promise<Comparison> {
  const { name, mergeBase } = await findBase(project, since);
  return compare(project, project.snapshots.commit(mergeBase), await project.snapshots.workingTree(), name);
}

export async function compare(
  project: Project,
  base: Snapshot,
  head: Snapshot,
  since: string = base.commit,
): Promise<Comparison> {
  return { ...(await compareOnce(project, base, head)), since };
}

/** Most subjects have the same base, so each pair of snapshots is compared once, and gives the same `files`. */
const compareOnce = memoize(compareFiles);

async function compareFiles(project: Project, base: Snapshot, head: Snapshot): Promise<Omit<Comparison, "since">> {
  const [baseSettings, before, after] = await Promise.all([settingsAt(base), base.projectFiles(), head.projectFiles()]);
  // `source.ignore` hides no committed change here: a script or a hook that it names still decides verdicts.
  const files = [...new Set([...before.keys(), ...after.keys()])].flatMap((path): ChangedFile[] => {
    if (before.get(path)?.id === after.get(path)?.id || path === SETTINGS_FILE || path === project.events.name)
      return [];
    return [{ path, change: !before.has(path) ? "added" : after.has(path) ? "modified" : "deleted" }];
  });
  return { project, base, head, baseSettings, wasSetUp: before.has(SETTINGS_FILE), files };
}

/** Empty for a file that is absent, or too large to have been written by hand. */
export async function readOrEmpty(snapshot: Snapshot, file: string): Promise<string> {
  return (await unlessRefused(() => snapshot.read(file))) ?? "";
}

/** The text files of a commit that hold this text. */
export async function listFilesHolding({ git, commit }: Snapshot, text: string): Promise<string[]> {
  const { stdout } = await git.run(["grep", "-IlzF", "-e", text, commit]);
  const records = stdout.toString().split("\0").filter(Boolean);
  return records.map((record) => record.slice(`${commit}:`.length));
}

/** Two texts without the lines with which both begin and end. */
export function changedPart(before: string, after: string): { before?: string; after?: string } {
  const [old, now] = [before.split("\n"), after.split("\n")];
  while (old.length > 0 && old[0] === now[0]) {
    old.shift();
    now.shift();
  }
  while (old.length > 0 && old.at(-1) === now.at(-1)) {
    old.pop();
    now.pop();
  }
  return { before: old.join("\n") || undefined, after: now.join("\n") || undefined };
}
