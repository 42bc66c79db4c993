import { rust } from "../rust/toolchain.ts";
import { hasTestSubcommand, type RunnerToolchain } from "../toolchain.ts";

export const cargo: RunnerToolchain = {
  title: "cargo test",
  language: rust,
  extensions: [".rs"],
  isStartedBy: (program, args) => program === "cargo" && hasTestSubcommand(args),
  command: "cargo test",
  origin: { module: "test" },
  configuration: [],
  variables: [],
  testVariables: [],
  testQuestions: [],
  loadAdapter: async () => (await import("./runner.ts")).cargo,
};
