import { wholeIf } from "../file-parts.ts";
import { configurationNames, javascript, SCRIPT_EXTENSIONS } from "../javascript/toolchain.ts";
import type { RunnerToolchain } from "../toolchain.ts";

export const vitest: RunnerToolchain = {
  title: "vitest",
  language: javascript,
  extensions: SCRIPT_EXTENSIONS,
  isStartedBy: (program) => program === "vitest",
  command: "vitest run",
  origin: { package: "vitest" },
  configuration: [
    { names: configurationNames("vitest") },
    { names: ["vite.config.*"], part: wholeIf(/\btest\s*[:\]]/) },
  ],
  variables: ["VITEST_*", "VITE_*"],
  testVariables: ["VITEST*"],
  testQuestions: [/typeof (?:vi|describe)\b/],
  loadAdapter: async () => (await import("./runner.ts")).vitest,
};
