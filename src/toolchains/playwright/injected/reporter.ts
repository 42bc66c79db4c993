import type { ReportedFailure } from "../../injection/events.ts";
import { isRequested, newKey, report } from "../../injection/reporter.ts";
import type { TestOutcome } from "../../result.ts";
import { decideOutcome, findFailedGroups, listAssertions, listParents, toReportedFailure } from "../outcome.ts";
import { explainUncheckedSnapshot } from "../snapshots.ts";
import type { Attempt, Config, Suite, TestCase, TestError } from "../types.ts";

export default class Reporter {
  readonly #run = newKey();
  readonly #keys = new Map<TestCase, string>();
  readonly #hookFailures = new Map<TestCase, ReportedFailure>();
  #config: Config | undefined;
  #hasLoadError = false;

  constructor() {
    // A Playwright that a test starts must not report into this run.
    delete process.env.PW_TEST_REPORTER;
    report({ type: "start", run: this.#run });
  }

  printsToStdio(): boolean {
    return false;
  }

  /** A Playwright that lacks this hook runs every file. */
  preprocess({ suite, testRun }: { suite: Suite; testRun: { exclude(test: TestCase): void } }): void {
    for (const test of suite.allTests().filter((each) => !isRequested(findFile(each)))) {
      try {
        testRun.exclude(test);
      } catch {
        // The tests of a setup project cannot be left out, since the others need them.
      }
    }
  }

  onBegin(config: Config, suite: Suite): void {
    this.#config = config;
    for (const test of suite.allTests()) {
      this.#keys.set(test, newKey());
      this.#report(test);
    }
  }

  onTestEnd(test: TestCase, attempt: Attempt): void {
    this.#report(test);
    for (const { suite, error } of findFailedGroups(test, attempt.steps)) {
      for (const member of suite.allTests()) this.#hookFailures.set(member, toReportedFailure(error));
    }
  }

  onError(error: TestError): void {
    const isLoading = this.#keys.size === 0;
    const file = isLoading ? error.location?.file : undefined;
    this.#hasLoadError ||= file !== undefined;
    // The notice of a bail does not count against the tests that ran.
    if (error.message?.includes("Testing stopped early")) return;
    report({ type: "error", files: file ? [file] : undefined, failure: toReportedFailure(error) });
  }

  onEnd(): void {
    for (const test of this.#hookFailures.keys()) this.#report(test);
    // One file that does not load keeps all the others from running.
    if (!this.#hasLoadError) report({ type: "end", run: this.#run });
  }

  #decideOutcome(test: TestCase): TestOutcome {
    const outcome = decideOutcome(test);
    if (outcome.status !== "passed") return outcome;
    const failure = this.#hookFailures.get(test);
    if (failure) return { status: "failed", failure };
    const reason = explainUncheckedSnapshot(test, this.#config);
    return reason ? { status: "not-run", reason } : outcome;
  }

  #report(test: TestCase): void {
    const file = findFile(test);
    const groups = listParents(test).slice(1);
    const attempt = test.results.at(-1);
    const annotated = test.annotations.filter(({ type }) => type.toLowerCase() === "verifies");
    report({
      type: "test",
      key: this.#keys.get(test) ?? newKey(),
      file,
      titles: [...groups.map(({ title }) => title).filter(Boolean), test.title],
      line: test.location.file === file ? test.location.line : undefined,
      ...this.#decideOutcome(test),
      attempts: test.results.filter(({ status }) => status !== "skipped").length,
      assertions: attempt && listAssertions(attempt.steps).length,
      verifies: [
        ...(test.tags ?? []).map((tag) => tag.slice(1)),
        ...annotated.flatMap((each) => each.description ?? []),
      ],
      durationMs: attempt?.duration,
    });
  }
}

/** A test's own location is that of a helper, if a helper declares it. */
function findFile(test: TestCase): string {
  return (listParents(test)[0]?.location ?? test.location).file;
}
