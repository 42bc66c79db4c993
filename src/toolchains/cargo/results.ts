import path from "node:path";
import { groupBy } from "../../base/collections.ts";
import { mergeAttempts, NESTING, type SuiteError, type TestOutcome, type TestResult, testId } from "../result.ts";
import type { SuiteCheckout, SuiteResult } from "../runner.ts";
import type { Declaration, TestFile } from "../source/test-file.ts";
import { readTestFiles } from "../source/test-file.ts";
import { readFailure } from "./failure.ts";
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
    const files = await readTestFiles(checkout.workspace.snapshot, paths);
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

type Place = Pick<TestResult, "file" | "line" | "title">;

/** Finds the file that declares a test, from its path in the crate. `files` starts with the crate's root. */
function placeFinder(files: readonly TestFile[]): (name: string) => Place {
  const folder = path.dirname(files[0]?.path ?? "");
  const modules = new Map<string, TestFile>();
  for (const [index, file] of files.entries()) {
    const module = path.relative(folder, file.path).replace(/(\/mod)?\.rs$/, "");
    modules.set(index === 0 ? "" : module.replaceAll("/", NESTING), file);
  }

  return (name) => {
    const parts = name.split("::").map((part) => part.replace(/^r#/, ""));
    const title = parts.join(NESTING);
    const prefixes = parts.map((_, length) => parts.slice(0, length).join(NESTING));
    const file = modules.get(prefixes.findLast((prefix) => modules.has(prefix)) ?? "");
    if (!file) return { file: "", title };
    const declared = findDeclared(file, title) ?? findIncluded(file, files, parts.at(-1));
    return declared ? { file: declared.path, title: declared.title, line: declared.line } : { file: file.path, title };
  };
}

/** A module that several test binaries share, such as tests/common/mod.rs, is declared without its own name. */
function findDeclared(file: TestFile, title: string): Declaration | undefined {
  const tests = file.declarations.filter(({ isGroup }) => !isGroup);
  const inner = file.path.endsWith("/mod.rs") ? title.slice(title.indexOf(NESTING) + NESTING.length) : title;
  const found = tests.filter((test) => test.title === title || test.title === inner);
  return found.find((test) => test.title === title) ?? found[0];
}

/** A test in a file that `#[path = "…"]` or `include!` brings in. */
function findIncluded(parent: TestFile, files: readonly TestFile[], name: string | undefined): Declaration | undefined {
  const included = files.filter((file) => file !== parent && parent.text.includes(`${path.basename(file.path)}"`));
  const found = included.flatMap((file) => file.declarations).filter((test) => !test.isGroup && test.name === name);
  return found.length === 1 ? found[0] : undefined;
}
