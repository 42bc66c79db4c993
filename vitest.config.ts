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
      setupFiles: ["test/support/setup.ts"],
      testTimeout: 180_000,
      hookTimeout: 180_000,
    },
  };
}

export default defineConfig({
  test: {
    globalSetup: ["test/support/build.ts"],
    maxWorkers: "100%",
    projects: [
      tier("unit", UNIT),
      tier("main", ["test/**/*.test.ts"], [...UNIT, ...SLOW, ...TOOLS]),
      tier("slow", SLOW),
      tier("tools", TOOLS, [...UNIT, ...SLOW]),
    ],
  },
});
