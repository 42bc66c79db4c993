import { stringsIn } from "../../base/collections.ts";
import type { GateEntry, SpecSource } from "../../verify/gate.ts";

// Reports and their index; then what SpecScore's own tools keep beside the event log.
const BOOKKEEPING =
  /^spec\/features\/.+\/_verify\/(?:README|[0-9a-f]{4,64})\.md$|^\.specscore\/(?:event-outbox\/|\.events-merge-)/;

export const feature: GateEntry<SpecSource> = {
  name: "feature",
  summary: "a SpecScore Feature, by its slug",
  recognises: () => true,
  isBookkeeping: (path) => BOOKKEEPING.test(path),
  events: ["implement.completed", "implement.batch-completed"],
  answeredBy: ({ payload, artifact }) =>
    stringsIn([payload.feature_slug, artifact.type === "feature" ? artifact.id : []])[0],
  load: async () => (await import("./gate.ts")).featureGate,
};
