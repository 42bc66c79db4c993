import { GATES } from "../gates/list.ts";
import { recordedTargets, type Selection } from "../gates/select.ts";
import { DONE_GATE } from "../ledger/paths.ts";
import type { Project } from "../repo/project.ts";

// The ledger holds the answers of `done` beside the runs of the gates. Commands that read all of it find both here.

export const RECORDED_GATES: readonly string[] = [...GATES.map(({ name }) => name), DONE_GATE];

/** The words after `done`, which name branches. Undefined if the selection is not about `done`. */
export function doneWords({ gate, subjects = [] }: Selection): readonly string[] | undefined {
  if (gate !== undefined) return gate === DONE_GATE ? subjects : undefined;
  return subjects[0] === DONE_GATE ? subjects.slice(1) : undefined;
}

/** The subjects that have receipts: the named ones, those of the named gate, or all. */
export async function recordedSubjects(
  project: Project,
  selection: Selection,
): Promise<{ name: string; subject: string }[]> {
  const ofDone = (subjects: readonly string[]) => subjects.map((subject) => ({ name: DONE_GATE, subject }));
  const branches = doneWords(selection);
  if (branches) return ofDone(branches.length > 0 ? branches : project.ledger.subjects(DONE_GATE));
  const isAll = selection.gate === undefined && !selection.subjects?.length;
  return [...(await recordedTargets(project, selection)), ...ofDone(isAll ? project.ledger.subjects(DONE_GATE) : [])];
}
