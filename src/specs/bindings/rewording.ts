import { groupBy, remember, unique } from "../../base/collections.ts";
import { oneLine, shellQuote, truncate } from "../../base/text.ts";
import type { Finding } from "../../generated/receipt.ts";
import { type Bindable, type Binding, bodyDigest, type Fingerprint, type Remembered, wordsDigest } from "./binding.ts";
import { onlyOne } from "./names.ts";

// An id says where a criterion stands, and a test proves what it said. So a binding belongs to the words that it was
// first seen with: it follows them to a new number, and does not pass whatever takes their place.

export interface Versions {
  criteria: readonly Bindable[];
  /** The criteria at earlier times. Where two versions hold one binding, the first counts. */
  earlier: readonly (readonly Remembered[])[];
  /** Whether ids are only positions in a list, so that other words under an id are most likely another criterion. */
  positional: boolean;
}

export interface Reconciled {
  bindings: Binding[];
  findings: Finding[];
}

/** What became of the words that a binding was made for. */
type Fate = "same" | "new" | "moved" | "displaced" | "reworded";

interface Traced {
  binding: Binding;
  fate: Fate;
  testChanged: boolean;
  /** The criterion's text at the time, where it is known. */
  oldText?: string;
}

/** Gives each binding to the criterion that has its words, and marks those that have lost them. */
export function reconcile(bindings: readonly Binding[], versions: Versions): Reconciled {
  const traced = bindings.map(tracer(versions));
  const byCriterion = groupBy(traced, ({ binding }) => binding.criterion);
  const reconciled: Reconciled = { bindings: [], findings: [] };
  for (const criterion of versions.criteria) {
    const own = byCriterion.get(criterion.id) ?? [];
    const settled = settle(criterion, own, versions.positional);
    reconciled.bindings.push(...settled);
    reconciled.findings.push(...findings(criterion, own, settled));
  }
  return reconciled;
}

/** A binding as an earlier run recorded it. */
interface Sighting {
  madeFor: Fingerprint;
  wasDisplaced: boolean;
  /** That run's criteria, by the digest of their words. */
  byWords: ReadonlyMap<string, Remembered[]>;
}

/** By the id that a binding is written with, and its target. */
function indexSightings(earlier: Versions["earlier"]): Map<string, Sighting> {
  const sightings = new Map<string, Sighting>();
  for (const version of earlier) {
    const byWords = groupBy(version, ({ words }) => words);
    for (const criterion of version) {
      for (const { written = criterion.id, target, words = criterion.words, digest, displaced } of criterion.bindings) {
        const sighting = { madeFor: { words, test: digest }, wasDisplaced: displaced === true, byWords };
        remember(sightings, `${written} ${target}`, () => sighting);
      }
    }
  }
  return sightings;
}

function tracer({ criteria, earlier }: Versions): (binding: Binding) => Traced {
  const wordsNow = new Map(criteria.map((criterion) => [criterion.id, wordsDigest(criterion)]));
  const holders = groupBy(criteria, wordsDigest);
  const sightings = indexSightings(earlier);
  const lastRun = groupBy(earlier[0] ?? [], ({ words }) => words);

  return (binding) => {
    const words = wordsNow.get(binding.criterion) ?? "";
    const seen = sightings.get(`${binding.written} ${binding.target}`);
    // A receipt and the bindings file may each say what it was made for.
    const known = [seen?.madeFor, binding.madeFor].filter((each) => each !== undefined);
    const [madeFor] = known;
    // A check in the criterion's own text moves with it.
    if (!madeFor || binding.origin === "text" || known.some((each) => each.words === words)) {
      const isNew = !seen && (binding.madeFor !== undefined || earlier.length > 0);
      return { binding: { ...binding, madeFor: undefined }, fate: isNew ? "new" : "same", testChanged: false };
    }

    const body = bodyDigest(binding.test?.declaration);
    const testChanged = body !== undefined && known.every(({ test }) => test !== undefined && test !== body);
    const before = seen?.byWords ?? lastRun;
    const formerHolders = before.get(madeFor.words) ?? [];
    // An entry of the bindings file has followed its words already.
    const mayFollow = formerHolders.length <= 1 && binding.origin !== "file";
    const heir = mayFollow ? onlyOne(holders.get(madeFor.words)) : undefined;
    if (heir && !testChanged) {
      return { binding: { ...binding, criterion: heir.id, madeFor: undefined }, fate: "moved", testChanged };
    }

    // Today's words stood under another id, so that criterion has taken this one's number.
    const tookNumber = before.get(words)?.every(({ id }) => id !== binding.criterion);
    const fate = heir || tookNumber || seen?.wasDisplaced ? "displaced" : "reworded";
    return { binding: { ...binding, madeFor }, fate, testChanged, oldText: formerHolders[0]?.text };
  };
}

/** Decides which of a criterion's bindings still count, and gives the others their problem. */
function settle(criterion: Bindable, own: readonly Traced[], positional: boolean): Binding[] {
  const isUpdated = own.some(({ fate, testChanged }) => fate === "new" || (fate === "reworded" && testChanged));
  return own.map(({ binding, fate, oldText }): Binding => {
    if (fate === "displaced") return displace(binding, oldText);
    if (fate !== "reworded") return binding;
    const confirmed = { ...binding, madeFor: undefined };
    if (binding.origin === "file") return isUpdated ? confirmed : suspect(binding);
    if (positional) return isLightEdit(oldText, criterion.text) ? confirmed : displace(binding, oldText);
    // One that is written in a test keeps its old words, which makes a warning.
    return isUpdated ? confirmed : binding;
  });
}

function displace(binding: Binding, oldText: string | undefined): Binding {
  const meant = oldText === undefined ? "other words" : `"${truncate(oneLine(oldText), 200)}"`;
  const problem = [
    `${binding.target} was bound when ${binding.written} meant ${meant}.`,
    "The list was renumbered or the criterion replaced, so move the id.",
    `If it does test this criterion, ${bindAgain(binding)}`,
  ];
  return { ...binding, problem: problem.join(" "), displaced: true };
}

function suspect(binding: Binding): Binding {
  const problem = [
    `the binding is suspect: the criterion's words changed, and ${binding.target} did not.`,
    `Update the test or, if it still proves the criterion, ${bindAgain(binding)}`,
  ];
  return { ...binding, problem: binding.problem ?? problem.join(" ") };
}

function bindAgain({ criterion, target, test }: Binding): string {
  return test ? `run: verdict bind ${shellQuote(criterion)} ${shellQuote(target)}` : "edit the command";
}

/** A light edit keeps its tests. A changed figure, a negation or mostly other words do not. */
export function isLightEdit(before: string | undefined, after: string): boolean {
  const split = (text = ""): string[] => unique(text.toLowerCase().match(/\p{L}+|\d+/gu) ?? []);
  const [was, is] = [split(before), split(after)];
  const lost = was.filter((word) => !is.includes(word));
  const gained = is.filter((word) => !was.includes(word));
  const changesSense = [...lost, ...gained].some((word) => /^(?:\d+|no|not|never)$/.test(word));
  return !changesSense && lost.length * 2 < was.length && gained.length * 2 < is.length;
}

function findings({ id, location }: Bindable, own: readonly Traced[], settled: readonly Binding[]): Finding[] {
  const common = { severity: "warning", criterion: id, location };
  const moved = unique(own.filter(({ fate }) => fate === "moved").map(({ binding }) => binding.written));
  const unchanged = settled.find(({ madeFor, problem }) => madeFor && !problem);
  const found = moved.map((written): Finding => {
    const summary = `What ${written} said is now ${id}, and its tests have followed it. Write the new id in them.`;
    return { ...common, kind: "renumbered", summary };
  });
  if (!unchanged) return found;
  const summary = `The words of ${id} changed, and ${unchanged.target} did not. Update it or, if it still proves the criterion, ${bindAgain(unchanged)}`;
  return [...found, { ...common, kind: "suspect-binding", summary }];
}
