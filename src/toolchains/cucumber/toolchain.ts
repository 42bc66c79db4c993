import { javascript } from "../javascript/toolchain.ts";
import type { RunnerToolchain } from "../toolchain.ts";

export const cucumber: RunnerToolchain = {
  title: "cucumber",
  language: javascript,
  extensions: [".feature"],
  isStartedBy: (program) => program === "cucumber-js" || program === "cucumber",
  command: "cucumber-js",
  origin: { package: "@cucumber/cucumber" },
  configuration: [{ names: ["cucumber.*"] }],
  variables: [],
  testVariables: [],
  testQuestions: [],
  loadAdapter: async () => (await import("./runner.ts")).cucumber,
};
