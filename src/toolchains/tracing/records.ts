import type { SurroundingsUse } from "./surroundings.ts";

/** The file in a run's scratch folder to which traced processes append their records, one JSON object to a line. */
export const RECORDS_FILE = "trace.jsonl";

/** On whose behalf a process is working. */
export type Scope =
  | { file: string; tests: string[] }
  /**
   * The runner, or a process that may have started it. `isServing`: it now loads modules for its workers.
   * `isSearching`: it looks for test files, while it may still be looking for settings.
   */
  | { process: string; isServing?: boolean; isSearching?: boolean };

/**
 * `listing-tree` lists a folder at every depth, and `tree` reads all that is in it. `stat` may tell a size.
 * `text`: any part of a module may matter, since it was read as text or ran before calls were counted.
 */
export type Use = "module" | "text" | "read" | "exists" | "stat" | "listing" | "listing-tree" | "tree" | "write";

/** Paths are absolute. */
export type Observation =
  /** `wasThere`: it is a file, or a folder outside the project, from before the tests began. */
  | { type: "use"; use: Use; path: string; wasThere?: true }
  | ({ type: "surroundings" } & SurroundingsUse)
  | { type: "unknown"; reason: string }
  /** Something began that must send `done`, or what it used is not known. */
  | { type: "expect"; key: string; reason: string }
  | { type: "done"; key: string }
  /** These processes are the runner and what started it. */
  | { type: "runner"; processes: string[] }
  /** Test files of one group run one after another, and share modules and memory. */
  | { type: "group"; group: string }
  /** By script key: the offset and name of each function that ran, and the offsets of those first seen not to. */
  | { type: "calls"; scripts: Record<string, [number, string][]>; idle: Record<string, number[]> }
  /** The functions that ran do not tell which parts of the modules mattered. */
  | { type: "uncounted" }
  /** `transformed` is a file with the text that really ran, where that is not the text at `path`. */
  | { type: "script"; key: string; path: string; transformed?: string };

export type TraceRecord = Observation & { scope: Scope };
