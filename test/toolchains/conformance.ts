import { beforeAll, describe, expect, it } from "vitest";
import { isMissing, runAdapter, runnerRepo } from "./support.ts";

/**
 * What every adapter must get right. A fixture names the tests that show a case, by id; `check` is what the adapter
 * must report for each id, and `criterion` is what `verdict verify` may say of a criterion that is bound to them.
 */
const CASES = {
  passed: { criterion: ["pass"], check: isSound },
  assertion: { criterion: ["fail"], check: failsBy("assertion") },
  crash: { criterion: ["fail"], check: failsBy("error") },
  skipped: { criterion: ["error"], check: endsAs("skipped") },
  placeholder: { criterion: ["error"], check: endsAs("not-run") },
  expectedFailure: { criterion: ["error"], check: endsAs("expected-failure") },
  retry: { criterion: ["error"], check: isFlaky },
  /** A test whose own body is green, under a hook or a parent that fails. */
  failedHook: { criterion: ["fail"], check: isFailed },
  /** A green test in a file that also raises an error outside any test, beside an unrelated failed test. */
  errorOutsideTests: { criterion: ["fail", "error"], check: isInDoubt },
  /** A test in a file that does not load. */
  loadFailure: { criterion: ["fail", "error"], check: isInBrokenFile },
  /** A green test that a bail kept from running. */
  bail: { criterion: ["error"], check: didNotRun },
  /** The test that was running when its process died, and those that it kept from running. */
  killedWorker: { criterion: ["fail", "error"], check: isInDoubt },
  /** Tests of one name: one passes and one fails. */
  namesakes: { criterion: ["fail"], check: staysApart, together: true },
  /** Cases of one table: one passes and one fails. */
  tableCases: { criterion: ["fail"], check: staysApart, together: true },
  /** A green test, in a run whose filter matches nothing. */
  filterMatchesNothing: { criterion: ["error"], check: didNotRun },
  /** The member that did not run. Its group, which has a green member too, holds the binding. */
  partOfGroupLeftOut: { criterion: ["error"], check: didNotRun },
  missingSnapshot: { criterion: ["fail", "error"], check: isInDoubt },
  /** A test outside the run's `only`. */
  notSelected: { check: isAbsent },
  /** A green test, in a run with `cwd`. */
  subfolder: { criterion: ["pass"], check: isSound },
};

/** The id of a case's criterion, for a test's title. */
export function criterion(name) {
  if (!CASES[name]) throw new Error(`There is no case "${name}".`);
  return `spec.md#ac-${Object.keys(CASES).indexOf(name) + 1}`;
}

/** The text of a comment that binds the test below it to a case's criterion. */
export function verifies(name) {
  return `specscore:verifies ${criterion(name)}`;
}

/**
 * Declares the suite for one runner.
 *
 * - `runner`, and `installed`: whether the real runner is here.
 * - `run`, `env`, `files`, `nodeModules`: what all runs share. A run may override the first two and add files.
 * - `runs`: by name, `{ files, cases, run?, env?, cwd?, only?, check? }`. Each starts the runner once, so put many
 *   cases in one. `cases` maps a case to a test id or a list of them. `check(result, repo)` asserts anything further.
 * - `lacks`: the cases that this runner has no feature for.
 * - `cannotTell`: by case, a pattern for the sentence in `unseen` that admits it.
 *
 * A run is also verified through the command, for each case whose `criterion()` or `verifies()` is in its files.
 */
export function conformance(fixtures) {
  const { runner, installed, runs, lacks = [], cannotTell = {} } = fixtures;
  describe.skipIf(isMissing(runner, installed))(`the ${runner} adapter`, () => {
    it("has a fixture for each case that applies", () => {
      const shown = Object.values(runs).flatMap((run) => Object.keys(run.cases));
      const accounted = new Set([...shown, ...lacks, ...Object.keys(cannotTell)]);
      expect([...accounted].sort()).toEqual(Object.keys(CASES).sort());
      const bound = Object.values(runs).flatMap(boundCases);
      expect(shown.filter((name) => CASES[name].criterion && !bound.includes(name))).toEqual([]);
    });
    for (const [name, run] of Object.entries(runs)) describe(name, () => declareRun(fixtures, run));
  });
}

function declareRun(fixtures, run) {
  const { runner, cannotTell = {} } = fixtures;
  const env = { ...fixtures.env, ...run.env };
  const suite = { runner, run: run.run ?? fixtures.run, env, ...(run.cwd && { cwd: run.cwd }) };
  const bound = boundCases(run);
  const items = bound.map((name) => `- AC-${criterion(name).split("-")[1]}: ${name}\n`);
  const files = {
    ...fixtures.files,
    ...run.files,
    "spec.md": `# Spec\n\n## Acceptance Criteria\n\n${items.join("")}`,
    "verdict.yaml": { tests: [suite], checkout: { in_place: true } },
  };
  let repo;
  let result;
  beforeAll(async () => {
    repo = runnerRepo(files, fixtures);
    result = await runAdapter(repo, suite, { only: run.only });
  });

  for (const [name, ids] of Object.entries(run.cases)) {
    it(`reports ${name}`, () => {
      const { check, together } = CASES[name];
      const groups = together ? [[ids].flat()] : [ids].flat().map((id) => [id]);
      for (const group of groups) {
        const file = group[0].split("::")[0];
        expect(Object.keys(files), "the id names a file of the fixture").toContain(file);
        const tests = result.tests.filter(({ id }) => group.includes(id));
        check({ tests, file, result }, explain(group, result));
      }
    });
  }

  it("gives whole results, admits what it cannot tell, and edits nothing", async () => {
    for (const test of result.tests) {
      expect(test).toMatchObject({ id: `${test.file}::${test.title}`, suite: "tests" });
      expect(test.attempts).toBeTypeOf("number");
      if (test.status === "failed") expect(test.failure?.message, test.id).toBeTruthy();
    }
    for (const sentence of Object.values(cannotTell)) expect(result.unseen.join("\n")).toMatch(sentence);
    expect(repo.git("status", "--porcelain", "--untracked-files=no")).toBe("");
    await run.check?.(result, repo);
  });

  if (bound.length === 0) return;
  it("passes only the criteria of sound tests", async () => {
    // The first run may have left a snapshot, or the marker of a first attempt.
    repo.git("clean", "-fdq");
    const { stdout, stderr } = await repo.verdict("verify", "spec.md", "--full", "--no-prove", "--no-judge", "--json");
    const criteria = repo.receipts().at(-1)?.criteria ?? [];
    for (const name of bound) {
      const found = criteria.find(({ id }) => id === criterion(name));
      const context = found ? JSON.stringify(found, null, 1) : stdout + stderr;
      expect.soft(CASES[name].criterion, `${name}: ${context}`).toContain(found?.verdict);
    }
  });
}

function boundCases(run) {
  const ids = new Set(JSON.stringify(run.files ?? {}).match(/spec\.md#ac-\d+/g));
  return Object.keys(CASES).filter((name) => run.cases[name] && CASES[name].criterion && ids.has(criterion(name)));
}

function explain(ids, { tests, errors, incomplete, output = "" }) {
  const lines = [
    ...tests.map(({ id, status }) => `${status}: ${id}`),
    ...errors.map(({ files, failure }) => `error in ${files ?? "any file"}: ${failure.message}`),
  ];
  return [`${ids.join(", ")}, among:`, ...lines, incomplete ?? "", output.slice(-1500)].join("\n");
}

function hasError({ result, file }) {
  return result.errors.some(({ files }) => files === undefined || files.includes(file));
}

function isSound(found, message) {
  expect(found.tests, message).toMatchObject([{ status: "passed", attempts: 1 }]);
  expect(hasError(found), message).toBe(false);
  expect(found.result.incomplete, message).toBeUndefined();
}

function isFailed({ tests }, message) {
  expect(tests, message).toMatchObject([{ status: "failed", failure: { kind: "error" } }]);
}

function failsBy(kind) {
  return ({ tests }, message) => expect(tests, message).toMatchObject([{ status: "failed", failure: { kind } }]);
}

function endsAs(status) {
  return ({ tests }, message) => expect(tests, message).toMatchObject([{ status }]);
}

function isFlaky({ tests }, message) {
  expect(tests, message).toMatchObject([{ status: "flaky" }]);
  expect(tests[0].attempts, message).toBeGreaterThan(1);
}

function isInDoubt(found, message) {
  const isReported = found.tests.length > 0 && found.tests.every(({ status }) => status !== "passed");
  expect(isReported || hasError(found) || found.result.incomplete !== undefined, message).toBe(true);
}

function isInBrokenFile({ tests, file, result }, message) {
  expect(statuses(tests), message).not.toContain("passed");
  const blamed = result.errors.flatMap(({ files = [] }) => files);
  expect(blamed, message).toContain(file);
}

/** The core finds a test that is declared and in no result, so an adapter may leave it out. */
function didNotRun({ tests }, message) {
  for (const status of statuses(tests)) expect(["not-run", "skipped"], message).toContain(status);
}

function staysApart({ tests }, message) {
  expect(statuses(tests).sort(), message).toEqual(["failed", "passed"]);
}

function isAbsent({ tests }, message) {
  expect(tests, message).toEqual([]);
}

function statuses(tests) {
  return tests.map(({ status }) => status);
}
