import { jsonKey } from "../file-parts.ts";
import { configurationNames, javascript, SCRIPT_EXTENSIONS } from "../javascript/toolchain.ts";
import type { RunnerToolchain } from "../toolchain.ts";

export const jest: RunnerToolchain = {
  title: "jest",
  language: javascript,
  extensions: SCRIPT_EXTENSIONS,
  isStartedBy: (program) => program === "jest",
  command: "jest",
  origin: { package: "jest" },
  configuration: [{ names: configurationNames("jest") }, { names: ["package.json"], part: jsonKey("jest") }],
  variables: ["JEST_*"],
  testVariables: ["JEST_WORKER_ID"],
  testQuestions: [/typeof jest\b/],
  loadAdapter: async () => (await import("./runner.ts")).jest,
};
