/** What the adapter asks of the `go` shim. Paths are absolute, with links resolved. */
export interface ShimRequest {
  root: string;
  /** The shim appends every event to this file. */
  events: string;
  /** The folders of the packages to test. */
  folders?: string[];
  /** A pattern for `-run` that matches the tests of the requested files. */
  pattern?: string;
  /** For a proof: the folder that keeps the test binaries between its runs. */
  builds?: string;
  trace?: TraceRequest;
}

export interface TraceRequest {
  /** The source of the probe, and the file that it appends to. */
  probe: string;
  accesses: string;
  /** The shim appends a `TracedPackage` to this file for each package that it tested. */
  packages: string;
  /** Whether to find the functions that each test runs: in all test files, or in these. */
  functions: boolean | string[];
}

export interface TracedPackage {
  folder: string;
  /** The packages of the repository that its test binary is built from, itself included. */
  sources: SourcePackage[];
  unknown?: string;
  /** By the name of a top-level test: the blocks that it ran, each as a file and a line. */
  covered?: Record<string, [file: string, line: number][]>;
}

export interface SourcePackage {
  importPath: string;
  folder: string;
  /** Its `//go:embed` patterns. */
  embeds: string[];
  usesC: boolean;
}
