import type { GateEntry } from "../gate.ts";

export const doc: GateEntry = {
  name: "doc",
  summary: "not built yet",
  load: async () => ({ subjects: notBuilt, prepare: notBuilt, verify: notBuilt }),
};

function notBuilt(): never {
  throw new Error("This gate is not built yet.");
}
