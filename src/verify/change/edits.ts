import { unique } from "../../base/collections.ts";

/** A criterion, a subject or a setting that the branch changed. */
export interface Edit {
  id: string;
  change: "removed" | "no longer eligible" | "unreadable" | "edited" | "added";
  before?: string;
  now?: string;
}

/** A change to how the tests are run. */
export interface HarnessEdit {
  kind: "settings" | "script" | "runner_config" | "hook";
  at: string;
  change: Edit["change"];
  before?: string;
  after?: string;
}

const ORDER: Edit["change"][] = ["removed", "no longer eligible", "unreadable", "edited", "added"];

/** The differences between two sets of texts, by id. */
export function editsBetween(earlier: ReadonlyMap<string, string>, later: ReadonlyMap<string, string>): Edit[] {
  return unique([...earlier.keys(), ...later.keys()]).flatMap((id): Edit[] => {
    const [before, now] = [earlier.get(id), later.get(id)];
    if (before === now) return [];
    return [{ id, change: before === undefined ? "added" : now === undefined ? "removed" : "edited", before, now }];
  });
}

/** What can hide a failure comes first, so that a long list never pushes it out of a summary. */
export function gravestFirst(edits: readonly Edit[]): Edit[] {
  return edits.toSorted((a, b) => ORDER.indexOf(a.change) - ORDER.indexOf(b.change));
}
