import path from "node:path";
import { remember, unique } from "../../base/collections.ts";
import type { SourceFunction } from "./functions.ts";

// Which of the functions that a test runs it is about. Only a break of one of these can prove it.

export interface Clues {
  file: string;
  title: string;
  /** The names and strings in the test, in order. */
  words: readonly string[];
  /** The names that it uses bare, and not as a method. */
  bareNames?: readonly string[];
  /** The functions that the test runs. */
  functions: readonly SourceFunction[];
  /** All functions in the files that hold those. */
  neighbours: readonly SourceFunction[];
  isChanged(candidate: SourceFunction): boolean;
  /** The share of the tests in its file that run a function, from 0 to 1. */
  share(candidate: SourceFunction): number;
}

const callsBySource = new WeakMap<SourceFunction, Set<string>>();

/** The test's subjects, the likeliest first. Its set-up and shared wrappers are left out, unless it runs nothing else. */
export function findSubjects(clues: Clues): SourceFunction[] {
  const breakable = clues.functions.filter(({ guard }) => guard);
  const setUp = findSetUp(clues);
  const own = breakable.filter((each) => !setUp.has(each) && !isSharedWrapper(clues, each));
  // Where the work changed only a shared function, the test may well be about that.
  const changed = own.some(clues.isChanged)
    ? []
    : breakable.filter((each) => clues.isChanged(each) && !setUp.has(each));
  return rank(clues, own.length > 0 ? [...own, ...changed] : breakable);
}

export function isCalled({ words }: Pick<Clues, "words">, { name }: SourceFunction): boolean {
  return words.includes(name);
}

/** A helper of several functions, such as the envelope of every response. Any test of any of them notices its break. */
function isSharedWrapper(clues: Clues, candidate: SourceFunction): boolean {
  if (isCalled(clues, candidate)) return false;
  const callers = clues.neighbours.filter((each) => calls(each, candidate));
  return callers.filter((caller) => !callers.some((inner) => holds(caller, inner))).length > 1;
}

/** What the test runs only on the way to its subject: its own preparations, its hooks, and middleware. */
function findSetUp(clues: Clues): Set<SourceFunction> {
  const { functions, words, isChanged, share } = clues;
  const called = functions.filter((each) => isCalled(clues, each));
  const last = called.toSorted((a, b) => words.lastIndexOf(a.name) - words.lastIndexOf(b.name)).at(-1);
  const named = called.filter(
    (each) => !each.isConstructor && (isInTitle(clues, each) || (each === last && isChanged(each))),
  );
  const plain = called.filter((each) => !each.isConstructor);
  const focus =
    [
      named,
      plain.filter((each) => isNamesake(clues, each)),
      plain.filter((each) => each.serves && folderOf(each) === folderOf(clues)),
    ].find((found) => found.length > 0) ?? [];
  const isBesideFocus = (each: SourceFunction): boolean =>
    focus.length > 0 && !focus.some((one) => one === each || holds(one, each) || isMethodOfResult(clues, one, each));
  const entries = functions.filter((each) => !called.includes(each) && !functions.some((other) => calls(other, each)));
  const hasOwnEntry = [...called, ...entries].some((each) => share(each) < 1 && !isSharedWrapper(clues, each));
  const roots = [
    ...called.filter((each) => isBesideFocus(each) && (!isChanged(each) || !focus.some(isChanged) || isEarlier(each))),
    ...entries.filter((each) => hasOwnEntry && share(each) === 1 && !isChanged(each) && !runsOwnCode(each)),
  ];
  const needed = reach([...called, ...entries].filter((each) => !roots.includes(each)));
  const scaffolding = findScaffolding(clues, called, focus).filter((each) => !isChanged(each));
  return new Set([...[...reach(roots)].filter((each) => !needed.has(each)), ...scaffolding]);

  /** A changed function is set-up only where the title names a changed one that the test calls after it. */
  function isEarlier({ name }: SourceFunction): boolean {
    return focus.some((each) => isInTitle(clues, each) && words.lastIndexOf(name) < words.indexOf(each.name));
  }

  /** A handler or a component that all tests run is still their subject, if they differ in what runs inside it. */
  function runsOwnCode(entry: SourceFunction): boolean {
    if (entry.serves === "handler") return !functions.some((each) => each.serves === "handler" && share(each) < 1);
    return functions.some((each) => share(each) < 1 && (holds(entry, each) || calls(entry, each)));
  }

  function reach(from: readonly SourceFunction[]): Set<SourceFunction> {
    const found = new Set(from);
    // A set's loop also visits what is added on the way.
    for (const caller of found) for (const each of functions) if (calls(caller, each)) found.add(each);
    return found;
  }
}

/**
 * What carries a test's request to its subject, such as a router. A router and a middleware call each other, so their
 * calls do not tell them apart. Their packages do, and so does how many of the tests run each.
 */
function findScaffolding(
  clues: Clues,
  called: readonly SourceFunction[],
  focus: readonly SourceFunction[],
): SourceFunction[] {
  if (!clues.functions.some(({ serves }) => serves)) return [];
  const borrowed = new Set(focus.length > 0 ? called.map(folderOf) : []);
  // A test that only puts a server together is about its handlers, wherever they are.
  const handlers = focus.some(({ serves }) => serves)
    ? []
    : clues.functions.filter(({ serves }) => serves === "handler");
  for (const each of [...focus, ...handlers]) borrowed.delete(folderOf(each));
  const own = clues.functions.filter((each) => !borrowed.has(folderOf(each)));
  // A request was routed to a handler, through what all the tests of the file go through.
  const isRouted = own.some((each) => each.serves === "handler" && !called.includes(each));
  const isOnTheWay = (each: SourceFunction): boolean =>
    each.serves !== "handler" &&
    (each.serves === "middleware" || called.includes(each)) &&
    clues.share(each) === 1 &&
    !isInTitle(clues, each);
  return clues.functions.filter((each) => !own.includes(each) || (isRouted && isOnTheWay(each)));
}

function folderOf({ file }: { file: string }): string {
  return path.dirname(file);
}

/**
 * Changed functions come first, then the one that the test is named after or calls last. A test of a command or a
 * server calls none: then the one that holds a text that it expects, and large ones that few other tests run.
 */
function rank(clues: Clues, functions: readonly SourceFunction[]): SourceFunction[] {
  const { title, words, isChanged, share } = clues;
  const vocabulary = new Set([title, ...words].flatMap(listWordStems));
  const texts = words.filter((word) => word.startsWith('"') && word.length > 8).map((word) => word.slice(1));
  const smallestFirst = functions.toSorted((a, b) => a.source.length - b.source.length);
  const holders = new Set(texts.map((text) => smallestFirst.find(({ source }) => source.includes(text))));
  const score = (candidate: SourceFunction): number => {
    const { name, file, line, endLine, isConstructor, serves } = candidate;
    const position = words.lastIndexOf(name);
    const sharedWords = unique(listWordStems(`${name} ${path.parse(file).name}`)).filter((word) =>
      vocabulary.has(word),
    );
    return (
      (isChanged(candidate) ? 1000 : 0) +
      (position >= 0 && !isConstructor && isInTitle(clues, candidate) ? 200 : 0) +
      // A handler is where the test's request ends, whatever the test calls to send it.
      (serves === "handler" ? 310 : position >= 0 ? 200 + (100 * position) / words.length : 0) +
      (isNamesake(clues, candidate) ? 50 : 0) +
      // What every test runs to make its handlers, such as a router's factory, comes after those handlers.
      (position < 0 && share(candidate) === 1 && functions.some((other) => holds(candidate, other)) ? -40 : 0) +
      (holders.has(candidate) ? 30 : 0) +
      (functions.some((other) => calls(other, candidate)) ? 0 : 10) +
      (serves === "handler" ? 80 : 20) * (1 - share(candidate)) +
      4 * Math.min(sharedWords.length, 3) +
      3 * Math.log2(endLine - line + 1)
    );
  };
  const scores = new Map(functions.map((each) => [each, score(each)]));
  return functions.toSorted((a, b) => (scores.get(b) ?? 0) - (scores.get(a) ?? 0));
}

/** A test that is named after a factory is about the methods that it calls on the result too. */
function isMethodOfResult({ words, bareNames = [] }: Clues, factory: SourceFunction, method: SourceFunction): boolean {
  const isFactory = factory.returnsValue && factory.file === method.file && bareNames.includes(factory.name);
  return isFactory && !bareNames.includes(method.name) && words.lastIndexOf(method.name) > words.indexOf(factory.name);
}

/** Whether the test's file is named after the function's, as `cart.test.ts` is after `cart.ts`. */
function isNamesake({ file }: Clues, candidate: SourceFunction): boolean {
  const toStem = (each: string): string => path.basename(each).replace(/^test_|(?:_test)?\..*/g, "");
  return toStem(file) === toStem(candidate.file);
}

function isInTitle({ title }: Clues, { name }: SourceFunction): boolean {
  return `_${title.replace(/\bTest/g, "")}_`.replace(/[^\w$]+/g, "_").includes(`_${name}_`);
}

/** Whether one function's source calls or renders another by name. */
function calls(caller: SourceFunction, callee: SourceFunction): boolean {
  const names = remember(callsBySource, caller, () => new Set(caller.source.match(/[\w$]+(?=\()|(?<=<)[A-Z][\w$]*/g)));
  return caller.name !== callee.name && names.has(callee.name);
}

function holds(outer: SourceFunction, inner: SourceFunction): boolean {
  return outer !== inner && outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;
}

export function listWordStems(text: string): string[] {
  return (text.match(/[A-Z]?[a-z]{3,}/g) ?? []).map((word) => word.toLowerCase().replace(/s$/, ""));
}
