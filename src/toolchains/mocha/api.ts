// The parts of mocha's API that the preload uses.
import type { EventEmitter } from "node:events";

/** A test or a hook. */
export interface Runnable {
  type?: string;
  title: string;
  file?: string;
  body: string;
  parent?: Suite;
  duration?: number;
  ctx?: { currentTest?: Runnable };
  originalTitle?: string;
  titlePath(): string[];
  currentRetry(): number;
  /** Makes the next attempt of a test. */
  clone(): Runnable;
}

export interface Suite extends EventEmitter {
  pending: boolean;
  tests: Runnable[];
  suites: Suite[];
  addTest(test: Runnable): Suite;
  hasOnly(): boolean;
  filterOnly(): void;
  isPending(): boolean;
}

export interface Mocha {
  files: string[];
  suite: Suite;
  options: { parallel?: boolean; dryRun?: boolean; failZero?: boolean };
  isWorker?: boolean;
  /** Absent before mocha 7.1, where `run` loads the files. */
  loadFilesAsync?(...args: unknown[]): Promise<void>;
  loadFiles(...args: unknown[]): void;
  run(done?: (result: unknown) => void): EventEmitter;
}

export interface MochaExports {
  prototype: Mocha;
  Suite: { prototype: Suite };
  Test: { prototype: Runnable };
}
