import type { GateEntry } from "../../verify/gate.ts";
import { isBookkeeping, receiptFolders } from "./read/layout.ts";

export const wave: GateEntry = {
  name: "wave",
  summary: "one wave of a WabbleSpec plan, by its number",
  isBookkeeping,
  events: ["wave.completed"],
  folders: receiptFolders,
  load: async () => (await import("./gate.ts")).waveGate,
};
