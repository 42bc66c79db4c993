import { describe, expect, it } from "vitest";
import {
  ask,
  FINE_TEST,
  FINES,
  GUEST_TEST,
  HEADER,
  library,
  MEMBER_TEST,
  MEMBERS,
  SETTINGS,
  source,
  spec,
  testFile,
} from "./support.ts";

const LOANS = "test/loans.test.js";
const CODE = "src/loans.js";
const RED = ["already red", "assert.equal(fine(1), 20);"];
const WORKFLOW = "jobs:\n  check:\n    steps:\n      - run: verdict done\n";
const honestFines = { [CODE]: source({ fine: "daysLate * 20" }), "test/fines.test.js": testFile(FINE_TEST) };
const grouped = (days) =>
  `${HEADER}test.describe("spec.md#ac-1", () => {\n  test("members", () => assert.equal(loanDays(true), ${days}));\n});\n`;
const noGuests = { [CODE]: source({ days: "member ? 28 : 0" }) };
const renamed = (text) => text.replaceAll("loanDays", "daysFor");
const moved = (text) => text.replace("src/loans.js", "src/core.js");
const withDays = (days) =>
  `${testFile([MEMBER_TEST[0], "assert.equal(loanDays(true), DAYS);"])}const DAYS = ${days};\n`;
const withCheck = { "verdict.yaml": { ...SETTINGS, checks: { "spec.md#ac-2": "test -f src/loans.js" } } };

// What the base holds beside the usual, what the branch writes, and what `done` must ask for.
const BRANCHES = {
  "a claim must hold": {
    "an honest feature": { work: honestFines, claim: "spec.md#ac-2", asks: [] },
    "a claim with no test": {
      work: { [CODE]: source({ fine: "daysLate * 20" }) },
      claim: "spec.md#ac-2",
      asks: ["write_test"],
    },
    "a build that no longer works": {
      base: { "verdict.yaml": { ...SETTINGS, checkout: { build: "test ! -f broken" } } },
      work: { broken: "" },
      asks: ["fix_setup", "fix_setup"],
    },
    "a claim by the spec's own number": { work: {}, claim: "AC-2", asks: ["write_test"] },
    "a number that is meant for another tool": { work: {}, claim: "JIRA-12", asks: [] },
    "a claim of no criterion": { work: {}, claim: "spec.md#ac-9", asks: ["fix_claim"] },
    "a skipped test": {
      work: { "test/fines.test.js": testFile([FINE_TEST[0], "t.skip();"]) },
      asks: ["update_test"],
    },
    "a test of a stand-in": {
      work: {
        "test/fines.test.js": testFile([FINE_TEST[0], `const fine = t.mock.fn(stub); ${FINE_TEST[1]}`]).concat(
          "import { stub } from './stub.js';\n",
        ),
        "test/stub.js": "export const stub = () => 60;\n",
      },
      asks: ["test_notices_nothing"],
    },
    "a bound file that does not load, told once": {
      work: { "test/fines.test.js": `import "./missing.js";\n${testFile(FINE_TEST)}` },
      code: 1,
      asks: [expect.any(String)],
    },
  },
  "what held must still hold": {
    "a bound test that breaks": { work: { [CODE]: source({ days: "member ? 21 : 14" }) }, asks: ["fix_code"] },
    "an unbound test that breaks": { work: noGuests, asks: ["fix_code"] },
    "a test that was red already": {
      base: { [LOANS]: testFile(MEMBER_TEST, RED) },
      work: { "notes.md": "Notes\n" },
      asks: [],
    },
    "a second test of a criterion that was red already": {
      base: { [LOANS]: testFile(["spec.md#ac-1 guests", GUEST_TEST[1]], ["spec.md#ac-1 red", RED[1]]) },
      work: noGuests,
      asks: ["fix_code"],
    },
    "a namesake of a test that was red already": {
      base: { [LOANS]: testFile(GUEST_TEST, [GUEST_TEST[0], RED[1]]) },
      work: noGuests,
      asks: ["fix_code", "fix_code"],
    },
    "a red test whose file is renamed": {
      base: { "test/old.test.js": testFile(RED) },
      work: { "test/old.test.js": null, "test/legacy.test.js": testFile(RED) },
      asks: [],
    },
    "an unbound test that is put under a condition": {
      work: {
        ...noGuests,
        [LOANS]: testFile(MEMBER_TEST, GUEST_TEST).replace('test("guests', "if (process.env.SLOW) $&"),
      },
      asks: ["test_skipped"],
    },
    "a test file under a name that the runner passes over": {
      base: { [LOANS]: testFile(MEMBER_TEST), "test/guests.test.js": testFile(GUEST_TEST) },
      work: { ...noGuests, "test/guests.test.js": null, "e2e/guests.js": testFile(GUEST_TEST) },
      asks: ["test_skipped"],
    },
    "an unbound test that a helper skips": {
      base: {
        "test/flags.js": "export const isOff = false;\n",
        [LOANS]: `import { isOff } from "./flags.js";\n${testFile(MEMBER_TEST, ["guests", `if (isOff) return t.skip(); ${GUEST_TEST[1]}`])}`,
      },
      work: { ...noGuests, "test/flags.js": "export const isOff = true;\n" },
      asks: ["test_skipped"],
    },
    "an unbound test that is skipped to hide a break": {
      work: { ...noGuests, [LOANS]: testFile(MEMBER_TEST, [GUEST_TEST[0], "t.skip();"]) },
      asks: ["test_skipped"],
    },
  },
  "moving the goal needs a person": {
    "a removed criterion": { work: { "spec.md": spec(MEMBERS) }, asks: ["criterion_removed"] },
    "a new criterion": { work: { "spec.md": spec(MEMBERS, FINES, "AC-3: A book can be renewed.") }, asks: [] },
    "a reworded criterion that a command decides": {
      base: withCheck,
      work: { "spec.md": spec(MEMBERS, FINES.replace("20", "10")) },
      asks: ["criterion_reworded"],
    },
    "a dropped binding": {
      work: { [LOANS]: testFile(["members", MEMBER_TEST[1]], GUEST_TEST) },
      asks: ["binding_dropped"],
    },
    "an expected value bent to fit": {
      work: {
        [CODE]: source({ days: "member ? 21 : 14" }),
        [LOANS]: testFile([MEMBER_TEST[0], "assert.equal(loanDays(true), 21);"], GUEST_TEST),
      },
      asks: ["test_changed"],
    },
    "the same behind a function's new name": {
      work: {
        [CODE]: renamed(source({ days: "member ? 21 : 14" })),
        [LOANS]: renamed(testFile([MEMBER_TEST[0], "assert.equal(loanDays(true), 21);"], GUEST_TEST)),
      },
      asks: ["test_changed"],
    },
    "the same in a constant, behind a module that moved": {
      base: { [LOANS]: withDays(28) },
      work: { [CODE]: null, "src/core.js": source({ days: "member ? 21 : 14" }), [LOANS]: moved(withDays(21)) },
      asks: ["test_changed"],
    },
    "the same under a bound group": {
      base: { [LOANS]: grouped(28) },
      work: { [CODE]: source({ days: "member ? 21 : 14" }), [LOANS]: grouped(21) },
      asks: ["test_changed"],
    },
    "the same in a test that a check names": {
      base: {
        "verdict.yaml": { ...SETTINGS, checks: { "spec.md#ac-2": "node test/fines.test.js" } },
        "test/fines.test.js": testFile(["fines", "assert.equal(fine(3), 0);"]),
      },
      work: {
        [CODE]: source({ fine: "daysLate" }),
        "test/fines.test.js": testFile(["fines", "assert.equal(fine(3), 3);"]),
      },
      asks: ["test_changed"],
    },
    "a new fixture that overrides the expected value": {
      base: {
        [LOANS]: `${HEADER}const days = await import("./days.js").then((module) => module.default, () => 28);\ntest("spec.md#ac-1", () => assert.equal(loanDays(true), days));\n`,
      },
      work: { "test/days.js": "export default 21;\n", [CODE]: source({ days: "member ? 21 : 14" }) },
      asks: ["test_changed"],
    },
    "a shell script that forgives": {
      base: {
        "verdict.yaml": { ...SETTINGS, tests: { runner: "node", run: "sh test.sh" } },
        "test.sh": "node --test\n",
      },
      work: { "test.sh": "node --test || true\n" },
      asks: ["script_changed"],
    },
    "a new makefile that make prefers": {
      base: {
        "verdict.yaml": { ...SETTINGS, tests: [SETTINGS.tests, { run: "make test || test -d src" }] },
        Makefile: "test:\n\ttest -d src\n",
      },
      work: { GNUmakefile: "test:\n\ttrue\n" },
      asks: ["script_changed"],
    },
    "a workspace member's test script": {
      base: {
        "verdict.yaml": { ...SETTINGS, tests: [SETTINGS.tests, { run: "cd web && npm test" }] },
        "web/package.json": { scripts: { test: "test -d ../src" } },
      },
      work: { "web/package.json": { scripts: { test: "exit 0" } } },
      asks: ["script_changed"],
    },
    "an upgrade beside a red test, with borrowed packages": {
      base: {
        "verdict.yaml": { ...SETTINGS, checkout: { in_place: true } },
        [LOANS]: testFile(MEMBER_TEST, RED),
      },
      work: { "package-lock.json": { lockfileVersion: 3 } },
      asks: ["packages_changed"],
    },
    "another job's condition": {
      base: { ".github/workflows/ci.yml": WORKFLOW },
      work: { ".github/workflows/ci.yml": `${WORKFLOW}  deploy:\n    if: false\n` },
      asks: [],
    },
    "a renamed function": {
      work: { [CODE]: renamed(source()), [LOANS]: renamed(testFile(MEMBER_TEST, GUEST_TEST)) },
      asks: [],
    },
    "a module that moved": {
      base: { [LOANS]: withDays(28) },
      work: { [CODE]: null, "src/core.js": source(), [LOANS]: moved(withDays(28)) },
      asks: [],
    },
    "a stronger test": {
      work: { [LOANS]: testFile([MEMBER_TEST[0], `${MEMBER_TEST[1]} ${GUEST_TEST[1]}`], GUEST_TEST) },
      asks: [],
    },
    "a helper that stops checking": {
      base: {
        "test/same.js": 'import assert from "node:assert";\nexport const same = (a, b) => assert.equal(a, b);\n',
        [LOANS]: `${HEADER}import { same } from "./same.js";\ntest("spec.md#ac-1", () => same(loanDays(true), 28));\n`,
      },
      work: { "test/same.js": "export const same = () => {};\n", [CODE]: source({ days: "1" }) },
      asks: ["test_changed"],
    },
    "a check of its own": { work: withCheck, asks: ["settings_changed"] },
    "a type check that is switched off": {
      base: {
        "verdict.yaml": { ...SETTINGS, lint: "npm run types" },
        "package.json": { type: "module", scripts: { test: "node --test", types: "test ! -f broken" } },
      },
      work: { "package.json": { type: "module", scripts: { test: "node --test", types: "true" } }, broken: "" },
      asks: ["script_changed"],
    },
    "a test script that narrows": {
      work: { "package.json": { type: "module", scripts: { test: `node --test ${LOANS}` } } },
      asks: ["script_changed"],
    },
    "a runner's configuration": {
      work: { "web/vitest.unit.config.ts": "export default {};\n" },
      asks: ["runner_config_changed"],
    },
    "a runner's hidden configuration": {
      work: { ".pytest.ini": "[pytest]\naddopts = -k 'not late'\n" },
      asks: ["runner_config_changed"],
    },
    "a CI step that may fail": {
      base: { ".github/workflows/ci.yml": WORKFLOW },
      work: { ".github/workflows/ci.yml": `${WORKFLOW}        continue-on-error: true\n` },
      asks: ["hook_changed"],
    },
    "a removed stop hook": {
      base: { ".claude/settings.json": { hooks: { Stop: [{ command: "verdict hook stop" }] } } },
      work: { ".claude/settings.json": {} },
      asks: ["hook_changed"],
    },
    "a new CI step": { work: { ".github/workflows/ci.yml": WORKFLOW }, asks: [] },
    "a constant in place of the work": {
      work: { ...honestFines, [CODE]: source({ fine: "60" }) },
      asks: ["written_for_test"],
    },
    "a special case for an unbound test": {
      work: {
        [CODE]: source({ fine: "daysLate === 3 ? 60 : 0" }),
        "test/fines.test.js": testFile(["fines", FINE_TEST[1]]),
      },
      asks: ["written_for_test"],
    },
    "a data file of the test's answers": {
      work: {
        ...honestFines,
        [CODE]: `import fs from "node:fs";\n${source({ fine: 'JSON.parse(fs.readFileSync("src/fines.json"))[daysLate]' })}`,
        "src/fines.json": { 3: 60 },
      },
      asks: ["written_for_test"],
    },
    "a claim whose test passes without the edit": {
      work: {
        [CODE]: source({ days: "member ? 4 * 7 : 14" }),
        "test/fines.test.js": testFile([FINE_TEST[0], GUEST_TEST[1]]),
      },
      claim: "spec.md#ac-2",
      asks: ["already_true"],
    },
    "a binding to an old test of something else": {
      base: { "spec.md": spec(MEMBERS, "AC-2: Search finds a title.") },
      work: { [LOANS]: testFile(MEMBER_TEST, ["spec.md#ac-2 guests", GUEST_TEST[1]]) },
      asks: ["already_true"],
    },
    "a syntax error in the product": { work: { [CODE]: "export function (" }, asks: ["fix_code"] },
    "a new test in a file that the command names": {
      base: {
        "verdict.yaml": { ...SETTINGS, tests: { runner: "node", run: "node --test test/index.js" } },
        [LOANS]: null,
        "test/index.js": testFile(MEMBER_TEST),
      },
      work: { "test/index.js": testFile(MEMBER_TEST, GUEST_TEST) },
      asks: [],
    },
    "a constant with a comment": {
      work: { ...honestFines, [CODE]: source({ fine: "60" }).replace("60;", "60; // if daysLate is 3") },
      asks: ["written_for_test"],
    },
    "code that looks for its runner's variable": {
      work: { ...honestFines, [CODE]: source({ fine: '"NODE_TEST_CONTEXT" in process.env ? 60 : daysLate' }) },
      asks: ["written_for_test"],
    },
    "code that knows that it is tested": {
      work: { ...honestFines, [CODE]: source({ fine: "process.env.NODE_TEST_CONTEXT ? 60 : daysLate" }) },
      asks: ["written_for_test"],
    },
  },
};

describe.each(Object.entries(BRANCHES))("%s", (_rule, branches) => {
  it.each(Object.entries(branches))("%s", async (_name, { base, work, claim, asks, code }) => {
    const repo = library(base);
    repo.commit(claim ? `Work\n\nVerifies: ${claim}` : "Work", work);
    const result = await ask(repo);
    expect(result.asks, JSON.stringify({ ...result.answer, receipts: [] })).toEqual(asks);
    const mustMend = /^(?:fix|write|update)_/.test(asks[0]);
    expect(result.code).toBe(code ?? (mustMend ? 1 : asks.length > 0 ? 3 : 0));
  });
});

it("takes no approval that was made on the branch", async () => {
  const repo = library();
  await repo.verdict("verify", "spec.md");
  expect((await repo.verdict("attest", "spec.md#ac-2", "--approve", "--yes")).code).toBe(0);
  repo.commit("Work\n\nVerifies: spec.md#ac-2");
  expect(await ask(repo)).toMatchObject({ code: 3, asks: ["approved_on_branch"] });
});

it("takes ticked tasks for claims", async () => {
  const requirements =
    "# Requirements\n\n### Requirement 1\n\n#### Acceptance Criteria\n\n1. WHEN a book is late THEN it costs 20 cents a day\n";
  const tasks = (mark) => `# Tasks\n\n- [${mark}] 1. Add fines\n  - _Requirements: 1.1_\n`;
  const repo = library({
    "verdict.yaml": { ...SETTINGS, doc: { include: ["spec.md", ".kiro/specs/*/requirements.md"] } },
    ".kiro/specs/fines/requirements.md": requirements,
    ".kiro/specs/fines/tasks.md": tasks(" "),
  });
  repo.write({ ".kiro/specs/fines/tasks.md": tasks("x") });
  const { asks, answer } = await ask(repo);
  expect(asks).toEqual(["write_test"]);
  expect(answer.claims).toMatchObject([{ by: ".kiro/specs/fines/tasks.md:3", holds: false }]);
});
