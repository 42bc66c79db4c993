import type { Suite } from "../generated/settings.ts";

/** How one language's part of a project is installed and tested. */
export interface Stack {
  manager?: string;
  setup?: string;
  copy?: string;
  /** Its name is the runner's. */
  suite?: Suite & { name: string };
  /** What the user must do before it works. */
  needs?: string[];
}

/** A folder of the project. Paths are relative to it. */
export interface Folder {
  path: string;
  /** The files that git tracks or would. */
  files: string[];
  exists(file: string): boolean;
  /** Empty when there is no such file. */
  read(file: string): string;
  isIgnored(file: string): Promise<boolean>;
}
