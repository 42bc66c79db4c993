import { mapInTurn, unique } from "../base/collections.ts";
import { unlessRefused } from "../base/errors.ts";
import { SPEC_SOURCES } from "../gates/list.ts";
import type { Selection } from "../gates/select.ts";
import { type Comparison, compareWithBase } from "../repo/comparison.ts";
import { ownerOf } from "../repo/git/claims.ts";
import type { Project } from "../repo/project.ts";
import { BINDINGS_FILE, readEntriesAt } from "../specs/bindings/file.ts";
import { writtenIds } from "../specs/bindings/markers.ts";
import { TestSources } from "../specs/bindings/sources.ts";
import { isTestPath } from "../toolchains/source/paths.ts";
import { type Change, readChange } from "../verify/change/change.ts";
import { readSubjects } from "../verify/change/subjects.ts";
import type { Claims } from "../verify/facts/facts.ts";
import type { Target } from "../verify/targets.ts";
import { findCriterionTarget } from "./find-criterion.ts";
import { findClaims, listTickedTargets, readStatedClaims } from "./work-claims.ts";

export interface Branch {
  change: Change;
  claims: Claims;
}

/** What the work changes and claims, over every subject. `done`, `check --since` and `report --since` all read this. */
export async function readBranch(
  project: Project,
  since: string | undefined,
  claimed: Selection = {},
): Promise<Branch> {
  const comparison = await compareWithBase(project, since);
  const stated = await readStatedClaims(comparison, claimed);
  const named = [
    ...stated.flatMap(({ target }) => target ?? []),
    ...(await listBoundTargets(comparison)),
    ...(await listTickedTargets(comparison)),
  ];
  const change = await readChange(comparison, await readSubjects(comparison, SPEC_SOURCES, named));
  return { change, claims: await findClaims(change, stated) };
}

/** The subjects that changed tests or the bindings file name, on either side. They need not be listed. */
async function listBoundTargets({ project, base, head, files: changes }: Comparison): Promise<Target[]> {
  const paths = changes.map(({ path }) => path);
  const ids = await mapInTurn([base, head], async (snapshot) => {
    const sources = TestSources.open(snapshot);
    const files = await sources.parseWhere(
      (text, file) =>
        /\.(?:md|feature)#/.test(text) || (paths.includes(file) && isTestPath(file) && text.includes("#")),
    );
    const entries = await readEntriesAt(snapshot);
    const wanted = entries.filter(({ id }) => paths.includes(BINDINGS_FILE) || /\.(?:md|feature)#/.test(id));
    return [...writtenIds(files), ...wanted].map(({ id }) => id);
  });
  const firstByOwner = new Map(
    unique([...ids.flat(), ...Object.keys(project.settings.checks ?? {})]).map((id) => [ownerOf(id), id]),
  );
  const targets = await mapInTurn(firstByOwner.values(), (id) => unlessRefused(() => findCriterionTarget(project, id)));
  return targets.flatMap((target) => target ?? []);
}
