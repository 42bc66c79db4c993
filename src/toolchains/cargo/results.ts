import path from "node:path";
import { groupBy } from "../../base/collections.ts";
import { mergeAttempts, type SuiteError, type TestOutcome, type TestResult, testId } from "../result.ts";
import type { SuiteCheckout, SuiteResult } from "../runner.ts";
import { readTestFiles, type TestFile } from "../source/test-file.ts";
import { readFailure } from "./failure.ts";
import { placeFinder } from "./places.ts";
import type { BinaryRecord } from "./record.ts";

type Results = Pick<SuiteResult, "tests" | "errors" | "unseen">;

/** "ok name", "failed name", or with a remark, which may span lines: "ignored: too slow name". */
const LOG_ENTRY =
  /^(ok|failed|ignored)(?:: ([\s\S]*?)| \(time limit exceeded\))? (\S+)\n(?=(?:ok|failed|ignored)\b|(?![\s\S]))/gm;
const LEFT_OUT: TestOutcome = { status: "not-run", reason: "was filtered out, or its test binary stopped before it" };

export async function readBinaries(
  checkout: SuiteCheckout,
  root: string,
  records: Iterable<BinaryRecord>,
): Promise<Results> {
  const results: Results = { tests: [], errors: [], unseen: [] };
  for (const [binary, runs] of groupBy(records, (record) => record.binary)) {
    const { sources = [], listed } = runs[0] ?? {};
    const paths = sources.filter((file) => file.endsWith(".rs")).map((file) => path.relative(root, file));
    const files = await readTestFiles(checkout.workspace.pin, paths);
    const outcomes = runs.map((run) => readOutcomes(run, files));
    const findPlace = placeFinder(files);
    for (const name of listed ?? []) {
      const place = findPlace(name);
      const attempts = outcomes.flatMap((each) => each.get(name) ?? []);
      const outcome = mergeAttempts(attempts.length > 0 ? attempts : [LEFT_OUT]);
      results.tests.push({ id: testId(place.file, place.title), suite: checkout.name, ...place, ...outcome });
    }
    const name = paths[0] ?? path.basename(binary);
    results.errors.push(...runs.flatMap((run) => findBinaryError(run, name, paths) ?? []));
    if (!listed) results.unseen.push(`${name} has a test harness of its own, so only its exit code was read.`);
  }
  return results;
}

function readOutcomes({ ending }: BinaryRecord, files: readonly TestFile[]): Map<string, TestOutcome> {
  const outcomes = new Map<string, TestOutcome>();
  for (const [, word, remark = "", name = ""] of ending?.log.matchAll(LOG_ENTRY) ?? []) {
    if (word === "ok") outcomes.set(name, { status: "passed" });
    if (word === "ignored")
      outcomes.set(name, { status: "skipped", reason: remark ? `is ignored: ${remark}` : "is ignored" });
    if (word === "failed")
      outcomes.set(name, { status: "failed", failure: readFailure(name, remark, ending?.output ?? "", files) });
  }
  return outcomes;
}

/** The harness ends with a summary, and with exit code 101 when a test failed. Any other end is a crash. */
function findBinaryError({ listed, ending }: BinaryRecord, name: string, files: string[]): SuiteError | undefined {
  const { failure, log = "", output = "" } = ending ?? {};
  const isSummed = !listed || /^test result: /m.test(output);
  const isExplained = failure === undefined || (failure === "exit code 101" && /^failed\b/m.test(log));
  if (ending && isSummed && isExplained) return undefined;
  const message = `the tests of ${name} ${failure ? `ended with ${failure}` : "stopped before their end"}`;
  return { ...(files.length > 0 && { files }), failure: { kind: "error", message, detail: output.slice(-8_000) } };
}

/** Examples in documentation run under rustdoc, which reports only in Cargo's output. */
export function readDocTests(suite: string, stdout: string, findFile: (written: string) => string): TestResult[] {
  const lines = stdout.matchAll(
    /^test (\S+) - (.*?\(line (\d+)\))( - compile)?(?: - [\w ]+)? \.\.\. (ok|FAILED|ignored)/gm,
  );
  return [...lines].map(([whole, written = "", title = "", line, compiled, word]) => {
    const file = findFile(written);
    const test = { id: testId(file, title), suite, file, title, line: Number(line), attempts: 1 };
    if (word === "FAILED")
      return { ...test, status: "failed", failure: readFailure(`${written} - ${title}`, "", stdout, []) };
    if (word === "ignored") return { ...test, status: "skipped", reason: "is ignored" };
    if (compiled && !whole.includes("compile fail")) return { ...test, status: "skipped", reason: "is only compiled" };
    return { ...test, status: "passed" };
  });
}
