import type { GateEntry } from "../../verify/gate.ts";

export const change: GateEntry = {
  name: "change",
  summary: "a branch against its vibekit spec and plan; by default the newest approved spec",
  flags: [
    { usage: "--base <branch>", description: "The branch that this one started from" },
    { usage: "--plan <path>", description: "The plan that implements the spec" },
    { usage: "--fix", description: "Let the judge fix the findings that cannot change behaviour" },
    { usage: "--no-commit", description: "With --fix, leave the fix as a patch" },
  ],
  load: async () => (await import("./gate.ts")).changeGate,
};
