import { groupBy, memoize } from "../../base/collections.ts";
import type { Finding } from "../../generated/receipt.ts";
import type { TestResult } from "../../toolchains/result.ts";
import { IdIndex } from "../../toolchains/source/ids.ts";
import type { ImportGraph } from "../../toolchains/source/imports.ts";
import type { Declaration, TestFile } from "../../toolchains/source/test-file.ts";
import { type Binding, type BoundTest, decidingBindings, testPlace } from "./binding.ts";
import type { FoundBindings } from "./find.ts";
import { isWithin, Locator } from "./locate.ts";
import { isUnparsedComment, markedTests } from "./markers.ts";
import { indexNamedResults } from "./named-results.ts";
import { candidateFiles, ResultIndex } from "./result-index.ts";
import { reconcile } from "./rewording.ts";

// After a run, finds the test results that belong to each criterion, and says why a bound test has none.

/** What a run showed of one criterion's tests. */
export interface MatchedTests {
  /** Each result, with the `file:line` of its declaration where that is known. */
  results: Map<TestResult, string | undefined>;
  /** Why tests that should be among them are not, or cannot count. */
  gaps: string[];
  /** The files that hold its tests or its id. */
  files: string[];
  /** Further files that could hold a test of it under a computed title. */
  searched?: string[];
}

export interface Matched {
  /** Includes the bindings that only the run revealed, such as an id in a computed title. */
  bindings: Binding[];
  findings: Finding[];
  /** By criterion id. */
  tests: Map<string, MatchedTests>;
}

const EXPECTATIONS = {
  failure: "is expected to fail, so it says that the behaviour is missing",
  placeholder: "is a placeholder",
} as const;

/** Ties a run's results to criteria. */
export function matchResults(
  found: FoundBindings,
  files: readonly TestFile[],
  results: readonly TestResult[],
): Matched {
  const matcher = new Matcher(files, results, found.imports);
  const unsearched = files.filter((file) => !found.files.includes(file));
  const declared = [...found.written, ...markedTests(unsearched, found.names)];
  const { bindings, findings } = reconcile([...declared, ...matcher.shownByRun(found.names, declared)], found);
  const byCriterion = groupBy(bindings, ({ criterion }) => criterion);
  const namesById = groupBy(found.names.keys(), (name) => found.names.get(name));
  const tests = found.criteria.map(({ id }) => {
    const own = decidingBindings(byCriterion.get(id) ?? []);
    const matched = matcher.match(own);
    const names = namesById.get(id) ?? [];
    matched.gaps.push(...matcher.unrunRows(names));
    const naming = found.files.filter((file) => names.some((name) => holdsId(file, name)));
    matched.files.push(...naming.map(({ path }) => path));
    // A file that imports a bound test and does not load has left out its share of the cases.
    matched.files.push(...own.flatMap(({ test }) => (test && found.imports?.importers(test.file)) ?? []));
    matched.searched = found.needs.everything === undefined ? found.needs.files.get(id) : undefined;
    return [id, matched] as const;
  });
  return { bindings, findings, tests: new Map(tests) };
}

class Matcher {
  readonly #files: ReadonlyMap<string, TestFile>;
  readonly #results: ResultIndex;
  readonly #locator: Locator;
  readonly #named: IdIndex<TestResult>;
  /** Table rows that hold an id, in files of which no test was reported. */
  readonly #unrun = new IdIndex<TestFile["rows"][number]>();

  constructor(files: readonly TestFile[], results: readonly TestResult[], imports?: ImportGraph) {
    this.#files = new Map(files.map((file) => [file.path, file]));
    this.#results = ResultIndex.of(results);
    this.#locator = new Locator(files, results, imports);
    this.#named = indexNamedResults(this.#results, files);
    for (const { declarations, rows } of files.filter((file) => file.rows.length > 0)) {
      if (declarations.some((test) => this.#locator.locate(test).results.length > 0)) continue;
      for (const row of rows) this.#unrun.add(row.text, row);
    }
  }

  /** The bindings by computed title or by property, which no declared one accounts for. */
  shownByRun(names: ReadonlyMap<string, string>, declared: readonly Binding[]): Binding[] {
    const byName = groupBy(declared, ({ written }) => written);
    return [...names].flatMap(([written, criterion]) => {
      const tests = (byName.get(written) ?? []).flatMap(({ test }) => test?.declaration ?? []);
      const known = new Set(tests.flatMap((test) => this.#locator.locate(test).results));
      const others = this.#named.get(written).filter((result) => !known.has(result));
      return [...new Map(others.map((result) => [result.id, result])).values()].map(
        ({ id, file, line, title }): Binding => {
          const origin = title.includes("#") ? "name" : "property";
          return { criterion, written, origin, target: id, test: { file, line } };
        },
      );
    });
  }

  match(bindings: readonly Binding[]): MatchedTests {
    const files = bindings.flatMap(({ test }) => test?.file || []);
    const matched: MatchedTests = { results: new Map(), gaps: [], files };
    const shown = bindings.filter(({ origin, test }) => !test?.declaration && ["name", "property"].includes(origin));
    const spare = shown.flatMap(({ target }) => this.#results.withId(target));
    for (const result of spare) matched.results.set(result, undefined);
    for (const binding of bindings) {
      const { test, origin, problem } = binding;
      if (problem && !(isUnparsedComment(binding) && shown.length > 0)) matched.gaps.push(problem);
      if (binding.displaced || !test) continue;
      if (test.declaration) this.#addDeclared(matched, test.declaration, origin === "name" ? spare : []);
      else if (origin === "text") this.#addScenario(matched, test);
    }
    return matched;
  }

  unrunRows(names: readonly string[]): string[] {
    return names.flatMap((name) => {
      const isReported = (file: string): boolean => this.#named.get(name).some((result) => mayDeclare(file, result));
      const rows = this.#unrun.get(name).filter(({ path }) => !isReported(path));
      return rows.map(({ path, line }) => `the test of the row at ${path}:${line} is missing from the runner's report`);
    });
  }

  /** `spare` are results that hold the id and match no declaration, as when a reporter lays titles out its own way. */
  #addDeclared(matched: MatchedTests, test: Declaration, spare: TestResult[]): void {
    const { results, rival } = this.#locator.locate(test);
    for (const result of results) matched.results.set(result, place(test));
    const members = test.isGroup ? this.#members(test) : [];
    if (rival) {
      matched.gaps.push(`the report cannot tell the test at ${place(test)} from the one at ${place(rival)}`);
    } else if (results.length > 0) {
      const absent = members.filter((member) => this.#locator.locate(member).results.length === 0);
      // A class that inherits its tests is declared under another title than they are.
      const own = absent.filter((member) => member.title.startsWith(test.title));
      matched.gaps.push(...own.map((member) => `the test at ${place(member)} is missing from the runner's report`));
    } else {
      const isEmptyGroup = ({ title }: TestResult): boolean => test.isGroup && title.endsWith(test.written);
      const standIn = spare.findIndex((result) => mayDeclare(test.path, result) && !isEmptyGroup(result));
      if (standIn >= 0) spare.splice(standIn, 1);
      else matched.gaps.push(`the test at ${place(test)} is missing from the runner's report`);
    }
    // A plain JUnit report, which has no lines, shows these as passed. An adapter knows better than the source, where
    // a condition may decide.
    const isTold = results.length > 0 && results.every(({ line }) => line !== undefined);
    if (isTold || results.some(({ status }) => status !== "passed")) return;
    for (const each of [test, ...members]) {
      if (each.expects && each.expects !== "skip") {
        matched.gaps.push(`the test at ${place(each)} ${EXPECTATIONS[each.expects]}`);
      }
    }
  }

  #addScenario(matched: MatchedTests, test: BoundTest): void {
    const results = this.#results.inFile(test.file).filter(({ file, line }) => file && line === test.line);
    for (const result of results) matched.results.set(result, testPlace(test));
    if (results.length === 0)
      matched.gaps.push(`the scenario at ${testPlace(test)} is missing from the runner's report`);
  }

  #members(group: Declaration): Declaration[] {
    const declarations = this.#files.get(group.path)?.declarations ?? [];
    return declarations.filter((test) => !test.isGroup && isWithin(test, group));
  }
}

function mayDeclare(file: string, result: TestResult): boolean {
  return candidateFiles(result)?.includes(file) ?? true;
}

function place({ path, line }: Declaration): string {
  return `${path}:${line}`;
}

function holdsId(file: TestFile, id: string): boolean {
  return file.text.includes(id) && indexIds(file).get(id).length > 0;
}

const indexIds = memoize(({ text }: TestFile) => {
  const index = new IdIndex<true>();
  index.add(text.replace(/(?<=\s)feature\//g, ""), true);
  return index;
});
