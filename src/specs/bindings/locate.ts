import { groupBy, remember } from "../../base/collections.ts";
import type { TestResult } from "../../toolchains/result.ts";
import { ANY } from "../../toolchains/source/declarations.ts";
import type { ImportGraph } from "../../toolchains/source/imports.ts";
import { type Declaration, languageOf, type TestFile } from "../../toolchains/source/test-file.ts";
import { candidateFiles, ResultIndex } from "./result-index.ts";
import { covers, endsWithName, fits, flatten, isHelperTest, knownLength, mayBeShared, titlePattern } from "./titles.ts";

export interface Located {
  results: TestResult[];
  /** A test of the same name that the reported cases may belong to instead. */
  rival?: Declaration;
}

/** Finds the reported cases of a declared test, and never lets a test of the same name stand in for it. */
export class Locator {
  readonly #files: ReadonlyMap<string, TestFile>;
  readonly #results: ResultIndex;
  /** The tests that a case with no file may be, by flat title; those with a computed part are all under `ANY`. */
  readonly #unplaced: Map<string, Declaration[]>;
  readonly #imports: ImportGraph | undefined;
  readonly #declared = new Map<TestResult, Declaration | undefined>();

  constructor(files: readonly TestFile[], results: readonly TestResult[], imports?: ImportGraph) {
    this.#imports = imports;
    this.#files = new Map(files.map((file) => [file.path, file]));
    this.#results = ResultIndex.of(results);
    this.#unplaced = groupBy(
      files.filter(({ path }) => this.#mayBeFileless(path)).flatMap((file) => file.declarations),
      ({ title }) => (title.includes(ANY) ? ANY : flatten(title)),
    );
  }

  locate(test: Declaration): Located {
    const own = this.#locateInOwnFile(test);
    const shared = (this.#imports?.importers(test.path) ?? []).map((file) => this.#locateInImporter(test, file));
    const all = [own, ...shared];
    return { results: all.flatMap(({ results }) => results), rival: all.find(({ rival }) => rival)?.rival };
  }

  /** The cases of a shared test: those of a file that imports it which that file does not declare itself. */
  #locateInImporter(test: Declaration, importer: string): Located {
    const members = this.#listTests(test.path).filter((each) => isWithin(each, test));
    const results = this.#results
      .inFile(importer)
      .filter(
        (result) =>
          members.some((member) => mayBeShared(member, result)) &&
          !this.#listTests(importer).some((own) => own.name !== ANY && covers(own, result)),
      );
    if (results.length === 0) return { results };
    const imported = [...this.#files.keys()].filter((file) => this.#imports?.importers(file).includes(importer));
    const rival = imported
      .flatMap((file) => this.#listTests(file))
      .find(
        (other) => !isWithin(other, test) && !isWithin(test, other) && results.some((each) => mayBeShared(other, each)),
      );
    return { results, rival };
  }

  #listTests(file: string): Declaration[] {
    return this.#files.get(file)?.declarations.filter(({ isGroup }) => !isGroup) ?? [];
  }

  #locateInOwnFile(test: Declaration): Located {
    const isFileless = this.#mayBeFileless(test.path);
    // A name that is all computed fits any case, so it needs a report that at least gives the file.
    if (isFileless && knownLength(test) === 0) return { results: [] };
    const pool = isFileless ? this.#filelessLike(test) : this.#results.inFile(test.path);
    const located: Located = { results: [] };
    const unplaced: TestResult[] = [];
    for (const result of pool) {
      const declared = this.#declaredAtLine(result);
      if (!declared && covers(test, result)) unplaced.push(result);
      else if (declared && isWithin(declared, test) && (covers(test, result) || isHelperTest(test, declared, result))) {
        located.results.push(result);
      } else if (declared && test.isGroup && covers(test, result)) unplaced.push(result);
    }
    for (const namesakes of groupBy(unplaced, (result) => result.title).values()) {
      const { results, rival } = this.#locateAmongNamesakes(test, namesakes);
      located.results.push(...results);
      if (rival) located.rival ??= rival;
    }
    return located;
  }

  /** Cases of one title that no line places. They are the test's only if there are more of them than of its rivals. */
  #locateAmongNamesakes(test: Declaration, namesakes: TestResult[]): Located {
    const rivals = namesakes[0] ? this.#rivals(test, namesakes[0]) : [];
    if (namesakes.length <= rivals.length) {
      const isOutranked = rivals.some((rival) => knownLength(rival) > knownLength(test));
      return { results: [], rival: isOutranked ? undefined : rivals[0] };
    }
    // Every namesake ran. Which is which shows only where a failure names another's file.
    const failsInRival = ({ failure }: TestResult): boolean =>
      rivals.some(({ path }) => path !== test.path && failure?.location?.startsWith(`${path}:`));
    const likely = namesakes.filter((result) => !failsInRival(result));
    return { results: likely.length > 0 ? likely : namesakes };
  }

  /** The declaration at the line that a runner gives, if the names agree. A transpiler can make that line wrong. */
  #declaredAtLine(result: TestResult): Declaration | undefined {
    const { file, line = 0, title } = result;
    return remember(this.#declared, result, () => {
      const declared = this.#files
        .get(file)
        ?.declarations.findLast((test) => test.line <= line && line <= test.endLine);
      return declared && !declared.isGroup && endsWithName(declared, title) ? declared : undefined;
    });
  }

  /** The cases without a file whose titles start as the test's does. */
  #filelessLike({ title }: Declaration): TestResult[] {
    const prefix = flatten(title).split(ANY)[0] ?? "";
    const fileless = this.#results.fileless();
    const firstFrom = (key: string): number => {
      let [low, high] = [0, fileless.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if ((fileless[middle]?.key ?? "") < key) low = middle + 1;
        else high = middle;
      }
      return low;
    };
    return fileless.slice(firstFrom(prefix), firstFrom(`${prefix}\uffff`)).map(({ result }) => result);
  }

  /** Only the runners of JavaScript leave the file out. */
  #mayBeFileless(path: string): boolean {
    return languageOf(path) === "script" && this.#results.inFile(path).length === 0;
  }

  #rivals(test: Declaration, result: TestResult): Declaration[] {
    const candidates = candidateFiles(result);
    const others =
      candidates?.flatMap((file) => this.#files.get(file)?.declarations ?? []) ??
      [flatten(result.title), ANY].flatMap((key) => this.#unplaced.get(key) ?? []);
    // With its file known, a test that is named in full yields only to another such test.
    const isCertain = candidates !== undefined && !test.title.includes(ANY);
    return others.filter((other) => {
      if (other.isGroup || (other.path === test.path && other.start < test.end && test.start < other.end)) return false;
      if (other.title.includes(ANY) && (isCertain || (other.name === ANY && test.name !== ANY))) return false;
      return fits(titlePattern(other, result), result.title);
    });
  }
}

export function isWithin(inner: Declaration, outer: Declaration): boolean {
  return inner.path === outer.path && outer.start <= inner.start && inner.end <= outer.end;
}
