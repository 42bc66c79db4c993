import os from "node:os";
import { defineConfig } from "vitest/config";

// A file's name gives its tier. `npm test` runs unit and main; .ci/run adds slow and tools.
const UNIT = ["test/**/*.unit.test.ts"];
const SLOW = ["test/**/*.slow.test.ts"];
const TOOLS = ["test/**/*.tools.test.ts", "test/toolchains/*.test.ts"];

function tier(name: string, include: string[], exclude: string[] = []) {
  return {
    test: {
      name,
      include,
      exclude: [...exclude, "test/fixtures/**", "**/node_modules/**"],
      // Loading the source anew for each file would cost more than the unit tests themselves.
      isolate: name !== "unit",
      setupFiles: ["test/support/setup.ts"],
      testTimeout: 180_000,
      hookTimeout: 180_000,
    },
  };
}

export default defineConfig({
  test: {
    globalSetup: ["test/support/build.ts"],
    // Tests often wait for a child process, a timeout or the disk, so one more worker than cores keeps them busy.
    maxWorkers: os.availableParallelism() + 1,
    projects: [
      tier("unit", UNIT),
      tier("main", ["test/**/*.test.ts"], [...UNIT, ...SLOW, ...TOOLS]),
      tier("slow", SLOW),
      tier("tools", TOOLS, [...UNIT, ...SLOW]),
    ],
  },
});
