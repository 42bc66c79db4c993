/** What the adapter asks of the target runner. Paths are absolute, with links resolved. */
export interface LauncherRequest {
  /** The launcher appends a `BinaryRecord` to this file before each test binary, and another after it. */
  records: string;
  only?: string[];
  /** The target runner that the project's environment had set. */
  runner: string[];
}

/** One run of a test binary. */
export interface BinaryRecord {
  /** The same in both records of a run. */
  key: string;
  binary: string;
  /** The files that it was compiled from, the crate's root first. */
  sources: string[];
  /** All of its tests, whatever the filter. Absent for a binary with a harness of its own. */
  listed?: string[];
  ending?: {
    /** "exit code 101" or "SIGABRT"; absent after a success. */
    failure?: string;
    /** What the harness wrote to its `--logfile`: a line for each test that ended. */
    log: string;
    output: string;
  };
}
