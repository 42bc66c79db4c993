import { expect } from "vitest";
import { conformance, criterion, verifies } from "./conformance.ts";
import { hasTool } from "./support.ts";

const spec = (body) => `const { test, expect } = require("@playwright/test");\n${body}\n`;
const title = (name) => `${criterion(name)} ${name}`;
const ids = (file, ...names) => Object.fromEntries(names.map((name) => [name, `${file}::${title(name)}`]));
const manifest = (flags = "") => ({ scripts: { test: `playwright test --workers=1 --reporter=line ${flags}` } });

const comparesNothing = (flag) => ({
  run: `npm test -- ${flag}`,
  files: {
    "playwright.config.js": 'module.exports = { snapshotDir: "test-results" };',
    "a.spec.js": spec(`
test("${title("passed")}", () => expect(1).toBe(1));
test("${title("missingSnapshot")}", () => expect("a").toMatchSnapshot());
test("with a message", () => test.step("inner", () => expect("a", "the page").toMatchSnapshot()));`),
  },
  cases: {
    ...ids("a.spec.js", "passed"),
    missingSnapshot: [`a.spec.js::${title("missingSnapshot")}`, "a.spec.js::with a message"],
  },
});

conformance({
  runner: "playwright",
  installed: hasTool("playwright"),
  nodeModules: true,
  run: "npm test",
  files: { "package.json": manifest() },
  runs: {
    "one run": {
      only: ["a.spec.js"],
      files: {
        "playwright.config.js": 'module.exports = { snapshotDir: "test-results" };',
        "other.spec.js": spec(`test("other", () => {});`),
        "a.spec.js": spec(`
test("${title("passed")}", { tag: "@FR-1", annotation: { type: "verifies", description: "x.md#ac-9" } }, () => {
  expect(process.env.PW_TEST_REPORTER).toBeUndefined();
});
test("${title("assertion")}", () => test.step("inner", () => expect(1).toBe(2)));
test("${title("crash")}", () => null.x);
test.skip("${title("skipped")}", () => {});
test.fixme("${title("placeholder")}", () => {});
test.fail("${title("expectedFailure")}", () => expect(1).toBe(2));
test("${title("missingSnapshot")}", () => expect("a").toMatchSnapshot());
test.describe(() => {
  test.describe.configure({ retries: 1 });
  test("${title("retry")}", () => expect(test.info().retry).toBe(1));
});
test.describe("hooked", () => {
  test("${title("failedHook")}", () => {});
  test("last", () => {});
  test.afterAll("tidy up", () => expect(1).toBe(2));
});
for (const n of [1, 2]) {
  // ${verifies("tableCases")}
  test(\`row \${n}\`, () => expect(n).toBe(1));
}`),
      },
      cases: {
        ...ids("a.spec.js", "passed", "assertion", "crash", "skipped", "placeholder", "expectedFailure"),
        ...ids("a.spec.js", "retry", "missingSnapshot"),
        failedHook: [`a.spec.js::hooked > ${title("failedHook")}`, "a.spec.js::hooked > last"],
        tableCases: ["a.spec.js::row 1", "a.spec.js::row 2"],
        notSelected: "other.spec.js::other",
      },
      check({ tests: [passed, failed], rerun }) {
        expect(passed).toMatchObject({ line: 3, assertions: 1, verifies: ["FR-1", "x.md#ac-9"] });
        expect(failed.failure.location).toBe("a.spec.js:6");
        expect(rerun(failed)).toBe("npm test -- 'a\\.spec\\.js:6'");
      },
    },
    "two projects in a subfolder, and a bail": {
      cwd: "web",
      files: {
        "web/package.json": manifest("--max-failures=1"),
        "web/playwright.config.js": `module.exports = { projects: [
          { name: "one", testIgnore: "c.spec.js" }, { name: "two", testIgnore: "a.spec.js" }] };`,
        "web/a.spec.js": spec(`test("${title("subfolder")}", () => {});`),
        "web/b.spec.js": spec(`test("${title("namesakes")}", () => expect(test.info().project.name).toBe("one"));`),
        "web/c.spec.js": spec(`test("${title("bail")}", () => {});`),
      },
      cases: {
        ...ids("web/a.spec.js", "subfolder"),
        ...ids("web/b.spec.js", "namesakes"),
        ...ids("web/c.spec.js", "bail"),
      },
    },
    "test.only and a killed worker": {
      files: {
        "a.spec.js": spec(`
test.describe("${title("partOfGroupLeftOut")}", () => {
  test.only("in", () => {});
  test("out", () => {});
});
test.only("${title("killedWorker")}", () => process.kill(process.pid, "SIGKILL"));`),
      },
      cases: {
        partOfGroupLeftOut: `a.spec.js::${title("partOfGroupLeftOut")} > out`,
        ...ids("a.spec.js", "killedWorker"),
      },
    },
    "snapshots that are updated": comparesNothing("--update-snapshots"),
    "snapshots that are written when missing": comparesNothing("--update-snapshots=missing"),
    "snapshots that are ignored": comparesNothing("--ignore-snapshots"),
    "a stray error": {
      files: {
        "b.spec.js": spec(`
const leaky = test.extend({ server: [async ({}, use) => { await use(1); throw new Error("stray"); }, { scope: "worker" }] });
leaky("${title("errorOutsideTests")}", ({ server }) => {});`),
      },
      cases: ids("b.spec.js", "errorOutsideTests"),
    },
    "a file that does not load": {
      files: { "a.spec.js": spec(`require("./absent");\ntest("${title("loadFailure")}", () => {});`) },
      cases: ids("a.spec.js", "loadFailure"),
    },
    "a filter that matches nothing": {
      run: "npm test -- --grep absent --pass-with-no-tests",
      files: { "a.spec.js": spec(`test("${title("filterMatchesNothing")}", () => {});`) },
      cases: ids("a.spec.js", "filterMatchesNothing"),
    },
  },
});
