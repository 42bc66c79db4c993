import { javascript, SCRIPT_EXTENSIONS } from "../javascript/toolchain.ts";
import type { RunnerToolchain } from "../toolchain.ts";

export const node: RunnerToolchain = {
  title: "node --test",
  language: javascript,
  extensions: SCRIPT_EXTENSIONS,
  isStartedBy: (program, args) => (program === "node" || program === "tsx") && args.includes("--test"),
  command: "node --test",
  origin: { module: "node:test" },
  configuration: [],
  variables: [],
  testVariables: ["NODE_TEST_CONTEXT"],
  testQuestions: [],
  loadAdapter: async () => (await import("./runner.ts")).node,
};
