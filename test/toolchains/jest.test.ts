import fs from "node:fs";
import { expect } from "vitest";
import { conformance } from "./conformance.ts";
import { commonTests, findTest, IGNORED, listFiles, manifest, title } from "./javascript.ts";
import { hasTool } from "./support.ts";

const common = commonTests("common.test.js", { after: "afterAll" });
const green = (name) => `it("${name}", () => {});`;

conformance({
  runner: "jest",
  installed: hasTool("jest"),
  nodeModules: true,
  run: "npm test",
  files: { ".gitignore": IGNORED, "package.json": manifest({ test: "jest" }) },
  runs: {
    "a script with Node's flags, setup and reporters of its own": {
      files: {
        ...common.files,
        "package.json": manifest(
          { test: "NODE_OPTIONS=--no-warnings node --experimental-vm-modules node_modules/.bin/jest -w 2" },
          {
            jest: {
              setupFilesAfterEnv: ["./setup.js"],
              reporters: ["default", ["jest-junit", { outputDirectory: "out" }]],
            },
          },
        ),
        "setup.js": "globalThis.isSetUp = true;",
        "own.test.js": `it.todo("${title("placeholder")}");
it.failing("${title("expectedFailure")}", () => expect(1).toBe(2));
it("${title("missingSnapshot")}", () => expect(1).toMatchSnapshot());
it("differs from its snapshot", () => expect(1).toMatchInlineSnapshot("2"));
it("is set up", () => expect(globalThis.isSetUp).toBe(true));
describe("each", () => {
  afterEach(() => expect(1).toBe(2));
  it("is under a hook that asserts", () => {});
});`,
        "retry.test.js": `jest.retryTimes(2);\nlet tries = 0;\nit("${title("retry")}", () => expect(++tries).toBe(2));`,
        "stray.test.js": `it("${title("errorOutsideTests")}", () => {});
describe("empty", () => afterAll(() => {}));`,
        "broken.test.js": `require("./absent.js");\n${green(title("loadFailure"))}`,
      },
      cases: {
        ...common.cases,
        placeholder: `own.test.js::${title("placeholder")}`,
        expectedFailure: `own.test.js::${title("expectedFailure")}`,
        retry: `retry.test.js::${title("retry")}`,
        missingSnapshot: `own.test.js::${title("missingSnapshot")}`,
        errorOutsideTests: `stray.test.js::${title("errorOutsideTests")}`,
        loadFailure: `broken.test.js::${title("loadFailure")}`,
      },
      check(result, repo) {
        common.check(result);
        expect(findTest(result, "its snapshot").failure.kind).toBe("assertion");
        expect(findTest(result, "that asserts").failure.kind).toBe("error");
        expect(findTest(result, "is set up")).toMatchObject({ status: "passed", assertions: 1 });
        expect(fs.readFileSync(repo.path("out/junit.xml"), "utf8")).toContain(title("passed"));
        expect(fs.existsSync(repo.path("__snapshots__"))).toBe(false);
      },
    },
    "a bail": {
      run: "npm test -- --bail -i --no-cache",
      // Jest starts with the larger file.
      files: {
        "a.test.js": `it("fails", () => expect(1).toBe(2));${" ".repeat(200)}`,
        "b.test.js": green(title("bail")),
      },
      cases: { bail: `b.test.js::${title("bail")}` },
    },
    "a killed process": {
      files: { "a.test.js": `it("${title("killedWorker")}", () => process.kill(process.pid, "SIGKILL"));` },
      cases: { killedWorker: `a.test.js::${title("killedWorker")}` },
    },
    "a filter": {
      run: "npm test -- -t absent",
      files: { "a.test.js": green(title("filterMatchesNothing")) },
      cases: { filterMatchesNothing: `a.test.js::${title("filterMatchesNothing")}` },
    },
    "two starts in a package, narrowed": {
      cwd: "web",
      only: ["web/unit/a.test.js", "web/manual/a.test.js"],
      files: {
        "web/package.json": manifest(
          { test: "jest e2e && jest unit --coverage" },
          { jest: { collectCoverageFrom: ["sum.js"], coverageThreshold: { global: { lines: 100 } } } },
        ),
        "web/sum.js": "exports.sum = (a, b) => a + b;",
        "web/unit/sum.test.js": `it("covers it", () => void require("../sum.js").sum(1, 2));`,
        "web/unit/a.test.js": green(title("subfolder")),
        "web/e2e/a.test.js": green("is not asked for"),
        "web/manual/a.test.js": green("is not in the command"),
      },
      cases: {
        subfolder: `web/unit/a.test.js::${title("subfolder")}`,
        notSelected: "web/e2e/a.test.js::is not asked for",
      },
      check(result) {
        expect(listFiles(result)).toEqual(["web/unit/a.test.js"]);
        expect(result.exitCode).toBe(0);
      },
    },
  },
});
