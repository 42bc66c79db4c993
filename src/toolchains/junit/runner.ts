import { messageOf } from "../../base/errors.ts";
import { shellQuote } from "../../base/text.ts";
import { NESTING, type SuiteError, type TestResult, testId } from "../result.ts";
import type { SuiteCheckout, SuiteResult, TestRunner } from "../runner.ts";
import { idsIn } from "../source/ids.ts";
import { TestFileResolver } from "./file-resolver.ts";
import { type Report, watchReports } from "./report-files.ts";
import type { PlacedCase } from "./test-case.ts";

const UNSEEN =
  "A JUnit report may show a test as passed that never ran, was expected to fail, passed only on a retry, or had a hook fail.";

/** Any runner that writes JUnit XML. */
export const junitRunner: TestRunner = {
  capabilities: { select: false, trace: false },
  async run(checkout) {
    const readReports = await expectReports(checkout);
    await checkout.exec(checkout.suite.run);
    return readReports();
  },
  rerun({ suite: { run } }, { title, file }) {
    if (/[|<>;&\n#)]/.test(run)) return run;
    const parts = title.split(NESTING);
    if (/\bnextest run\b/.test(run)) return `${run} ${shellQuote(parts.join("::"))}`;
    if (!/\bmvnw? /.test(run) || !file) return run;
    const method = parts.pop()?.replace(/[[(].*/s, "");
    return `${run} ${shellQuote(`-Dtest=${parts.join("$")}#${method}`)}`;
  },
};

/** A runner's own adapter, and from the suite's JUnit files whatever that one did not see. */
export function withJunit(runner: TestRunner): TestRunner {
  return {
    ...runner,
    async run(checkout, request) {
      const readReports = await expectReports(checkout);
      const own = await runner.run(checkout, request);
      const reported = await readReports();
      if (own.incomplete && own.tests.length === 0 && !reported.incomplete) return reported;
      const words = (title: string): string => title.replace(/[^\p{L}\p{N}]/gu, "");
      const seen = own.tests.map(({ title }) => words(title));
      const exact = new Set(seen);
      const isSeen = (title: string): boolean => exact.has(title) || seen.some((known) => known.includes(title));
      const files = new Set([
        ...own.tests.map(({ file }) => file),
        ...own.errors.flatMap((error) => error.files ?? []),
      ]);
      const others = reported.tests.filter(({ file, title }) => !files.has(file) && !isSeen(words(title)));
      return others.length === 0 ? own : { ...own, tests: [...own.tests, ...others], traces: undefined };
    },
  };
}

async function expectReports({ name, suite, cwd, workspace }: SuiteCheckout): Promise<() => Promise<SuiteResult>> {
  const pattern = cwd === "." ? (suite.junit ?? "") : `${cwd}/${suite.junit}`;
  const readFiles = await watchReports(workspace, pattern);
  return async () => {
    let reports: Report[];
    try {
      reports = await readFiles();
    } catch (error) {
      return { tests: [], errors: [], unseen: [], incomplete: messageOf(error) };
    }
    const resolver = await TestFileResolver.open(workspace.snapshot, workspace.folder);
    const entered = /^\(?cd ["']?([\w./@-]+)/.exec(suite.run)?.slice(1) ?? [];
    const cases = reports.flatMap((report) =>
      report.cases.map((each) => resolver.place(each, [...entered, report.folder, cwd])),
    );
    const tests = cases.filter(({ broken }) => !broken).map((each) => toResult(name, each));
    return {
      tests: failUnderFailedGroups(tests),
      errors: cases.filter(({ broken }) => broken).map(toError),
      unseen: [UNSEEN],
    };
  };
}

function toResult(suite: string, placed: PlacedCase): TestResult {
  const { candidateFiles, title, flatTitle, status, unreliableBecause, message } = placed;
  const [file = "", other] = candidateFiles ?? [];
  const verifies = [...placed.verifies, ...[placed.classname, ...placed.suites].flatMap(idsIn)];
  const test: TestResult = {
    id: testId(other ? "" : file, title),
    suite,
    file: other ? "" : file,
    title,
    status,
    attempts: 1,
    ...((other || !file) && { candidateFiles }),
    ...(flatTitle && { flatTitle }),
    ...(verifies.length > 0 && { verifies }),
  };
  if (status === "failed") return { ...test, failure: toError(placed).failure };
  if (status === "skipped")
    return { ...test, reason: `was skipped${/^(Skipped|true|)$/.test(message) ? "" : `: ${message}`}` };
  return unreliableBecause ? { ...test, status: "not-run", reason: `cannot be trusted: ${unreliableBecause}` } : test;
}

function toError({ candidateFiles, message, detail, location }: PlacedCase): SuiteError {
  // Node drops the line breaks of the attribute, and keeps them in the text.
  const spaced = new RegExp([...message.slice(0, 300)].map((mark) => mark.replace(/\W/, "\\$&")).join("\\n*")).exec(
    detail,
  );
  const isGeneric = /^(Failed|true|Build error|collection failure)$/.test(message);
  return {
    files: candidateFiles,
    failure: { kind: "error", message: isGeneric ? "" : (spaced?.[0] ?? message), detail, location },
  };
}

/** Runners of JavaScript report a group as a failed test when one of its hooks fails. */
function failUnderFailedGroups(tests: readonly TestResult[]): TestResult[] {
  const failed = new Map(
    tests.filter(({ failure, file }) => failure && /\.[cm]?[jt]sx?$/.test(file)).map((test) => [test.id, test]),
  );
  return tests.map((test) => {
    const groups = test.title.split(NESTING).slice(0, -1);
    const ids = groups.map((_, depth) => testId(test.file, groups.slice(0, depth + 1).join(NESTING)));
    const group = test.status === "passed" ? ids.map((id) => failed.get(id)).find(Boolean) : undefined;
    return group ? { ...test, status: "failed", failure: group.failure } : test;
  });
}
