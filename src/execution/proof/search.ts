import { unique } from "../../base/collections.ts";
import type { SourceFunction } from "./functions.ts";
import { isCalled, listWordStems } from "./subjects.ts";

// Which break to try next for a test, and what its reactions show. Nothing here runs anything.

/**
 * `result`: the function runs, and gives a near miss of its value or another exception. `nothing`: it runs, and gives
 * no value. `body`: it does not run. `condition 2`: its third condition is flipped. `throw`: it throws.
 */
export type BreakKind = "result" | "nothing" | "body" | "throw" | `condition ${number}`;

export interface Break {
  function: SourceFunction;
  kind: BreakKind;
}

/** What a test did under one break. */
export interface Reaction {
  /** `noticed`: it failed by assertion. `unreached`: the break was not executed. */
  outcome: "noticed" | "crashed" | "passed" | "unreached";
  /** `file:line` of its failure. */
  location?: string;
  /** The break made the function throw, or a command fail, where that does not happen without it. */
  isBlunt?: boolean;
}

export interface Lead {
  /** The test's subjects, the likeliest first. */
  subjects: readonly SourceFunction[];
  words: readonly string[];
  /** What a function did in the control run: "value", "nothing", "threw", and each "condition 2" that it evaluated. */
  watched(candidate: SourceFunction): ReadonlySet<string>;
  isChanged(candidate: SourceFunction): boolean;
}

export type Finding =
  | { is: "proven"; by: Break; location?: string }
  /**
   * `deaf`: it passed under every break, a throw included. `loose` lists where it fails when a function gives nothing,
   * though not when that gives a near miss.
   */
  | { is: "weak" | "crashed" | "unreached" | "deaf"; loose: (string | undefined)[] };

/** Each break costs a start of the runner, which the tests that are proven together share. */
const MOST_SUBJECTS = 3;
const MOST_CONDITIONS = 3;

/** Yields the breaks to try, and is told the reaction to each. A sound test needs only the first. */
export function* search(lead: Lead): Generator<Break, Finding, Reaction> {
  const subjects = pickSubjects(lead);
  const loose: (string | undefined)[] = [];
  const reactions: Reaction[] = [];
  let hasCrashed = false;
  const isSharp = ({ outcome, location }: Reaction): boolean => outcome === "noticed" && !loose.includes(location);
  function* attempt(subject: SourceFunction, kind: BreakKind): Generator<Break, Reaction & { by: Break }, Reaction> {
    const by = { function: subject, kind };
    const reaction = yield by;
    reactions.push(reaction);
    return { ...reaction, by };
  }

  for (const subject of subjects) {
    const did = lead.watched(subject);
    const isDirect = isCalled(lead, subject);
    const gives = did.has("value") || did.has("threw");
    if (gives) {
      const { outcome, location, isBlunt, by } = yield* attempt(subject, "result");
      // A test that expects one exception lets any other through, which its runner may report as a crash.
      const isNoticed = outcome === "noticed" || (outcome === "crashed" && isDirect && !did.has("value"));
      if (isNoticed && !isBlunt && (isDirect || !loose.includes(location))) return { is: "proven", by, location };
      hasCrashed ||= outcome === "crashed";
      if (subject !== subjects[0] || !did.has("value")) continue;
      // What is left to notice is a side effect, and not merely that some value came back.
      const dropped = yield* attempt(subject, "nothing");
      if (dropped.outcome === "noticed" || dropped.outcome === "crashed") loose.push(dropped.location);
    }
    const skipped = yield* attempt(subject, "body");
    if (isSharp(skipped) && !skipped.isBlunt) return { is: "proven", by: skipped.by, location: skipped.location };
    hasCrashed ||= skipped.outcome === "crashed" && !loose.includes(skipped.location);
  }

  // A test that something does not happen, or is refused, notices only a wrong turn.
  const flips = listFlips(lead);
  for (const flip of flips.slice(0, MOST_CONDITIONS)) {
    const flipped = yield* attempt(flip.function, flip.kind);
    // That a function did not throw is all there is to check only where it gives no value.
    const counts = !flipped.isBlunt || !lead.watched(flip.function).has("value");
    if (isSharp(flipped) && counts) return { is: "proven", by: flip, location: flipped.location };
  }

  if (reactions.every(({ outcome }) => outcome === "unreached")) return { is: "unreached", loose };
  const isExhausted = subjects.length === lead.subjects.length && flips.length <= MOST_CONDITIONS;
  // A test that catches what the product throws may be about what is left afterwards.
  const called = subjects.filter((each) => isCalled(lead, each));
  const hasPassedAll = (): boolean => reactions.every(({ outcome }) => outcome === "passed");
  if (isExhausted && called.length > 0 && !subjects.some((each) => lead.watched(each).has("threw"))) {
    for (const subject of called) if (hasPassedAll()) yield* attempt(subject, "throw");
    if (hasPassedAll()) return { is: "deaf", loose: [] };
  }
  return { is: hasCrashed ? "crashed" : "weak", loose };
}

/** A test may run much changed code in passing, so the likeliest unchanged function keeps a place. */
function pickSubjects({ subjects, isChanged }: Lead): SourceFunction[] {
  const unchanged = subjects.filter((each) => !isChanged(each));
  return unique([...subjects.slice(0, MOST_SUBJECTS - 1), ...unchanged.slice(0, 1), ...subjects]).slice(
    0,
    MOST_SUBJECTS,
  );
}

/** The conditions that the test evaluated. Those that govern its own words come first, then the later ones. */
function listFlips({ subjects, words, watched }: Lead): Break[] {
  const vocabulary = new Set(words.flatMap(listWordStems));
  const texts = words.filter((word) => word.startsWith('"') && word.length > 4).map((word) => word.slice(1));
  const flips = subjects.flatMap((subject) =>
    subject.conditions
      .map(({ governs }, index) => {
        const stems = unique(listWordStems(governs));
        const shared = stems.filter((stem) => vocabulary.has(stem)).length;
        const score =
          (shared + 3 * texts.filter((text) => governs.includes(text)).length) / Math.sqrt(stems.length + 5);
        return { function: subject, kind: `condition ${index}` as const, score };
      })
      .filter(({ kind }) => watched(subject).has(kind))
      .reverse(),
  );
  return flips.sort((a, b) => b.score - a.score);
}
