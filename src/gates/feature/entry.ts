import type { GateEntry } from "../../verify/gate.ts";

// Reports and their index; then what SpecScore's own tools keep beside the event log.
const BOOKKEEPING =
  /^spec\/features\/.+\/_verify\/(?:README|[0-9a-f]{4,64})\.md$|^\.specscore\/(?:event-outbox\/|\.events-merge-)/;

export const feature: GateEntry = {
  name: "feature",
  summary: "a SpecScore Feature, by its slug",
  standing: true,
  recognises: () => true,
  isBookkeeping: (path) => BOOKKEEPING.test(path),
  events: ["implement.completed", "implement.batch-completed"],
  load: async () => (await import("./gate.ts")).featureGate,
};
