import type { GateEntry } from "../gate.ts";

export const wave: GateEntry = {
  name: "wave",
  summary: "not built yet",
  load: async () => ({ subjects: notBuilt, prepare: notBuilt, verify: notBuilt }),
};

function notBuilt(): never {
  throw new Error("This gate is not built yet.");
}
