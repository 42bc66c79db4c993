import type { Git } from "./git.ts";
import type { Pin } from "./pin.ts";

/** The folder in which commands and judges run: an isolated checkout of a pin or, with `in_place`, the working tree. */
export interface Workspace {
  readonly folder: string;
  readonly pin: Pin;
  readonly inPlace: boolean;
  /** git inside the folder. */
  readonly git: Git;
  /** Notes that something ran here and may have changed files. */
  touch(): void;
  /** Returns to the pin plus what `setup` and `copy` made, if it was touched. In place it changes nothing. */
  reset(): Promise<void>;
  /** Paths changed, added or removed since the last reset, ignored ones aside; `HEAD` if that moved. */
  changes(): Promise<string[]>;
  /** Lets `git show` here reach the commits of other local repositories, named by their object folders. */
  borrow(objectFolders: readonly string[]): Promise<void>;
  /** In place, refuses if the source no longer equals the pin. It is called before each receipt is written. */
  assertStillPinned(): Promise<void>;
  /** Gives the folder back to the cache of warm checkouts. */
  close(): Promise<void>;
}

/** `checkout.setup` did not succeed, so no check can be observed. */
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
