import { digestOf } from "../../base/digest.ts";
import { readText } from "../../base/files.ts";
import type { ChangeBase, ChangeFile } from "../../generated/change.ts";
import type { Pin } from "../../repo/git/pin.ts";
import type { Project } from "../../repo/project.ts";
import { SETTINGS_FILE } from "../../repo/settings.ts";

// The settings say what is run and what is source, so a branch that edits them edits its own gate.

export interface Diffed {
  /** Source by the base's settings or by today's, and the settings file itself. */
  files: ChangeFile[];
  hasUncommittedSettings: boolean;
}

/** The files that differ from the merge base, with their counts of lines. */
export async function diffFromBase(project: Project, pin: Pin, { merge_base }: ChangeBase): Promise<Diffed> {
  const { pins, root } = project;
  const hasUncommittedSettings = readText(root, SETTINGS_FILE) !== (await pin.read(SETTINGS_FILE));
  const { git, commit } = hasUncommittedSettings ? await pins.overlay(pin, root, [SETTINGS_FILE]) : pin;
  const records = await git.records(["diff-tree", "-r", "-z", "--no-renames", "--numstat", merge_base, commit]);
  const changed = records.map((record): ChangeFile => {
    const [added, removed, ...name] = record.split("\t");
    return { path: name.join("\t"), ...(added !== "-" && { added: Number(added), removed: Number(removed) }) };
  });
  const wasSource = await project.sourceFilterAt(pins.commit(merge_base));
  const files = changed.filter(({ path }) => path === SETTINGS_FILE || pin.isSource(path) || wasSource(path));
  return { files, hasUncommittedSettings };
}

/** Covers what the digest of the source cannot: the settings file, and the files of the diff that it hides. */
export async function digestNonSource({ root }: Project, pin: Pin, files: readonly ChangeFile[]): Promise<string> {
  const hidden = files.filter(({ path }) => path !== SETTINGS_FILE && !pin.isSource(path));
  const listing = hidden.length > 0 ? await pin.files() : undefined;
  return digestOf({
    inUse: readText(root, SETTINGS_FILE),
    committed: await pin.read(SETTINGS_FILE),
    hidden: hidden.map(({ path }) => [path, listing?.get(path)?.id ?? null]),
  });
}
