import { compareText, groupBy, memoize, once, remember, unique } from "../../base/collections.ts";
import { countTests, type TestResult } from "../../toolchains/result.ts";
import { flatten } from "./titles.ts";

/** A list of test results, arranged for look-up. Every subject asks about the same list, so each part is made once. */
export class ResultIndex {
  readonly #results: readonly TestResult[];

  private constructor(results: readonly TestResult[]) {
    this.#results = results;
  }

  static readonly of: (results: readonly TestResult[]) => ResultIndex = memoize((results) => new ResultIndex(results));

  withId(id: string): readonly TestResult[] {
    return this.#byId().get(id) ?? [];
  }

  has(result: TestResult): boolean {
    return this.withId(result.id).includes(result);
  }

  /** The results that this file may declare. */
  inFile(file: string): readonly TestResult[] {
    return this.#byFile().get(file) ?? [];
  }

  /** The results that give no hint of their file, sorted by their flat titles. */
  readonly fileless: () => { key: string; result: TestResult }[] = once(() =>
    this.#results
      .filter((result) => !candidateFiles(result))
      .map((result) => ({ key: flatten(result.title), result }))
      .sort((a, b) => compareText(a.key, b.key)),
  );

  /** The results whose title or reported properties may name a criterion. */
  readonly naming: () => TestResult[] = once(() =>
    this.#results.filter(({ title, verifies }) => verifies?.length || title.includes("#")),
  );

  readonly titles: () => Set<string> = once(() => new Set(this.#results.map(({ title }) => title)));

  readonly failed: () => TestResult[] = once(() => this.#results.filter(({ status }) => status === "failed"));

  readonly counts: () => string = once(() => countTests(this.#results));

  /** The files that a report could confuse with this one. */
  neighbours(file: string): string[] {
    return unique(unique(this.inFile(file).map(candidateFiles)).flatMap((files) => files ?? []));
  }

  readonly #byId = once(() => groupBy(this.#results, ({ id }) => id));

  readonly #byFile = once(() => {
    const byFile = new Map<string, TestResult[]>();
    for (const result of this.#results)
      for (const file of candidateFiles(result) ?? []) remember(byFile, file, () => []).push(result);
    return byFile;
  });
}

/** The files that may declare a result; undefined when the report gives no hint. */
export function candidateFiles({ file, candidateFiles }: TestResult): readonly string[] | undefined {
  return file ? [file] : candidateFiles;
}

/** The results of these runs. The same runs give the same list, and so the same index. */
export const listResults: (runs: readonly { tests: TestResult[] }[]) => TestResult[] = memoize(
  (runs) => (runs.length === 1 && runs[0] ? runs[0].tests : runs.flatMap((run) => run.tests)),
  (runs) => runs,
);
