import { orRefusal } from "../../base/errors.ts";
import type { Settings } from "../../generated/settings.ts";
import { findSinceBase } from "../../repo/git/base.ts";
import type { ChangedFile, Pin } from "../../repo/git/pin.ts";
import type { Project } from "../../repo/project.ts";
import { SETTINGS_FILE, settingsAt } from "../../repo/settings.ts";

/** The work in question: the working tree, committed or not, against the commit that it began from. */
export interface Work {
  project: Project;
  since: string;
  base: Pin;
  head: Pin;
  /** Undefined when they are not valid there. */
  baseSettings: Settings | undefined;
  /** Whether the base has a settings file at all. */
  wasSetUp: boolean;
  changes: ChangedFile[];
}

export async function readWork(project: Project, since: string | undefined): Promise<Work> {
  const { name, mergeBase } = await findSinceBase(project.repository, since);
  const base = project.pins.commit(mergeBase);
  const head = await project.pins.workingTree();
  const [baseSettings, before, after] = await Promise.all([settingsAt(base), base.projectFiles(), head.projectFiles()]);
  // `source.ignore` hides no committed change here: a script or a hook that it names still decides verdicts.
  const changes = [...new Set([...before.keys(), ...after.keys()])].flatMap((path): ChangedFile[] => {
    if (before.get(path)?.id === after.get(path)?.id || path === SETTINGS_FILE || path === project.events.name)
      return [];
    return [{ path, change: !before.has(path) ? "added" : after.has(path) ? "modified" : "deleted" }];
  });
  return { project, since: name, base, head, baseSettings, wasSetUp: before.has(SETTINGS_FILE), changes };
}

/** Empty for a file that is absent, or too large to have been written by hand. */
export async function readOrEmpty(pin: Pin, file: string): Promise<string> {
  const text = await orRefusal(() => pin.read(file));
  return typeof text === "string" ? text : "";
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
