import path from "node:path";
import { GATES } from "../gates/list.ts";
import type { Settings } from "../generated/settings.ts";
import { Repository } from "../repo/git/repository.ts";
import { loadProject, type Project } from "../repo/project.ts";
import { describeUnreadSettings, findUnreadSettings } from "../repo/settings.ts";

/** What every call of the library takes. */
export interface CallOptions {
  /** Any folder in the repository. Default: the current one. */
  cwd?: string;
  /** Aborting stops commands and judges. A run that has no receipt yet leaves nothing. */
  signal?: AbortSignal;
  /** Receives progress, a line at a time. */
  onProgress?: (line: string) => void;
}

/** The repository that a call works on. */
export interface ProjectInfo {
  root: string;
  cwd: string;
  settings: Settings;
}

/** For calls that must work while the settings are broken. */
export function openRepository({ cwd = "." }: CallOptions): Promise<Repository> {
  return Repository.open(path.resolve(cwd));
}

export async function openProject(options: CallOptions, readOnly = false): Promise<Project> {
  return openProjectIn(await openRepository(options), options, readOnly);
}

export async function openProjectIn(
  repository: Repository,
  { cwd = ".", onProgress }: CallOptions,
  readOnly = false,
): Promise<Project> {
  const folder = path.resolve(cwd);
  if (onProgress)
    for (const line of describeUnreadSettings(await findUnreadSettings(repository, folder))) onProgress(line);
  return readProject(repository, folder, readOnly);
}

/** Reads a known repository afresh: its settings, its HEAD and its ledger. */
export function readProject(repository: Repository, cwd: string, readOnly = false): Promise<Project> {
  return loadProject(repository.reopen(), {
    cwd,
    readOnly,
    isBookkeeping: (file, settings) => GATES.some((entry) => entry.isBookkeeping?.(file, settings)),
  });
}

export function progressOf({ onProgress }: CallOptions): (line: string) => void {
  return onProgress ?? (() => {});
}
