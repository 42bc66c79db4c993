import { expect } from "vitest";
import { conformance, criterion } from "./conformance.ts";
import { hasTool } from "./support.ts";

const STEPS = `
const assert = require("node:assert");
const { Given, After, AfterAll } = require("@cucumber/cucumber");
let calls = 0;
Given("{int} is 1", (n) => assert.strictEqual(n, 1));
Given("a crash", () => null.x);
Given("a skip", () => "skipped");
Given("a pending step", () => "pending");
Given("a second try", () => assert.ok(calls++));
Given("a kill", () => process.kill(process.pid, "SIGKILL"));
After("@hooked", () => assert.fail("hook"));
AfterAll(() => assert.ok(!process.env.BREAK_AFTER_ALL));
`;
const FILE = "features/a.feature";
const scenario = (name, step, tag = "") =>
  `  @${criterion(name)} ${tag}\n  Scenario: ${name}\n${step && `    Given ${step}\n`}`;
const feature = (...scenarios) => `Feature: F\n${scenarios.join("")}`;
const ids = (file, ...names) => Object.fromEntries(names.map((name) => [name, `${file}::F > ${name}`]));
const outline = (name, tag = "") => `  @${criterion(name)}
  Scenario Outline: ${name} <n>
    Given <n> is 1
    Examples:
      | n |
      | 1 |
    ${tag}
    Examples:
      | n |
      | 2 |
`;

conformance({
  runner: "cucumber",
  installed: hasTool("cucumber-js"),
  nodeModules: true,
  run: "npm test",
  files: {
    "package.json": { scripts: { test: "cucumber-js --retry 1 --retry-tag-filter @again --tags 'not @slow'" } },
    "features/steps.js": STEPS,
  },
  lacks: ["expectedFailure", "missingSnapshot"],
  runs: {
    "one run": {
      only: [FILE],
      files: {
        "features/other.feature": "Feature: F\n  Scenario: other\n    Given 1 is 1\n",
        [FILE]: feature(
          scenario("passed", "1 is 1", "@smoke"),
          outline("tableCases"),
          scenario("assertion", "2 is 1"),
          scenario("crash", "a crash"),
          scenario("skipped", "a skip"),
          scenario("placeholder", ""),
          "  Scenario: pending\n    Given a pending step\n  Scenario: undefined\n    Given no such step\n",
          scenario("retry", "a second try", "@again"),
          scenario("failedHook", "1 is 1", "@hooked"),
          scenario("namesakes", "1 is 1"),
          scenario("namesakes", "2 is 1"),
          scenario("filterMatchesNothing", "1 is 1", "@slow"),
          outline("partOfGroupLeftOut", "@slow"),
        ),
      },
      cases: {
        ...ids(FILE, "passed", "assertion", "crash", "skipped", "retry", "failedHook", "namesakes"),
        ...ids(FILE, "filterMatchesNothing"),
        placeholder: Object.values(ids(FILE, "placeholder", "pending", "undefined")),
        tableCases: Object.values(ids(FILE, "tableCases 1", "tableCases 2")),
        partOfGroupLeftOut: `${FILE}::F > partOfGroupLeftOut 2`,
        notSelected: "features/other.feature::F > other",
      },
      check({ tests, rerun }) {
        expect(tests.slice(0, 3)).toMatchObject([
          { file: FILE, line: 3, verifies: [criterion("passed"), "smoke"] },
          { line: 6 },
          { line: 6, failure: { location: "features/steps.js:5" } },
        ]);
        expect(rerun(tests[0])).toBe(`npm test -- ${FILE}:3`);
      },
    },
    "a bail in a subfolder": {
      cwd: "web",
      run: "../node_modules/.bin/cucumber-js --fail-fast",
      files: {
        "web/features/steps.js": STEPS,
        [`web/${FILE}`]: feature(
          scenario("subfolder", "1 is 1"),
          scenario("assertion", "2 is 1"),
          scenario("bail", "1 is 1"),
        ),
      },
      cases: ids(`web/${FILE}`, "subfolder", "assertion", "bail"),
    },
    "a failed AfterAll, in workers": {
      run: "npm test -- --parallel 2",
      env: { BREAK_AFTER_ALL: "1" },
      files: { [FILE]: feature(scenario("errorOutsideTests", "1 is 1"), scenario("failedHook", "1 is 1")) },
      cases: ids(FILE, "errorOutsideTests", "failedHook"),
    },
    "a kill": {
      files: { [FILE]: feature(scenario("killedWorker", "a kill")) },
      cases: ids(FILE, "killedWorker"),
    },
    "a file that does not parse": {
      files: { [FILE]: `${feature(scenario("loadFailure", "1 is 1"))}Feature: again\n` },
      cases: ids(FILE, "loadFailure"),
    },
  },
});
