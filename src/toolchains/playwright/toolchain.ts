import { configurationNames, javascript, SCRIPT_EXTENSIONS } from "../javascript/toolchain.ts";
import { hasTestSubcommand, type RunnerToolchain } from "../toolchain.ts";

export const playwright: RunnerToolchain = {
  title: "playwright",
  language: javascript,
  extensions: SCRIPT_EXTENSIONS,
  isStartedBy: (program, args) => program === "playwright" && hasTestSubcommand(args),
  command: "playwright test",
  origin: { package: "@playwright/test" },
  configuration: [{ names: configurationNames("playwright") }],
  variables: [],
  testVariables: ["TEST_WORKER_INDEX"],
  testQuestions: [],
  loadAdapter: async () => (await import("./runner.ts")).playwright,
};
