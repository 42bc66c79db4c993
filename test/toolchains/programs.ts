import { spawnSync } from "node:child_process";
import os from "node:os";
import path from "node:path";

export function succeeds(program, ...args) {
  return spawnSync(program, args).status === 0;
}

/** Go's build cache outlives a test file: with an empty one, each would compile the standard library again. */
export const GO_ENV = { GOCACHE: process.env.GOCACHE ?? path.join(os.tmpdir(), "verdict-test-go-build") };
