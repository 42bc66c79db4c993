import { orRefusal, Refusal } from "../../base/errors.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import { readSpecCached } from "../../specs/read.ts";
import type { Criterion } from "../../verify/deciding/criterion.ts";
import { criteriaOf } from "./criteria.ts";

// One spec can stand in several files: in OpenSpec a change holds a delta of it, which archiving merges and files away.

const DELTA = /(?<=^|\/)changes\/(?:archive\/)?[^/]+\/(?=specs\/)/;
const ARCHIVED = /(?<=(?:^|\/)changes\/)archive\/(?:\d{4}-\d\d-\d\d-)?/;

/** The spec that a delta changes; any other file stands for itself. */
export function specOfOwner(file: string): string {
  return file.replace(DELTA, "");
}

export function isInArchive(file: string): boolean {
  return DELTA.test(file) && ARCHIVED.test(file);
}

/** Where a delta went when its change was archived. */
function archivedCopy(files: Iterable<string>, delta: string): string | undefined {
  if (!DELTA.test(delta)) return undefined;
  return [...files].findLast((file) => file !== delta && file.replace(ARCHIVED, "") === delta);
}

export async function isArchived({ snapshots }: Project, file: string): Promise<boolean> {
  const files = await (await snapshots.workingTree()).projectFiles();
  return !files.has(file) && archivedCopy(files.keys(), file) !== undefined;
}

export async function criteriaAt(snapshot: Snapshot, file: string): Promise<Criterion[]> {
  return criteriaOf(file, readSpecCached(snapshot.cache, file, (await snapshot.read(file)) ?? "").items);
}

/** The criteria of an archived delta, under the ids that they had before. */
export async function archivedCriteria(snapshot: Snapshot, delta: string): Promise<Criterion[]> {
  const copy = archivedCopy((await snapshot.projectFiles()).keys(), delta);
  const text = copy && (await orRefusal(() => snapshot.read(copy)));
  return typeof text === "string" ? criteriaOf(delta, readSpecCached(snapshot.cache, delta, text).items) : [];
}

/** The criteria of those files that can be read. */
export async function criteriaInFiles(snapshot: Snapshot, files: readonly string[]): Promise<Criterion[]> {
  await snapshot.preload(files);
  const all: Criterion[] = [];
  for (const file of files) {
    const criteria = await orRefusal(() => criteriaAt(snapshot, file));
    if (!(criteria instanceof Refusal)) all.push(...criteria);
  }
  return all;
}
