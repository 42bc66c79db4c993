import { wholeIf } from "../file-parts.ts";
import { javascript, SCRIPT_EXTENSIONS } from "../javascript/toolchain.ts";
import { hasTestSubcommand, type RunnerToolchain } from "../toolchain.ts";

export const bun: RunnerToolchain = {
  title: "bun",
  language: javascript,
  extensions: SCRIPT_EXTENSIONS,
  isStartedBy: (program, args) => program === "bun" && hasTestSubcommand(args),
  command: "bun test",
  origin: { module: "bun:test" },
  configuration: [{ names: ["bunfig.toml"], part: wholeIf(/\btest\s*[:\]]/) }],
  variables: [],
  testVariables: [],
  testQuestions: [],
  loadAdapter: async () => (await import("./runner.ts")).bun,
};
