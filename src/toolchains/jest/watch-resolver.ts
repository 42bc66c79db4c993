import path from "node:path";
import type { Recorder } from "../tracing/recorder.ts";

type Resolver = { getModuleID(...args: unknown[]): string };

let isWatching = false;

/**
 * Records the modules that Jest finds and may never load: `jest.mock` with a factory fails once its file is gone.
 * The resolver is native and keeps its answers, so watching `fs` does not show them.
 */
export function watchResolver(recorder: Recorder): void {
  if (isWatching) return;
  isWatching = true;
  const copies = Object.keys(require.cache).filter((file) => file.endsWith("/jest-resolve/build/index.js"));
  for (const copy of copies) {
    const resolver: Resolver = require(copy).default.prototype;
    const { getModuleID } = resolver;
    resolver.getModuleID = function (...args) {
      const id = getModuleID.apply(this, args);
      for (const file of id.split(path.delimiter).filter(path.isAbsolute)) recorder.use("exists", file);
      return id;
    };
  }
}
