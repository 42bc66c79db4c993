import { groupBy } from "../../base/collections.ts";
import { oneLine } from "../../base/text.ts";
import { type Binding, bodyDigest, decidingBindings, wordsDigest } from "../../specs/bindings/binding.ts";
import { localName } from "../../specs/bindings/names.ts";
import type { Criterion } from "../deciding/criterion.ts";
import { asSpecSource } from "../gate.ts";
import type { Subject } from "./subjects.ts";

/** A criterion of the base, and what it is now. */
export interface CriterionPair {
  subject: Subject;
  before: Criterion;
  /** Absent when it is gone. */
  after?: Placed;
}

export interface Placed {
  subject: Subject;
  criterion: Criterion;
}

/** Finds each criterion of the base again: by its words, then by its id, then by its likeness. */
export function pairCriteria(subjects: readonly Subject[]): CriterionPair[] {
  const pairs: CriterionPair[] = subjects.flatMap((subject) =>
    subject.before.criteria.map((before) => ({ subject, before })),
  );
  const present = subjects
    .filter(({ isDropped }) => !isDropped)
    .flatMap((subject) => subject.now?.found.criteria.map((criterion) => ({ subject, criterion })) ?? []);
  const byWords = groupBy(present, ({ criterion }) => wordsDigest(criterion));
  const bySubject = groupBy(present, ({ subject }) => subject);
  const sameWords = ({ before }: CriterionPair): Placed[] => byWords.get(wordsDigest(before)) ?? [];
  const sameSubject = ({ subject }: CriterionPair): Placed[] => bySubject.get(subject) ?? [];

  const taken = new Set<Placed>();
  const match = (
    candidates: (pair: CriterionPair) => Placed[],
    fits: (pair: CriterionPair, placed: Placed) => boolean,
  ): void => {
    for (const pair of pairs.filter(({ after }) => !after)) {
      pair.after = candidates(pair).find((placed) => !taken.has(placed) && fits(pair, placed));
      if (pair.after) taken.add(pair.after);
    }
  };
  match(sameWords, hasSameId);
  match(sameWords, (pair, { subject }) => subject === pair.subject);
  // An archived delta and the spec that it changed become one, so the two may share what they became.
  for (const pair of pairs.filter(({ after, subject }) => !after && !subject.now)) {
    pair.after = sameWords(pair).find(({ subject }) => isSameSpec(subject, pair.subject));
  }
  match(sameWords, () => true);
  match(sameSubject, hasSameId);
  match(sameSubject, ({ before }, { criterion }) => sharesMostWords(before, criterion));
  // A scenario that was archived and reworded in one piece of work keeps its name.
  match(
    (pair) => (pair.subject.now ? [] : present.filter(({ subject }) => isSameSpec(subject, pair.subject))),
    ({ before }, { criterion }) => localName(before.id) === localName(criterion.id),
  );
  return pairs;
}

function hasSameId({ before }: CriterionPair, { criterion }: Placed): boolean {
  return before.id === criterion.id;
}

function isSameSpec({ target: a }: Subject, { target: b }: Subject): boolean {
  const spec = asSpecSource(a.gate)?.documents?.specOfOwner(a.subject);
  return a.name === b.name && spec !== undefined && spec === asSpecSource(b.gate)?.documents?.specOfOwner(b.subject);
}

function sharesMostWords(a: Criterion, b: Criterion): boolean {
  const [first, second] = [wordSet(a), wordSet(b)];
  const shared = [...first].filter((word) => second.has(word));
  return shared.length * 2 > Math.max(first.size, second.size);
}

function wordSet(criterion: Criterion): Set<string> {
  const words = ownWords(criterion).toLowerCase();
  return new Set(words.match(/[\p{L}\p{N}]+/gu));
}

export function isReworded({ before, after }: CriterionPair): boolean {
  return after !== undefined && wordsDigest(before) !== wordsDigest(after.criterion);
}

export function ownWords({ words, text }: Criterion): string {
  return oneLine(words ?? text);
}

export function boundBefore({ subject, before }: CriterionPair): Binding[] {
  return subject.before.bindings.filter(({ criterion, problem }) => criterion === before.id && !problem);
}

export function boundNow({ subject, criterion }: Placed): Binding[] {
  const own = subject.now?.found.bindings.filter((binding) => binding.criterion === criterion.id) ?? [];
  return decidingBindings(own).filter(({ test, displaced }) => !displaced && (!test || test.declaration));
}

export function hasEditedTest(pair: CriterionPair): boolean {
  const earlier = new Set(boundBefore(pair).map(testDigest));
  return pair.after !== undefined && boundNow(pair.after).some((binding) => !earlier.has(testDigest(binding)));
}

/** Names the code of a binding's test. Undefined for a command. */
export function testDigest({ test }: Binding): string | undefined {
  return bodyDigest(test?.declaration);
}

/** A test stays the same when it is renamed or moved. */
export function isSameTarget(a: Binding, b: Binding): boolean {
  return a.target === b.target || (testDigest(a) !== undefined && testDigest(a) === testDigest(b));
}
