import { oneLine } from "../base/text.ts";
import type { Decision, Receipt } from "../generated/receipt.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";
import type { Project } from "../repo/project.ts";
import type { Bindable } from "../specs/bindings/binding.ts";

// A receipt of format 1 holds neither a criterion's bindings nor its own words. These functions recover both.

const LEFT_BEHIND = /^The list was renumbered|was bound when that id meant/;

/** Whether a renumbering had left a criterion's tests behind. Format 1 recorded that only in its message. */
export function hasLostBindings({ format, criteria }: Receipt): boolean {
  return format === 1 && criteria.some(({ justification }) => LEFT_BEHIND.test(justification));
}

/** Format 1 kept a criterion's text only with its label and titles. */
export function withOwnWords(decisions: readonly Decision[], now: readonly Bindable[]): Bindable[] {
  const longestFirst = now.flatMap(({ words }) => words ?? []).sort((a, b) => b.length - a.length);
  return decisions.map(({ id, text }) => {
    const same = now.find((criterion) => oneLine(criterion.text) === oneLine(text));
    return {
      id,
      text,
      words: same ? same.words : longestFirst.find((words) => oneLine(text).endsWith(oneLine(words))),
    };
  });
}

/** After a squash the verified commit may be gone. Today's tests then stand in, which can only withhold a pass. */
export async function snapshotOfReceipt({ repository, snapshots }: Project, { revision }: Receipt): Promise<Snapshot> {
  const commit = await repository.git.resolveCommit(revision);
  return commit ? snapshots.commit(commit) : snapshots.workingTree();
}
