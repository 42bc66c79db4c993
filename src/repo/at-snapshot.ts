import type { Settings } from "../generated/settings.ts";
import type { Snapshot } from "./git/snapshot.ts";
import { Snapshots } from "./git/snapshots.ts";
import type { Project } from "./project.ts";

class FixedSnapshots extends Snapshots {
  readonly #snapshot: Snapshot;

  constructor(project: Project, snapshot: Snapshot) {
    super(project.repository, project.isSource);
    this.#snapshot = snapshot;
  }

  override async head(): Promise<Snapshot> {
    return this.#snapshot;
  }

  override async workingTree(): Promise<Snapshot> {
    return this.#snapshot;
  }
}

/** Lets a gate read its subjects as if this snapshot were checked out and committed. */
export function projectAt(project: Project, snapshot: Snapshot, settings: Settings = project.settings): Project {
  return { ...project, settings, snapshots: new FixedSnapshots(project, snapshot) };
}
