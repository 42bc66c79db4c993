import type { GateEntry } from "../gate.ts";

export const ticket: GateEntry = {
  name: "ticket",
  summary: "not built yet",
  load: async () => ({ subjects: notBuilt, prepare: notBuilt, verify: notBuilt }),
};

export const review: GateEntry = {
  name: "review",
  summary: "not built yet",
  load: async () => ({ subjects: notBuilt, prepare: notBuilt, verify: notBuilt }),
};

export const challenge: GateEntry = {
  name: "challenge",
  summary: "not built yet",
  load: async () => ({ subjects: notBuilt, prepare: notBuilt, verify: notBuilt }),
};

function notBuilt(): never {
  throw new Error("This gate is not built yet.");
}
