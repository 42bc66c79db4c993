import type { GateEntry } from "../../verify/gate.ts";

// Signals, logs and verdict files; then tickets, whose requirements count with their criteria and whose status does not.
const BOOKKEEPING = /^vault\/(?:agents\/[^/]+\/[^/]+\.(?:md|log)|tickets\/[^/]+\.md)$/;

export const ticket: GateEntry = {
  name: "ticket",
  summary: "a vault ticket, by its id; by default the one picked up last",
  flags: [
    { usage: "--ticket <id>", description: "The ticket, in place of the argument" },
    { usage: "--range <range>", description: "The commits that hold the work, such as main..HEAD" },
  ],
  recognises: (word) => /^TCK-\w+-\d+$/i.test(word),
  isBookkeeping: (path) => BOOKKEEPING.test(path),
  folders: () => ["vault/agents/logs"],
  load: async () => (await import("./gate.ts")).ticketGate,
};

export const review: GateEntry = {
  name: "review",
  summary: "Review commits or a pull request for craft, and against a spec or plan",
  command: "review [range]",
  flags: [
    { usage: "--against <doc>", description: "First check that the work is what this spec or plan asks for" },
    { usage: "--pr <n>", description: "A pull request, read through gh" },
  ],
  load: async () => (await import("./review/gate.ts")).reviewGate,
};

export const challenge: GateEntry = {
  name: "challenge",
  summary: "Challenge a spec or plan before it is built: Proceed, Revise or Rethink",
  command: "challenge <doc>",
  flags: [{ usage: "--intent <text>", description: "The original request, which only the second pass is given" }],
  load: async () => (await import("./challenge/gate.ts")).challengeGate,
};
