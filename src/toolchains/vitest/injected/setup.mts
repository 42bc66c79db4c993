// The first setup file of each test file. vitest evaluates it anew each time, so the probe is loaded past vitest.
import { beforeAll, beforeEach, expect, inject } from "vitest";

// In the `vm` pools an import gives an imitation of `createRequire`.
const { createRequire } = process.getBuiltinModule?.("node:module") ?? (await import("node:module"));
const probe: string = inject("verdictProbe" as never);

createRequire(probe)(probe).followFile({ beforeAll, beforeEach, expect }, Reflect.get(globalThis, "__vitest_worker__"));
