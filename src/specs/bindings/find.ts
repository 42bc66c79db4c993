import { compareText, flatMapInTurn, memoize, unique } from "../../base/collections.ts";
import type { Finding } from "../../generated/receipt.ts";
import { ownerOf } from "../../repo/git/claims.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { ImportGraph } from "../../toolchains/source/imports.ts";
import type { TestFile } from "../../toolchains/source/test-file.ts";
import type { Bindable, Binding, DeadBinding } from "./binding.ts";
import { COMPUTED_OWNER, idPartsPattern, type RunNeeds, runNeeds } from "./computed.ts";
import { followEntries, type Specs } from "./entries.ts";
import { type Entry, readEntriesAt } from "./file.ts";
import { configuredChecks, markedTests, ownChecks, unknownIds, writtenIds } from "./markers.ts";
import { criterionNames, isOfSameWork, type OtherVersion, withAliases } from "./names.ts";
import { reconcile, type Versions } from "./rewording.ts";
import { ambiguityNote, shortIdBindings, shortIdPattern } from "./short-ids.ts";
import { TestSources } from "./sources.ts";

/** One subject's criteria, and where to look for what is bound to them. */
export interface BindingRequest<C extends Bindable> extends Specs, Omit<Versions, "criteria"> {
  snapshot: Snapshot;
  criteria: readonly C[];
  /** The `checks:` of the settings. */
  checks: Record<string, string>;
  /** Other versions of the spec, among them those of the `owners` that tests name: before a move, or a delta of it. */
  otherVersions(owners: readonly string[]): Promise<OtherVersion[]>;
}

/** All that the source says about which tests and commands decide a subject's criteria. */
export interface FoundBindings<C extends Bindable = Bindable> extends Versions {
  /** With their aliases. */
  criteria: C[];
  bindings: Binding[];
  /** The same as they are written, before they follow their criteria. A run adds to these. */
  written: Binding[];
  /** Each id that names a criterion, and that criterion's own. */
  names: Map<string, string>;
  /** The test files that name the subject. */
  files: TestFile[];
  needs: RunNeeds;
  /** Absent when no test is bound. */
  imports?: ImportGraph;
  /** The criterion that each entry of the bindings file means. */
  entries: Map<Entry, Bindable>;
  dead: DeadBinding[];
  findings: Finding[];
  /** Tests that bind nothing, because several specs show the id that they name. */
  ambiguous: Binding[];
  /** Markers that bound nothing, and why. */
  notes: string[];
}

export const DOCUMENT_ID = /\.(?:md|feature)#\w/i;

/** Finds a subject's bindings without running anything. */
export async function findBindings<C extends Bindable>(request: BindingRequest<C>): Promise<FoundBindings<C>> {
  const { snapshot, positional } = request;
  const isRelevant = ({ id }: { id: string }): boolean => isOfSameWork(request.criteria, id);
  const earlier = request.earlier.map((version) => version.filter(isRelevant)).filter(({ length }) => length > 0);
  const sources = TestSources.open(snapshot);
  const [named, mentions, entries] = await Promise.all([
    listNamedOwners(sources),
    sources.mentions(),
    readEntriesAt(snapshot),
  ]);
  const checked = Object.keys(request.checks).map(ownerOf);
  const owners = checked.length > 0 ? unique([...named, ...checked]) : named;
  const criteria = withAliases(request.criteria, [
    ...earlier.map((criteria) => ({ criteria })),
    ...(await request.otherVersions(owners)),
  ]);
  const names = criterionNames(criteria);

  const files = await parseNamingFiles(sources, criteria, [...names.keys()]);
  const short = await shortIdBindings(files, criteria, request.everyCriterion);
  const followed = await followEntries(entries.filter(isRelevant), criteria, sources, request);
  const written = [
    ...markedTests(files, names),
    ...short.bindings,
    ...followed.bindings,
    ...configuredChecks(request.checks, names),
    ...criteria.flatMap(ownChecks),
  ];

  const own = new Set(criteria.map(({ id }) => ownerOf(id)));
  return {
    criteria,
    earlier,
    positional,
    names,
    files,
    written,
    ...reconcile(written, { criteria, earlier, positional }),
    needs: runNeeds(files, mentions, names),
    imports: written.some(({ test }) => test) ? await sources.imports() : undefined,
    entries: followed.criteria,
    dead: [...unknownIds(files, names, (owner) => own.has(owner)).filter(isRelevant), ...followed.dead],
    ambiguous: short.ambiguous,
    notes: short.ambiguous.length > 0 ? [ambiguityNote(short.ambiguous)] : [],
  };
}

const listNamedOwners = memoize(async (sources: TestSources) =>
  unique(writtenIds(await parseFilesWithDocumentIds(sources)).map(({ id }) => ownerOf(id))),
);

export async function parseFilesWithDocumentIds(sources: TestSources): Promise<TestFile[]> {
  return sources.parse(await sources.matching(DOCUMENT_ID));
}

/** The test files that may name one of these criteria, by one of `ids`, a part of one, or the id that its spec shows. */
async function parseNamingFiles(
  sources: TestSources,
  criteria: readonly Bindable[],
  ids: readonly string[],
): Promise<TestFile[]> {
  if (ids.length === 0) return [];
  const [texts, idParts, shortIds] = [await sources.texts(), idPartsPattern(ids), shortIdPattern(criteria)];
  const candidates = [
    ...(await sources.matching(COMPUTED_OWNER)),
    ...(await flatMapInTurn(unique(ids.map(ownerOf)), (owner) => sources.listFilesNaming(owner))),
  ];
  const naming = unique(candidates).filter((file) => idParts.test(texts.get(file) ?? ""));
  return sources.parse(unique([...naming, ...(shortIds ? await sources.matching(shortIds) : [])]).sort(compareText));
}

/** The test files to run for these criteria; undefined when any test could turn out to be bound to one. */
export function filesToRun({ bindings, needs, imports }: FoundBindings, ids: readonly string[]): string[] | undefined {
  if (ids.length > 0 && needs.everything !== undefined) return undefined;
  const wanted = new Set(ids);
  const bound = bindings.flatMap(({ criterion, test }) => (test && wanted.has(criterion) ? test.file : []));
  const importers = unique(bound).flatMap((file) => imports?.importers(file) ?? []);
  return unique([...bound, ...importers, ...ids.flatMap((id) => needs.files.get(id) ?? [])]);
}
