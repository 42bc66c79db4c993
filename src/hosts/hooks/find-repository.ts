import fs from "node:fs";
import path from "node:path";
import { unlessRefused } from "../../base/errors.ts";
import { Repository } from "../../repo/git/repository.ts";
import { SETTINGS_FILE } from "../../repo/settings.ts";
import { HookState } from "./state.ts";

/**
 * The repository that a session works on. An agent may stop inside a submodule or a clone that lies within the project,
 * so the one where its turn began comes first, and then the nearest that has settings.
 */
export async function findSessionRepository(cwd: string, session: string): Promise<Repository> {
  const innermost = await Repository.open(cwd);
  let withSettings: Repository | undefined;
  for (let repository: Repository | undefined = innermost; repository; repository = await openOuter(repository)) {
    if (new HookState(repository).turn(session)?.settings) return repository;
    if (fs.existsSync(path.join(repository.root, SETTINGS_FILE))) withSettings ??= repository;
  }
  return withSettings ?? innermost;
}

/** A linked worktree often lies inside the main one, but it is where the work is. */
async function openOuter({ root, gitDir, commonDir }: Repository): Promise<Repository | undefined> {
  if (gitDir !== commonDir || root === path.dirname(root)) return undefined;
  const outer = await unlessRefused(() => Repository.open(path.dirname(root)));
  return outer && outer.root.length < root.length ? outer : undefined;
}
