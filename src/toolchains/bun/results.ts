import path from "node:path";
import { groupBy } from "../../base/collections.ts";
import { readText } from "../../base/files.ts";
import { escapeRegExp } from "../../base/text.ts";
import { toFailure } from "../injection/failure.ts";
import { type Failure, NESTING, type SuiteError, type TestOutcome, type TestResult, testId } from "../result.ts";
import type { Declaration } from "../source/declarations.ts";
import type { BunCase, BunProblem } from "./report.ts";
import type { ExpectedFailure } from "./request.ts";

export interface Origin {
  root: string;
  /** The folder in which bun ran, from the root. */
  cwd: string;
  suite: string;
}

const FAILED_HOOK = "(unnamed)";
const BETWEEN_TESTS = "(unhandled error)";

/** What the cases of a report mean for each test. */
export async function toResults(
  cases: readonly BunCase[],
  noted: readonly ExpectedFailure[],
  origin: Origin,
): Promise<{ tests: TestResult[]; errors: SuiteError[] }> {
  const tests: TestResult[] = [];
  const errors: SuiteError[] = [];
  for (const [reportedFile, members] of groupBy(cases, ({ file }) => file)) {
    const file = path.join(origin.cwd, reportedFile);
    const hooks = members.filter(({ name, line }) => name === FAILED_HOOK && !line);
    const isExpectedToFail = await findExpectedFailures(origin.root, file, noted);
    for (const each of members) {
      const { name, line, failure } = each;
      const isTest = line !== undefined || (name !== FAILED_HOOK && name !== BETWEEN_TESTS);
      // bun lists no test below a `beforeAll` that failed, so no test may carry a hook's failure.
      const isCarried = hooks.includes(each) && members.some((test) => test.line && isUnder(test, each));
      if (failure && (failure.uncaught || (!isTest && !isCarried))) {
        errors.push({ files: [file], failure: describe(failure, origin, "error") });
      }
      if (!isTest) continue;
      const hook = hooks.find((candidate) => isUnder(each, candidate));
      const title = [...each.groups.slice(1).map((group) => group.name), name].join(NESTING);
      tests.push({
        id: testId(file, title),
        suite: origin.suite,
        file,
        line,
        title,
        ...decideOutcome(each, hook?.failure, isExpectedToFail(each), origin),
        attempts: each.skipped ? 0 : each.earlier.length + 1,
        assertions: each.assertions,
        durationMs: each.durationMs,
      });
    }
  }
  return { tests, errors };
}

function isUnder(test: BunCase, hook: BunCase): boolean {
  return hook.groups.every((group) => test.groups.includes(group));
}

function decideOutcome(test: BunCase, hook: BunProblem | undefined, isInverted: boolean, origin: Origin): TestOutcome {
  if (test.failure) return { status: "failed", failure: describe(test.failure, origin) };
  if (test.skipped) return { status: test.skipped === "todo" ? "not-run" : "skipped" };
  if (hook) return { status: "failed", failure: describe(hook, origin, "error") };
  if (isInverted) return { status: "expected-failure" };
  const [first] = test.earlier;
  return first ? { status: "flaky", failure: describe(first, origin) } : { status: "passed" };
}

function describe(problem: BunProblem, { root, cwd }: Origin, kind?: Failure["kind"]): Failure {
  const { type, message, detail, uncaught } = problem;
  const isAssertion = type === "AssertionError" && !uncaught;
  const [, file, line] = /^\s+at (?:.* \()?(?!.*node_modules\/)(.+?):(\d+):\d+\)?$/m.exec(detail) ?? [];
  const location = file && `${path.resolve(root, cwd, file)}:${line}`;
  const reported = {
    kind: kind ?? (isAssertion ? "assertion" : "error"),
    message,
    detail: detail || message,
    location,
  };
  return toFailure(reported, root);
}

/** bun reports `test.failing` as passed. The preload notes it, but only the source shows `test.concurrent.failing`. */
async function findExpectedFailures(
  root: string,
  file: string,
  noted: readonly ExpectedFailure[],
): Promise<(test: BunCase) => boolean> {
  const names = noted.filter((each) => each.file === path.join(root, file)).map(({ name }) => namePattern(name));
  const text = readText(root, file) ?? "";
  const declared = /\b(failing|failingIf|fails)\b/.test(text) ? await readDeclarations(file, text) : [];
  const inverted = declared.filter(({ expects }) => expects === "failure");
  return ({ name, line = 0 }) =>
    names.some((pattern) => pattern.test(name)) || inverted.some((test) => test.line <= line && line <= test.endLine);
}

/** The name of a table holds placeholders, such as `%s` and `$price`. */
function namePattern(name: string): RegExp {
  const parts = name.split(/%.|\$[\w.]+/).map(escapeRegExp);
  return new RegExp(`^${parts.join(".*")}$`, "s");
}

async function readDeclarations(file: string, text: string): Promise<Declaration[]> {
  const { parseTestFile } = await import("../source/parse.ts");
  return (await parseTestFile(file, text)).declarations;
}
