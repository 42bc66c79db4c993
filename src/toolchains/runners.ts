import type { Suite } from "../generated/settings.ts";
import type { TestRunner } from "./runner.ts";

export type RunnerName = NonNullable<Suite["runner"]>;

/** Each adapter is loaded only when a suite uses it. */
export const RUNNERS: Record<RunnerName, () => Promise<TestRunner>> = {
  vitest: async () => (await import("./vitest/runner.ts")).vitest,
  jest: async () => (await import("./jest/runner.ts")).jest,
  node: async () => (await import("./node/runner.ts")).node,
  mocha: async () => (await import("./mocha/runner.ts")).mocha,
  playwright: async () => (await import("./playwright/runner.ts")).playwright,
  bun: async () => (await import("./bun/runner.ts")).bun,
  cucumber: async () => (await import("./cucumber/runner.ts")).cucumber,
  pytest: async () => (await import("./pytest/runner.ts")).pytest,
  go: async () => (await import("./go/runner.ts")).go,
  cargo: async () => (await import("./cargo/runner.ts")).cargo,
};
