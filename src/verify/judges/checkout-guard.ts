import type { Workspace } from "../../repo/git/workspace.ts";

/** Lets a limited number of calls share a pristine checkout, and tells each whether it stayed so. */
export class CheckoutGuard {
  readonly #limit: number;
  readonly #running = new Set<Promise<unknown>>();
  #admissions: Promise<unknown> = Promise.resolve();
  /** The checkout is or will be changed, so the next call waits for all others and then resets it. */
  #spoiled = false;
  /** What already differed when the running calls began; only in place is there anything. */
  #before = new Set<string>();

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Runs `work` when its turn comes. Work that may edit runs alone. */
  async run<T>(workspace: Workspace, mayEdit: boolean, work: () => Promise<T>): Promise<T> {
    const admitted = this.#admissions.then(async () => {
      await this.#makeRoom(workspace, mayEdit);
      const result = work();
      const ended: Promise<unknown> = result.catch(() => {}).then(() => this.#running.delete(ended));
      this.#running.add(ended);
      return { result };
    });
    this.#admissions = admitted.catch(() => {});
    return (await admitted).result;
  }

  /** What changed under the running calls. With several, the one that did it cannot be told, so none is trusted. */
  async changes(workspace: Workspace): Promise<string[]> {
    const changed = (await workspace.changes()).filter((file) => !this.#before.has(file));
    if (changed.length > 0) this.#spoiled = true;
    return changed;
  }

  async #makeRoom(workspace: Workspace, mayEdit: boolean): Promise<void> {
    while (this.#running.size >= (mayEdit || this.#spoiled ? 1 : this.#limit)) await Promise.race(this.#running);
    if (this.#running.size === 0) {
      await workspace.reset();
      // Nothing undoes an edit in place, and an answer about edited source must not be kept as one about the snapshot.
      if (workspace.inPlace) await workspace.assertUnchanged();
      this.#before = new Set(workspace.inPlace ? await workspace.changes() : []);
      this.#spoiled = mayEdit;
    }
    // Whatever the call does: `changes` cannot see ignored files, and the call may never return.
    workspace.touch();
  }
}
