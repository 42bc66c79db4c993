import type { Workspace } from "../../repo/git/workspace.ts";

/** Lets a limited number of judge calls share one clean checkout, and detects when a call has changed it. */
export class CheckoutGuard {
  readonly #limit: number;
  readonly #running = new Set<Promise<unknown>>();
  #admissions: Promise<unknown> = Promise.resolve();
  /** The checkout is or will be changed, so the next call waits for all others and then resets it. */
  #isDirty = false;
  /** The files that already differed when the running calls began. Only an in-place checkout has any. */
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

  /** The files changed during the running calls. We cannot tell which call changed them, so none of them is trusted. */
  async changes(workspace: Workspace): Promise<string[]> {
    const changed = (await workspace.changes()).filter((file) => !this.#before.has(file));
    if (changed.length > 0) this.#isDirty = true;
    return changed;
  }

  async #makeRoom(workspace: Workspace, mayEdit: boolean): Promise<void> {
    while (this.#running.size >= (mayEdit || this.#isDirty ? 1 : this.#limit)) await Promise.race(this.#running);
    if (this.#running.size === 0) {
      await workspace.reset();
      // Nothing undoes an edit in place, and an answer about edited source must not be kept as one about the snapshot.
      if (workspace.inPlace) await workspace.assertUnchanged();
      this.#before = new Set(workspace.inPlace ? await workspace.changes() : []);
      this.#isDirty = mayEdit;
    }
    // Always mark the checkout as used: `changes` cannot see ignored files, and the call may never return.
    workspace.touch();
  }
}
