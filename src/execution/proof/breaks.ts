import path from "node:path";
import type { SourceFunction } from "../../toolchains/proof-language.ts";
import type { TestCode } from "./test-code.ts";

// Which breaks to try for a test, the likeliest to be noticed first.

/**
 * `result`: the function runs, and another value of the same type is returned. `body`: it does not run, and a default
 * of its type is returned. `throw`: it throws. `mark`: it only notes that it was reached.
 */
export type BreakKind = "result" | "body" | "throw" | "mark";

export interface Break {
  function: SourceFunction;
  kind: BreakKind;
}

export interface Clues {
  title: string;
  code: TestCode | undefined;
  /** The functions that the test runs. */
  functions: readonly SourceFunction[];
  isChanged(candidate: SourceFunction): boolean;
  /** The share of the tests in its file that run a function, from 0 to 1. */
  share(candidate: SourceFunction): number;
}

export interface BreakPlan {
  /** Each is the breaks of one run. */
  attempts: Break[][];
  /** Whether together they break every function that the test runs, in every way. */
  isExhaustive: boolean;
  /** How many of them are worth a run. The others only show whether a test that noticed nothing is hollow. */
  promising: number;
}

const MOST_FUNCTIONS = 20;
const MOST_CALLED = 5;

/** Two single breaks, then all functions at once, then each that the test calls. That settles whether it notices anything. */
export function planBreaks(clues: Clues): BreakPlan {
  const ranked = rankFunctions(clues);
  const [first, second] = ranked;
  if (!first) return { attempts: [], isExhaustive: false, promising: 0 };
  const isSubject = clues.code?.words.includes(first.name) || !second;
  const [likeliest, inAnotherWay] = listBreaks(first);
  // Where the first function is plainly the test's subject, another break of it beats the first break of the next.
  const next = (isSubject && inAnotherWay) || (second && listBreaks(second)[0]);
  const together = (kind: BreakKind): Break[] =>
    ranked
      .slice(0, MOST_FUNCTIONS)
      .filter((candidate) => kind !== "result" || candidate.returnsValue)
      .map((candidate) => ({ function: candidate, kind }));
  // Breaks can cancel out, as when a test compares two results and both are the default.
  const called = ranked.filter(({ name }) => clues.code?.words.includes(name));
  const isTried = (each: Break): boolean =>
    [likeliest, next].some((tried) => tried?.function === each.function && tried.kind === each.kind);
  const alone = called
    .slice(0, MOST_CALLED)
    .flatMap(listBreaks)
    .filter((each) => !isTried(each));
  const attempts = [
    [likeliest],
    next ? [next] : [],
    ...(second ? [together("body"), together("result")] : []),
    clues.code?.expectsNoError ? together("throw") : [],
    ...alone.map((each) => [each]),
  ];
  return {
    attempts: attempts.filter((breaks) => breaks.length > 0),
    promising: isSubject ? 2 : 3,
    isExhaustive:
      ranked.length === clues.functions.length && ranked.length <= MOST_FUNCTIONS && called.length <= MOST_CALLED,
  };
}

/** The ways to break one function, the likeliest to be noticed first. */
function listBreaks(candidate: SourceFunction): [Break, ...Break[]] {
  const body: Break = { function: candidate, kind: "body" };
  return candidate.returnsValue ? [{ function: candidate, kind: "result" }, body] : [body];
}

/**
 * Changed functions come first, then the one that the test is named after or calls last. A test of a command calls
 * none: then the one that holds a text that it expects, and large ones that share its words and that few tests run.
 */
function rankFunctions({ title, code, functions, isChanged, share }: Clues): SourceFunction[] {
  const words = code?.words ?? [];
  const titleNames = new Set(title.split(/[^\w$]+/).flatMap((word) => [word, word.replace(/^test_?/i, "")]));
  const vocabulary = new Set([title, ...words].flatMap(listWordStems));
  const holders = findHolders(words, functions);
  const score = (candidate: SourceFunction): number => {
    const { name, file, line, endLine } = candidate;
    const position = name ? words.lastIndexOf(name) : -1;
    const ownWords = new Set(listWordStems(`${name} ${path.parse(file).name}`));
    const sharedWords = [...ownWords].filter((word) => vocabulary.has(word)).length;
    return (
      (isChanged(candidate) ? 1000 : 0) +
      (position >= 0 && titleNames.has(name) ? 200 : 0) +
      (position >= 0 ? 200 + (100 * position) / words.length : 0) +
      (holders.has(candidate) ? 30 : 0) +
      20 * (1 - share(candidate)) +
      4 * Math.min(sharedWords, 3) +
      3 * Math.log2(endLine - line + 1)
    );
  };
  return functions
    .filter(({ guard }) => guard)
    .map((candidate) => ({ candidate, score: score(candidate) }))
    .sort((a, b) => b.score - a.score)
    .map(({ candidate }) => candidate);
}

/** For each text in the test's assertions, the smallest function that holds it. */
function findHolders(words: readonly string[], functions: readonly SourceFunction[]): Set<SourceFunction> {
  const asserted = words.slice(words.findIndex((word) => /^(?:expect|assert)/.test(word)));
  const texts = asserted.filter((word) => word.startsWith('"') && word.length > 8).map((word) => word.slice(1));
  const smallestFirst = functions.toSorted((a, b) => a.source.length - b.source.length);
  return new Set(texts.flatMap((text) => smallestFirst.find(({ source }) => source.includes(text)) ?? []));
}

function listWordStems(text: string): string[] {
  return (text.match(/[A-Z]?[a-z]{3,}/g) ?? []).map((word) => word.toLowerCase().replace(/s$/, ""));
}
