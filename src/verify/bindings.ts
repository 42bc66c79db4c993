import { flatMapInTurn, groupBy, mapInTurn, memoize, remember, unique } from "../base/collections.ts";
import { unlessRefused } from "../base/errors.ts";
import type { Decision, Receipt } from "../generated/receipt.ts";
import type { Settings } from "../generated/settings.ts";
import type { History } from "../ledger/history.ts";
import { ownerOf } from "../repo/git/claims.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";
import type { Project } from "../repo/project.ts";
import { settingsAt } from "../repo/settings.ts";
import { type Bindable, bindingRecord, type Remembered, wordsDigest } from "../specs/bindings/binding.ts";
import type { Specs } from "../specs/bindings/entries.ts";
import { type BindingRequest, type FoundBindings, findBindings } from "../specs/bindings/find.ts";
import { localName, type OtherVersion } from "../specs/bindings/names.ts";
import type { Criterion, Rules } from "./deciding/criterion.ts";
import { hasLostBindings, snapshotOfReceipt, withOwnWords } from "./format-1-bindings.ts";
import { asSpecSource, type SpecSource } from "./gate.ts";
import type { Target } from "./targets.ts";

// Gives the search for bindings what only the ledger and the gate know: earlier runs, and other versions of a spec.

export interface SubjectAtSnapshot {
  snapshot: Snapshot;
  criteria: readonly Criterion[];
  rules?: Pick<Rules, "earlierVersions">;
}

const found = new WeakMap<readonly Criterion[], WeakMap<Snapshot, Promise<FoundBindings<Criterion>>>>();
const foundInPast = new WeakMap<Snapshot, WeakMap<readonly Bindable[], FoundBindings>>();
const catalogues = new WeakMap<Project, Map<string, Promise<Criterion[]>>>();
const pastSettings = new WeakMap<Snapshot, Promise<Settings | undefined>>();
const recorded = new WeakMap<Project, Map<string, string[]>>();

/** The bindings of a subject's criteria. It runs nothing. */
export function subjectBindings(
  project: Project,
  target: Target,
  subject: SubjectAtSnapshot,
): Promise<FoundBindings<Criterion>> {
  return remember(
    remember(found, subject.criteria, () => new WeakMap()),
    subject.snapshot,
    async () => {
      const request = bindingRequest(project, target, subject.snapshot, subject.criteria);
      return findBindings({ ...request, earlier: await earlierCriteria(project, target, subject) });
    },
  );
}

function bindingRequest<C extends Bindable>(
  project: Project,
  target: Target,
  snapshot: Snapshot,
  criteria: readonly C[],
): BindingRequest<C> {
  return {
    ...specsOfGate(project, target, snapshot),
    snapshot,
    criteria,
    checks: project.settings.checks ?? {},
    earlier: [],
    positional: target.gate.kind === "workflow",
    otherVersions: (owners) => otherVersions(project, target, snapshot, criteria, owners),
  };
}

/** The histories of the other specs in which these criteria have stood. */
export function formerHistories(
  { ledger }: Project,
  { name, gate, subject }: Target,
  criteria: readonly Bindable[],
): History[] {
  const subjects = criteria.flatMap(({ aliases = [] }) =>
    aliases.map((id) => gate.subjectOfCriterion?.(id) ?? ownerOf(id)),
  );
  return unique(subjects).flatMap((other) => (other === subject ? [] : ledger.history(name, other)));
}

export function specsOfGate(project: Project, { gate, name }: Target, snapshot: Snapshot): Specs {
  const spec = (owner: string): string => asSpecSource(gate)?.documents?.specOfOwner(owner) ?? owner;
  const catalogue = remember(catalogues, project, () => new Map());
  const read = async (): Promise<Criterion[]> =>
    (await asSpecSource(gate)?.documents?.everyCriterion(project, snapshot)) ?? [];
  return {
    isSameSpec: (owner, other) => spec(owner) === spec(other),
    everyCriterion: () => remember(catalogue, `${name} ${snapshot.commit}`, read),
  };
}

/** The criteria and their bindings when they were last verified, and before that where the gate has its own records. */
async function earlierCriteria(
  project: Project,
  target: Target,
  { criteria, rules }: SubjectAtSnapshot,
): Promise<Remembered[][]> {
  const { name, gate, subject } = target;
  const isSpec = gate.kind === "spec";
  // A branch's run decides the criteria of the issues that it names, which have runs of their own.
  const subjects = isSpec
    ? [subject]
    : unique([subject, ...criteria.map(({ id }) => gate.subjectOfCriterion?.(id) ?? ownerOf(id))]);
  const receipts = subjects.flatMap((each) => lastReceipts(project, name, each));
  const newestFirst = receipts.sort((a, b) => b.finished_at.localeCompare(a.finished_at));
  const versions = await mapInTurn(newestFirst, async (receipt) => {
    if (receipt.format > 1) return receipt.criteria.map(rememberDecision);
    return bindingsAt(
      project,
      target,
      await snapshotOfReceipt(project, receipt),
      withOwnWords(receipt.criteria, criteria),
    );
  });
  const logged = await mapInTurn((await rules?.earlierVersions?.()) ?? [], (version) =>
    bindingsAt(project, target, version.snapshot, version.criteria),
  );
  return [...versions, ...logged];
}

function lastReceipts({ ledger }: Project, gate: string, subject: string): Receipt[] {
  const history = ledger.history(gate, subject);
  const isSound = (receipt: Receipt): boolean => receipt.criteria.length > 0 && !hasLostBindings(receipt);
  const latest = history.latest();
  // Before the first run, a person's decisions are the only record of the criteria.
  if (latest.length === 0) return [...history.all()];
  if (latest.every(isSound)) return latest;
  return history.verdicts().filter(isSound).slice(-1);
}

function rememberDecision(decision: Decision): Remembered {
  const { id, text, words = wordsDigest({ text }), aliases = [], bindings = [] } = decision;
  return { id, text, words, aliases, bindings };
}

/** The bindings that an earlier commit had, by its own source and settings. */
export async function pastBindings<C extends Bindable>(
  project: Project,
  target: Target,
  snapshot: Snapshot,
  criteria: readonly C[],
): Promise<FoundBindings<C>> {
  const known = remember(foundInPast, snapshot, () => new WeakMap());
  if (known.has(criteria)) return known.get(criteria) as FoundBindings<C>;
  const { checks = {} } = (await remember(pastSettings, snapshot, () => settingsAt(snapshot))) ?? {};
  const bindings = await findBindings({ ...bindingRequest(project, target, snapshot, criteria), checks });
  // Callers ask again, some with the criteria that came back, which differ only in their aliases.
  known.set(criteria, bindings).set(bindings.criteria, bindings);
  return bindings;
}

async function bindingsAt(
  project: Project,
  target: Target,
  snapshot: Snapshot,
  criteria: readonly Bindable[],
): Promise<Remembered[]> {
  const { bindings } = await pastBindings(project, target, snapshot, criteria);
  return criteria.map((criterion) => ({
    ...rememberCriterion(criterion),
    bindings: bindings.filter((binding) => binding.criterion === criterion.id).map(bindingRecord),
  }));
}

function rememberCriterion(criterion: Bindable): Remembered {
  const { id, text, aliases = [] } = criterion;
  return { id, text, words: wordsDigest(criterion), aliases, bindings: [] };
}

// Every subject asks about the same lists.
const listNamedSubjects = memoize((gate: SpecSource, owners: readonly string[]) =>
  owners.flatMap((owner) => gate.subjectOfCriterion?.(`${owner}#a`) ?? []),
);
const groupBySpec = memoize((gate: SpecSource, subjects: readonly string[]) =>
  groupBy(subjects, (subject) => gate.documents?.specOfOwner(subject) ?? subject),
);

/** The same criteria under other owners: in a delta or the spec that it changes, or in a spec that has moved here. */
async function otherVersions(
  project: Project,
  { name, gate, subject }: Target,
  snapshot: Snapshot,
  criteria: readonly Bindable[],
  named: readonly string[],
): Promise<OtherVersion[]> {
  const [first] = criteria;
  if (!first || gate.kind === "workflow") return [];
  const spec = (other: string): string => gate.documents?.specOfOwner(other) ?? other;
  const subjects = remember(
    remember(recorded, project, () => new Map()),
    name,
    () => project.ledger.subjects(name),
  );
  const isNew = !subjects.includes(subject);
  const sameSpec = [subjects, listNamedSubjects(gate, named)].flatMap(
    (all) => groupBySpec(gate, all).get(spec(subject)) ?? [],
  );
  const others = unique([...(isNew ? subjects : []), ...sameSpec]);
  const names = new Set(criteria.map(({ id }) => localName(id)));

  return flatMapInTurn(others, async (other): Promise<OtherVersion[]> => {
    const isSameSpec = spec(other) === spec(subject);
    if (other === subject) return [];
    const now = await unlessRefused(() => gate.criteriaAt(snapshot, other));
    if (!now || (!isSameSpec && now.length > 0)) return [];
    const last = project.ledger
      .history(name, other)
      .latest()
      .map((receipt) => receipt.criteria.map(rememberDecision));
    // Only the very same words make it the same criterion in another file. After a move it also has the same name.
    const kept = isSameSpec ? last : last.map((version) => version.filter(({ id }) => names.has(localName(id))));
    const archived = now.length > 0 ? [] : ((await gate.documents?.archivedCriteria(snapshot, other)) ?? []);
    return [
      { criteria: now.map(rememberCriterion), isLive: true },
      ...[archived.map(rememberCriterion), ...kept].map((each) => ({ criteria: each })),
    ];
  });
}
