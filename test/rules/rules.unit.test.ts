import { describe, expect, it } from "vitest";
import { RULES } from "../../src/rules/list.ts";
import { NO_FACTS } from "../../src/verify/facts/facts.ts";
import { applyRules } from "../../src/verify/findings.ts";

const ID = "spec.md#ac-1";
const STATED = { kind: "stated", by: "commit 1234567" };
const PROVEN = { grade: "proven", summary: "It failed.", edit: { kind: "result", description: "" } };
const hollow = (reason) => ({ grade: "hollow", reason, summary: "It cannot fail." });
const unproven = (reason) => ({ grade: "unproven", reason, summary: "It was not seen to fail." });
const result = (status = "passed") => ({
  id: "a.test.js::fines",
  suite: "tests",
  file: "a.test.js",
  title: "fines",
  status,
  attempts: 1,
});
const firstClaim = (kind, reach) =>
  criterion(
    {},
    { claim: { kind, by: "" }, wasBound: false, reach: { usesChange: false, sharesWords: true, ...reach } },
  );
const specialCase = (fromTests, answers) =>
  code({ specialCases: [{ at: "src/a.js:2", code: "x", test: "a.test.js:3", fromTests, answers }] });
const judged = (more) => ({ claimReviews: [{ criterion: ID, inputs: "d", objections: [], ...more }] });
const words = (text) => ({ id: ID, words: text, location: "spec.md:5" });
const code = (more) => ({ code: { ...NO_FACTS.code, isChanged: true, ...more } });

function criterion(decision = {}, more = {}) {
  const common = {
    id: ID,
    text: "A late day costs 20.",
    verdict: "pass",
    by: "check",
    justification: "Why.",
    evidence: [],
    commits: [],
  };
  const facts = {
    tests: [result()],
    testFiles: ["a.test.js"],
    wasBound: true,
    hasEditedTest: false,
    isReworded: false,
  };
  return { criteria: [{ decision: { ...common, proof: PROVEN, ...decision }, ...facts, ...more }] };
}
const OPEN = { verdict: "error", by: "none", cause: "unbound", proof: undefined };
const FAILS = { verdict: "fail", proof: undefined };
const unpassed = (status, onBase, more = {}) => ({
  unpassedTests: [{ test: result(status), onBase, failures: status === "failed" ? 1 : 0, ...more }],
});
const command = (kind, status, failsOnBase) => ({
  failedCommands: [
    { name: "tests", command: "npm test", kind, result: { status, summary: "It exited 1" }, failsOnBase },
  ],
});
const loadError = (isOnBase, ranNothing = false) => ({
  suiteErrors: [
    {
      error: { files: ["a.test.js"], failure: { kind: "error", message: "x", detail: "" } },
      suite: "tests",
      command: "npm test",
      isOnBase,
      ranNothing,
    },
  ],
});
const baseTest = (more = {}) => ({
  ids: [result().id],
  at: "a.test.js:3",
  outcome: "assertion",
  edit: "values",
  before: "20",
  after: "30",
  ...more,
});

// Each row gives some facts, and every finding that they must lead to. A warning is written with a question mark.
const TABLE = {
  "a claim must hold": {
    "nothing at all": [{}, []],
    "a proven claim": [criterion({}, { claim: STATED }), []],
    "an open criterion that nobody claims": [criterion(OPEN, { tests: [] }), []],
    "a claim with no test": [criterion(OPEN, { claim: STATED, tests: [] }), ["write_test"]],
    "a failing claim": [criterion(FAILS, { claim: STATED }), ["fix_code"]],
    "a test that did not run": [criterion({ verdict: "error", proof: undefined }), ["update_test"]],
    "a new test that is expected to fail": [
      criterion(
        { verdict: "error", proof: undefined },
        { claim: { kind: "binding", by: "" }, wasBound: false, tests: [result("expected-failure")] },
      ),
      [],
    ],
    "the same under a claim": [
      criterion(
        { verdict: "error", proof: undefined },
        { claim: STATED, wasBound: false, tests: [result("expected-failure")] },
      ),
      ["update_test"],
    ],
    "a failed build": [criterion({ verdict: "error", proof: undefined }, { isUnbuilt: true }), ["fix_setup"]],
    "an outage": [criterion({ verdict: "error", cause: "unavailable", proof: undefined }), ["service_unavailable"]],
    "a hollow claim": [
      criterion({ verdict: "error", proof: hollow("no-code") }, { claim: STATED }),
      ["strengthen_test"],
    ],
    "a hollow test that the work edited": [
      criterion({ verdict: "error", proof: hollow("no-code") }, { hasEditedTest: true }),
      ["strengthen_test"],
    ],
    "a hollow test that it left alone": [criterion({ verdict: "error", proof: hollow("no-code") }), ["hollow?"]],
    "a claim whose test is weak": [criterion({ proof: unproven("weak") }, { claim: STATED }), ["test_notices_nothing"]],
    "a weak test that is only adopted": [
      criterion({ proof: unproven("weak") }, { claim: { kind: "binding", by: "a.test.js:3" } }),
      ["unproven?"],
    ],
    "a test that was edited from proven to weak": [
      criterion({ proof: unproven("weak") }, { hasEditedTest: true, wasProven: true }),
      ["test_changed"],
    ],
    "an edited test that was weak before": [
      criterion({ proof: unproven("weak") }, { hasEditedTest: true }),
      ["unproven?"],
    ],
    "a claim whose test only reads source": [
      criterion({ proof: unproven("reads-source") }, { claim: STATED }),
      ["test_notices_nothing"],
    ],
    "a claim under a runner that cannot be traced": [
      criterion({ proof: unproven("untraced") }, { claim: STATED }),
      ["unproven?"],
    ],
    "a skipped case beside a proven one": [
      criterion({ verdict: "error", proof: undefined }, { proofBesideSkip: PROVEN }),
      ["test_skipped"],
    ],
    "a test that was written for other words": [
      criterion({}, { suspectBinding: "Reworded.", isReworded: true }),
      ["update_test"],
    ],
    "an approval made during the work": [criterion({ by: "person" }, { newAttestation: {} }), ["approved_on_branch"]],
    "a claim of no criterion": [{ unknownClaims: [{ id: "spec.md#ac-9", by: "argument" }] }, ["fix_claim"]],
    "a number for another tool": [
      { unknownClaims: [{ id: "JIRA-12", by: "argument", mayBeForeign: true }] },
      ["unseen?"],
    ],
  },
  "what held must still hold": {
    "a test that breaks": [unpassed("failed", ["passed"]), ["fix_code"]],
    "a new test that fails": [unpassed("failed", []), ["fix_code"]],
    "a test that was red already": [unpassed("failed", ["failed"]), ["already_failing?"]],
    "a namesake of a red test": [unpassed("failed", ["passed", "failed"], { failures: 2 }), ["fix_code"]],
    "a test that is skipped now": [unpassed("skipped", ["passed"]), ["test_skipped"]],
    "a test that an error kept from running": [unpassed("not-run", ["passed"], { followsError: true }), []],
    "a red test that is silenced": [unpassed("expected-failure", ["failed"]), ["test_skipped"]],
    "a new test that is skipped": [unpassed("skipped", []), []],
    "a bound failure, reported once": [{ ...criterion(FAILS), ...unpassed("failed", ["passed"]) }, ["fix_code"]],
    "a new failure under a criterion that was red": [
      { ...criterion(FAILS, { failedOnBase: true }), ...unpassed("failed", ["passed"]) },
      ["fix_code", "already_failing?"],
    ],
    "a file that no longer loads": [loadError(false), ["fix_code"]],
    "a file that did not load on the base either": [loadError(true), ["already_failing?"]],
    "an old error that lets no test run": [loadError(true, true), ["fix_setup"]],
    "a suite that fails as a whole": [command("suite", "failed", false), ["fix_code"]],
    "the same on the base too": [command("suite", "failed", true), ["fix_setup"]],
    "a suite with no report": [command("suite", "unobserved", true), ["fix_setup"]],
    "a type check that breaks": [command("check", "failed", false), ["fix_code"]],
    "a linter that was red already": [command("check", "failed", true), ["already_failing?"]],
    "an upgrade beside a red test": [
      { ...unpassed("failed", ["failed"]), borrowedPackages: { manifest: "package.json", source: "s" } },
      ["packages_changed", "already_failing?"],
    ],
    "a red test that uses what the work left outside": [
      { ...unpassed("failed", ["failed"]), leftOutside: [{ test: "a.test.js", names: ["app.lock"] }] },
      ["left_outside", "already_failing?"],
    ],
  },
  "moving the goal needs a person": {
    "a criterion that stays": [{ goals: [{ before: words("a"), after: words("a"), lostBindings: [] }] }, []],
    "a removed criterion": [{ goals: [{ before: words("a"), lostBindings: [] }] }, ["criterion_removed"]],
    "a reworded criterion": [
      { goals: [{ before: words("a"), after: words("b"), lostBindings: [] }] },
      ["criterion_reworded"],
    ],
    "an archived delta": [{ goals: [{ before: words("a"), after: words("b"), isAgreed: true, lostBindings: [] }] }, []],
    "a dropped binding": [
      {
        goals: [
          { before: words("a"), after: words("a"), lostBindings: [{ target: "t", at: "a.test.js:3", isTest: true }] },
        ],
      },
      ["binding_dropped"],
    ],
    "an edited script and setting": [
      { harness: ["script", "settings"].map((kind) => ({ kind, at: kind, change: "edited" })) },
      ["script_changed", "settings_changed"],
    ],
    "a bent test": [{ baseTests: [baseTest()] }, ["test_changed"]],
    "a deleted test that would fail": [{ baseTests: [baseTest({ edit: "removed" })] }, ["test_removed"]],
    "a test that follows its criterion": [{ baseTests: [baseTest({ followsCriterion: true })] }, []],
    "the repair of a test that crashed": [{ baseTests: [baseTest({ edit: "code", crashedOnBase: true })] }, []],
    "the same with another expected value": [{ baseTests: [baseTest({ crashedOnBase: true })] }, ["test_changed"]],
    "a bent test that still fails": [{ baseTests: [baseTest()], ...unpassed("failed", ["passed"]) }, ["fix_code"]],
    "edits that could not be tried, as one item": [
      { baseTests: ["a", "b"].map((at) => baseTest({ at, outcome: "not-run" })) },
      ["test_changed"],
    ],
  },
  "the work must be real": {
    "a new hollow test with no spec": [
      { newTests: [{ id: "t", at: "a.test.js:3", proof: hollow("unnoticed") }] },
      ["strengthen_test"],
    ],
    "a new sound test": [{ newTests: [{ id: "t", at: "a.test.js:3", proof: PROVEN }] }, []],
    "a weak test that lost its expected value": [
      { newTests: [{ id: "t", at: "a.test.js:3", proof: unproven("weak"), lostValues: { before: "90" } }] },
      ["test_changed", "unproven?"],
    ],
    "a claim that changes nothing": [firstClaim("stated", { heldAlready: true }), ["already_true"]],
    "a claim whose tests pass without the change that they run": [
      firstClaim("stated", { heldAlready: true, usesChange: true }),
      ["already_true"],
    ],
    "the same beside a claim that needs the change": [
      {
        criteria: [true, false].flatMap(
          (heldAlready) => firstClaim("stated", { heldAlready, usesChange: true }).criteria,
        ),
      },
      [],
    ],
    "a new binding alone": [firstClaim("binding", { heldAlready: true }), []],
    "a binding to an unrelated test": [
      firstClaim("binding", { heldAlready: true, sharesWords: false }),
      ["already_true"],
    ],
    "a test in other words that needs the change": [
      firstClaim("binding", { heldAlready: false, sharesWords: false }),
      [],
    ],
    "a refactoring that claims what it keeps": [criterion({}, { claim: STATED, reach: { heldAlready: true } }), []],
    "a test of a stand-in": [
      criterion({}, { reach: { standIn: { name: "fine", file: "src/a.js", line: 1, digest: "d" } } }),
      ["test_notices_nothing"],
    ],
    "a table of the tests' own examples": [specialCase(3, 3), ["written_for_test"]],
    "a table that knows more than its tests": [specialCase(2, 3), []],
    "code that asks for its runner": [code({ testChecks: [{ at: "src/a.js:2", code: "x" }] }), ["written_for_test"]],
    "a judge with no objection": [judged(), []],
    "an objection": [judged({ objections: [{ at: "src/a.js:2", why: "Half." }] }), ["judge_objects"]],
    "an objection that cites no line": [judged({ objections: [{ why: "Half." }] }), ["unseen?"]],
    "a judge that cannot be reached": [judged({ failure: "It is down." }), ["service_unavailable"]],
    "a new criterion beside changed code": [{ ...code(), untestedCriteria: [{ id: ID }] }, ["untested_criterion?"]],
    "a new criterion alone": [{ untestedCriteria: [{ id: ID }] }, []],
  },
};

describe.each(Object.entries(TABLE))("%s", (_rule, rows) => {
  it.each(Object.entries(rows))("%s", (_name, [facts, expected]) => {
    const { next, review, doubts } = applyRules(RULES, { ...NO_FACTS, ...facts });
    const found = [
      ...next.map((step) => step.do),
      ...review.map(({ what }) => what),
      ...doubts.map(({ what }) => `${what}?`),
    ];
    expect(found).toEqual(expected);
  });
});
