import type { GateEntry } from "../../verify/gate.ts";

export const issue: GateEntry = {
  name: "issue",
  summary: 'Docket issues by their ids, a branch, files, "staged" or "uncommitted"',
  flags: [
    { usage: "--criteria <file>", description: "Read acceptance criteria from this Markdown file" },
    { usage: "--command <command>", description: "A mandatory verification command; may repeat", repeats: true },
    { usage: "--base <branch>", description: "The branch that the change is measured from" },
    { usage: "--depth <depth>", description: "light or full; by default the change decides" },
    { usage: "--paired", description: "Run two independent verifiers and merge their reports" },
    { usage: "--post", description: "Comment on the issue, and reopen it on BLOCK" },
    { usage: "--as <role>", description: "The calling agent; only @sdet may verify" },
  ],
  recognises: (word) => /^DKT-\d+(?:,DKT-\d+)*$/.test(word),
  isBookkeeping: (path) => path.startsWith(".docket/"),
  load: async () => (await import("./gate.ts")).issueGate,
};
