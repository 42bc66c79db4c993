import { jsonKey } from "../file-parts.ts";
import { javascript, SCRIPT_EXTENSIONS } from "../javascript/toolchain.ts";
import type { RunnerToolchain } from "../toolchain.ts";

export const mocha: RunnerToolchain = {
  title: "mocha",
  language: javascript,
  extensions: SCRIPT_EXTENSIONS,
  isStartedBy: (program) => program === "mocha" || program === "_mocha",
  command: "mocha",
  origin: { package: "mocha" },
  configuration: [{ names: [".mocharc.*"] }, { names: ["package.json"], part: jsonKey("mocha") }],
  variables: ["MOCHA_*"],
  testVariables: [],
  testQuestions: [],
  loadAdapter: async () => (await import("./runner.ts")).mocha,
};
