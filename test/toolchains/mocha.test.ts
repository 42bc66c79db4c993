import fs from "node:fs";
import { expect } from "vitest";
import { conformance } from "./conformance.ts";
import { commonTests, findTest, IGNORED, listFiles, manifest, title } from "./javascript.ts";
import { hasTool } from "./support.ts";

const common = commonTests("test/common.js", { after: "after" });
const green = (name) => `it("${name}", () => {});`;

conformance({
  runner: "mocha",
  installed: hasTool("mocha"),
  nodeModules: true,
  run: "npm test",
  files: { ".gitignore": IGNORED, "package.json": manifest({ test: "mocha" }) },
  lacks: ["expectedFailure", "missingSnapshot"],
  runs: {
    "a script with Node's flags and a reporter of its own": {
      run: "npm test -- --no-warnings --reporter xunit --reporter-option output=junit.out",
      files: {
        ...common.files,
        "test/own.js": `let tries = 0;
it("${title("placeholder")}");
it("${title("retry")}", function () {
  this.retries(2);
  require("node:assert").equal(++tries, 2);
});
describe("each", () => {
  afterEach(() => { throw new Error("the hook broke"); });
  it("is under a hook that throws", () => {});
  it("comes after it", () => {});
});`,
        "test/stray.js": `describe("stray", () => {
  it("${title("errorOutsideTests")}", () => void setTimeout(() => { throw new Error("late"); }, 10));
  it("is running then", (done) => {});
});`,
      },
      cases: {
        ...common.cases,
        placeholder: `test/own.js::${title("placeholder")}`,
        retry: `test/own.js::${title("retry")}`,
        errorOutsideTests: `test/stray.js::stray > ${title("errorOutsideTests")}`,
      },
      check(result, repo) {
        common.check(result);
        expect(findTest(result, "that throws").status).toBe("failed");
        expect(findTest(result, "comes after it").status).toBe("not-run");
        expect(fs.readFileSync(repo.path("junit.out"), "utf8")).toContain(title("passed"));
      },
    },
    "parallel workers": {
      run: "npm test -- --parallel --jobs 2",
      files: { ...common.files, "test/broken.js": `require("./absent.js");\n${green(title("loadFailure"))}` },
      cases: { ...common.cases, loadFailure: `test/broken.js::${title("loadFailure")}` },
      check: common.check,
    },
    "a bail": {
      run: "npm test -- --bail",
      files: { "test/a.js": `it("fails", () => null.length);\n${green(title("bail"))}` },
      cases: { bail: `test/a.js::${title("bail")}` },
    },
    "a killed process": {
      files: { "test/a.js": `it("${title("killedWorker")}", () => process.kill(process.pid, "SIGKILL"));` },
      cases: { killedWorker: `test/a.js::${title("killedWorker")}` },
    },
    "a filter": {
      run: "npm test -- --grep absent",
      files: { "test/a.js": green(title("filterMatchesNothing")) },
      cases: { filterMatchesNothing: `test/a.js::${title("filterMatchesNothing")}` },
    },
    "a package, narrowed": {
      cwd: "web",
      only: ["web/test/a.js", "web/manual/a.js"],
      files: {
        "web/package.json": manifest({ test: "mocha" }),
        "web/test/a.js": `it("${title("subfolder")}", () => cart.length);`,
        "web/test/b.js": `before(() => { globalThis.cart = []; });\n${green("is not asked for")}`,
        "web/manual/a.js": green("is not in the command"),
      },
      cases: { subfolder: `web/test/a.js::${title("subfolder")}`, notSelected: "web/test/b.js::is not asked for" },
      check: (result) => expect(listFiles(result)).toEqual(["web/test/a.js"]),
    },
  },
});
