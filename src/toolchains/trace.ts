/** A function of the project, by where its source starts. Build output is mapped back to its source. */
export interface FunctionRef {
  /** From the repository's root. */
  file: string;
  line: number;
  name: string;
}

/** Stands among a footprint's variables when their names were listed, as `{ ...process.env }` does. */
export const ALL_VARIABLES = "*";

/** Ends a path that stands for the modules of one name: `src/cart.*` changes when `src/cart.cjs` is added. */
export const ANY_MODULE = ".*";

/** Which functions of a module ran, each by the line on which it starts. */
export interface ModuleCalls {
  ran: number[];
  /** Those that were seen not to run. Absent where lines need no source map, so that `ran` can miss none. */
  idle?: number[];
}

/** What some code used while it ran. Paths are from the repository's root, except those in `outside`. */
export interface Footprint {
  /**
   * Modules loaded and files read, in child processes too, and paths that were asked for and were absent. A folder
   * stands here when it was only asked for. Build output stands here only if it could not be led back to its source.
   */
  paths: string[];
  /** Those of `paths` that were only loaded as code, and whose every call was counted. None was read as text. */
  calls?: Record<string, ModuleCalls>;
  /** Folders whose entries were listed. They may be absent. */
  folders: string[];
  /** What the tests wrote or removed in the repository. Unless it was only appended to, it is in `paths` too. */
  writes?: string[];
  /** Build output that was used, and whose sources are in `paths`. */
  built?: string[];
  /** Any file that matches one of these could change the result, though none was read. */
  globs?: string[];
  /** The names of the environment variables that were read, set or not. */
  variables?: string[];
  /** Absolute paths outside the repository that were read or looked for. One that was listed ends in a slash. */
  outside?: string[];
  /** What it used that may answer differently next time, each with a reason to show. */
  unrepeatable?: Partial<Record<"clock" | "random" | "network", string>>;
  /** Why a run of a part of the suite says nothing about the whole, such as a coverage threshold. */
  together?: string;
  /** Why the lists above may be incomplete, such as a child process that could not be traced. */
  unknown?: string;
}

export interface TestTrace {
  /** The functions that it ran, in its `beforeEach` and `afterEach` hooks and its child processes too. */
  functions: FunctionRef[];
  /** The files that it read as data. */
  reads: string[];
}

/** What one test file used. It depends on the suite's `sharedTrace` too. */
export interface FileTrace extends Footprint {
  /** The test file. */
  file: string;
  /** By test id. A test that has no entry was not observed, which does not mean that it ran nothing. */
  tests: Record<string, TestTrace>;
  /** What ran outside the tests, such as imports and `beforeAll` hooks. Any test may assert on its results. */
  setup?: TestTrace;
  /** The fixtures and caches that outlive it and that the tracer cannot look into, such as a connection. Absent if there is none. */
  opaqueFixtures?: string[];
}
