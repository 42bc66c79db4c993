import fs from "node:fs";
import { expect } from "vitest";
import { conformance } from "./conformance.ts";
import { commonTests, findTest, IGNORED, listFiles, manifest, title } from "./javascript.ts";

const header = `const { it, test, describe, after } = require("node:test"); `;
const common = commonTests("common.test.js", { after: "after", header });
const green = (name) => `${header}it("${name}", () => {});`;
const hasExpectFailure = Number.parseInt(process.versions.node, 10) >= 24;

conformance({
  runner: "node",
  installed: true,
  run: "npm test",
  files: { ".gitignore": IGNORED, "package.json": manifest({ test: "node --test" }) },
  lacks: ["retry", "bail", "missingSnapshot", ...(hasExpectFailure ? [] : ["expectedFailure"])],
  runs: {
    "a script with a reporter of its own": {
      files: {
        ...common.files,
        "package.json": manifest({ test: "NODE_OPTIONS=--no-warnings node --test --test-reporter=junit > junit.out" }),
        "own.test.js": `${header}const assert = require("node:assert");
test("${title("placeholder")}");
test.todo("unfinished", async (t) => {
  await t.test("is green under a todo", () => {});
  assert.fail();
});
test("parent", async (t) => {
  await t.test("is green under a parent that fails", () => {});
  assert.fail();
});
test("holds a failed subtest", async (t) => {
  await t.test("is beside it", () => {});
  await t.test("fails", () => assert.fail());
});
test("${title("expectedFailure")}", { expectFailure: true }, () => assert.fail());`,
        "root.test.js": `${green("is under a root hook")}\nafter(() => { throw new Error("the hook broke"); });`,
        "stray.test.js": `${header}it("${title("errorOutsideTests")}", () => void setTimeout(() => null.length, 50));
it("is unrelated", () => null.length);`,
        "broken.test.js": `require("./absent.js");\n${green(title("loadFailure"))}`,
        "killed.test.js": `${header}it("${title("killedWorker")}", () => process.kill(process.pid, "SIGKILL"));`,
        "exits.test.js": `${header}it("exits", () => process.exit(0));`,
      },
      cases: {
        ...common.cases,
        placeholder: [title("placeholder"), "unfinished", "unfinished > is green under a todo"].map(
          (name) => `own.test.js::${name}`,
        ),
        failedHook: [
          common.cases.failedHook,
          "own.test.js::parent > is green under a parent that fails",
          "root.test.js::is under a root hook",
        ],
        ...(hasExpectFailure && { expectedFailure: `own.test.js::${title("expectedFailure")}` }),
        errorOutsideTests: `stray.test.js::${title("errorOutsideTests")}`,
        loadFailure: `broken.test.js::${title("loadFailure")}`,
        killedWorker: `killed.test.js::${title("killedWorker")}`,
      },
      check(result, repo) {
        common.check(result);
        expect(findTest(result, "holds a failed subtest").failure.kind).toBe("assertion");
        expect(findTest(result, "is beside it").status).toBe("passed");
        expect(findTest(result, "exits").status).toBe("not-run");
        expect(result.errors.find(({ files }) => files[0] === "broken.test.js").failure.message).toContain("absent.js");
        expect(fs.readFileSync(repo.path("junit.out"), "utf8")).toContain(title("passed"));
      },
    },
    "a filter": {
      run: "node --test --test-name-pattern=absent",
      files: { "a.test.js": green(title("filterMatchesNothing")) },
      cases: { filterMatchesNothing: `a.test.js::${title("filterMatchesNothing")}` },
    },
    "a file that is run as a script": {
      run: "node common.test.js",
      ...common,
    },
    "two starts in a package, narrowed": {
      cwd: "web",
      only: ["web/unit/a.test.js", "web/manual/a.test.js"],
      files: {
        "web/package.json": manifest({ test: "node --test e2e/*.js && node --test unit/*.js" }),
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
