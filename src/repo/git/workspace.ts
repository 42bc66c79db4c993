import type { Shell } from "../../base/process.ts";
import type { Git } from "./git.ts";
import type { Snapshot } from "./snapshot.ts";

/** The folder in which commands and judges run: an isolated checkout of a snapshot or, with `in_place`, the working tree. */
export interface Workspace {
  readonly folder: string;
  readonly snapshot: Snapshot;
  readonly inPlace: boolean;
  /** What the snapshot has and the folder lacks, in sentences for the receipt. */
  readonly warnings: readonly string[];
  /** Whether `setup` or `build` may put the project's own code among the installed packages, where no trace looks. */
  readonly installsSource?: boolean;
  /** The tracked files that `setup` or `build` wrote, and so may have made from other source. */
  readonly rewritten?: readonly string[];
  /** The outermost paths that git does not hold, and that `copy`, `setup` or `build` put there. Absent in place. */
  readonly placed?: readonly string[];
  /** The folders of installed packages, at any depth. */
  readonly dependencyFolders?: readonly string[];
  /** The outermost folders that `build` makes among those packages. */
  readonly generatedFolders?: readonly string[];
  /** A folder that lasts as long as the checkout, for what confined runs leave to each other. No other run reads it. */
  readonly confinedCache?: string;
  /** Does `work` while the files that came from the working tree, such as `.env`, hold no values. Absent in place. */
  withoutSecrets?<T>(work: () => Promise<T>): Promise<T>;
  /** git inside the folder. */
  readonly git: Git;
  /** Notes that something ran here and may have changed files. */
  touch(): void;
  /**
   * Builds again after a source file was edited in the folder, with the old output removed first. It runs nothing
   * where nothing is built from source. Rejects with `SetupFailure`.
   */
  rebuild(shell: Shell): Promise<void>;
  /** Returns to the snapshot plus what `copy`, `setup` and `build` made, if it was touched. In place it changes nothing. */
  reset(): Promise<void>;
  /** Paths changed, added or removed since the last reset, ignored ones aside; `HEAD` if that moved. */
  changes(): Promise<string[]>;
  /** Lets `git show` here reach the commits of other local repositories, named by their object folders. */
  borrow(objectFolders: readonly string[]): Promise<void>;
  /** In place, refuses if the source no longer equals the snapshot. It is called before each receipt is written. */
  assertUnchanged(): Promise<void>;
  /** Gives the folder back to the cache of warm checkouts. */
  close(): Promise<void>;
}

/** `checkout.setup` or `checkout.build` did not succeed, so no check can be observed. */
export class SetupFailure extends Error {
  override readonly name = "SetupFailure";
  readonly command: string;
  readonly output: string;

  constructor(message: string, command: string, output: string) {
    super(message);
    this.command = command;
    this.output = output;
  }
}
