import type { GateEntry } from "../../verify/gate.ts";

// Signals, logs and verdict files; then tickets, whose requirements count with their criteria and whose status does not.
const BOOKKEEPING = /^vault\/(?:agents\/[^/]+\/[^/]+\.(?:md|log)|tickets\/[^/]+\.md)$/;

export const ticket: GateEntry = {
  name: "ticket",
  summary: "a mission-control ticket, by its id; by default the one that was started last",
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
  summary: "Have the judge review commits or a pull request",
  command: "review [range]",
  flags: [
    { usage: "--against <doc>", description: "First check that the work is what this spec or plan asks for" },
    { usage: "--pr <n>", description: "A pull request, read through gh" },
  ],
  load: async () => (await import("./review/gate.ts")).reviewGate,
};

export const challenge: GateEntry = {
  name: "challenge",
  summary: "Have the judge criticise a spec or a plan before it is built",
  command: "challenge <doc>",
  flags: [{ usage: "--intent <text>", description: "The original request, to compare the document with" }],
  load: async () => (await import("./challenge/gate.ts")).challengeGate,
};
