import { unique } from "../base/collections.ts";
import { unlessRefused } from "../base/errors.ts";
import { ownerOf } from "../repo/git/claims.ts";
import type { Project } from "../repo/project.ts";
import type { DeadBinding } from "../specs/bindings/binding.ts";
import { BINDINGS_FILE, readEntriesAt } from "../specs/bindings/file.ts";
import { DOCUMENT_ID, parseFilesWithDocumentIds } from "../specs/bindings/find.ts";
import { writtenIds } from "../specs/bindings/markers.ts";
import { TestSources } from "../specs/bindings/sources.ts";
import { type BoundSubject, findCriterionTarget, readBoundSubject } from "./find-criterion.ts";

/** The bindings of the whole repository that lead nowhere. `subjects` are those that have been read already. */
export async function findDeadBindings(project: Project, subjects: readonly BoundSubject[]): Promise<DeadBinding[]> {
  const snapshot = await project.snapshots.workingTree();
  const files = await parseFilesWithDocumentIds(TestSources.open(snapshot));
  const written = [
    ...writtenIds(files).filter(({ id }) => DOCUMENT_ID.test(id)),
    ...(await readEntriesAt(snapshot)).map(({ id }) => ({ id, at: BINDINGS_FILE })),
  ];
  const ids = written.map(({ id }) => id);
  const all = await withNamedSubjects(project, subjects, ids);
  const live = new Set(
    all.flatMap(({ found }) => [...found.names.keys(), ...[...found.entries.keys()].map(({ id }) => id)]),
  );
  const owners = new Set(all.flatMap(({ found }) => found.criteria.map(({ id }) => ownerOf(id))));
  // An issue or a ticket may be out of reach here, which does not make its bindings dead.
  const withoutSpec = written.filter(({ id }) => !live.has(id) && !owners.has(ownerOf(id)) && DOCUMENT_ID.test(id));
  const brokenTests = all
    .flatMap(({ found }) => found.bindings)
    .filter(({ origin, test }) => origin === "file" && !test?.declaration);
  return [
    ...all.flatMap(({ found }) => found.dead).filter(({ id }) => !live.has(id)),
    ...withoutSpec.map(({ id, at }) => ({
      id,
      at,
      message: `${id} is bound, but ${ownerOf(id)} is gone or has no criteria.`,
    })),
    ...brokenTests.map(({ criterion, target }) => ({
      id: criterion,
      at: BINDINGS_FILE,
      message: `${criterion} is bound to ${target}, but there is no such test.`,
    })),
  ];
}

/** Adds the subjects that these ids name, where they can be read: a spec need not be listed to be bound. */
export async function withNamedSubjects(
  project: Project,
  subjects: readonly BoundSubject[],
  ids: readonly string[],
): Promise<BoundSubject[]> {
  const all = [...subjects];
  const tried = new Set(subjects.flatMap(({ found }) => found.criteria.map(({ id }) => ownerOf(id))));
  for (const id of unique(ids)) {
    if (tried.has(ownerOf(id))) continue;
    tried.add(ownerOf(id));
    const subject = await unlessRefused(async () => readBoundSubject(project, await findCriterionTarget(project, id)));
    if (subject) all.push(subject);
  }
  return all;
}
