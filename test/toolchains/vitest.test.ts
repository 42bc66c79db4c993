import fs from "node:fs";
import { describe, expect } from "vitest";
import { conformance } from "./conformance.ts";
import { commonTests, findTest, IGNORED, listFiles, manifest, title } from "./javascript.ts";
import { hasTool, OLD_VITESTS } from "./support.ts";

const common = commonTests("common.test.js", { after: "afterAll" });
const green = (name) => `it("${name}", () => {});`;
const OBSOLETE_SNAPSHOT = "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n\nexports[`gone 1`] = `1`;\n";

const fixtures = {
  runner: "vitest",
  installed: hasTool("vitest"),
  nodeModules: true,
  run: "npm test",
  files: { ".gitignore": IGNORED, "package.json": manifest({ test: "vitest --globals" }) },
  runs: {
    "a script with flags, a pretest and reporters of its own": {
      files: {
        ...common.files,
        "package.json": manifest({ pretest: "touch pretest.out", test: "true && NODE_OPTIONS= vitest --globals" }),
        "vitest.config.mjs": `export default { test: { reporters: ["dot", ["junit", { outputFile: "junit.out" }]] } };`,
        "own.test.js": `let tries = 0;
it.todo("${title("placeholder")}");
it.fails("${title("expectedFailure")}", () => expect(1).toBe(2));
it("${title("retry")}", { retry: 2 }, () => expect(++tries).toBe(2));
it("${title("missingSnapshot")}", () => expect(1).toMatchSnapshot());
it("differs from its snapshot", () => expect(1).toMatchInlineSnapshot("2"));
it("has a matcher of its own", () => {
  expect.extend({ toHold: () => ({ pass: false, message: () => "no" }) });
  expect(1).toHold();
});
describe("each", () => {
  afterEach(() => expect(1).toBe(2));
  it("is under a hook that asserts", () => {});
});
describe(function named() {}, () => it("is beside a failed hook", () => {}));`,
        "stray.test.js": `it("${title("errorOutsideTests")}", async () => {
  Promise.resolve().then(() => expect(1).toBe(2));
  await new Promise((resolve) => setTimeout(resolve, 20));
});`,
        "broken.test.js": `import "./absent.js";\n${green(title("loadFailure"))}`,
      },
      cases: {
        ...common.cases,
        placeholder: `own.test.js::${title("placeholder")}`,
        expectedFailure: `own.test.js::${title("expectedFailure")}`,
        retry: `own.test.js::${title("retry")}`,
        missingSnapshot: `own.test.js::${title("missingSnapshot")}`,
        errorOutsideTests: `stray.test.js::${title("errorOutsideTests")}`,
        loadFailure: `broken.test.js::${title("loadFailure")}`,
      },
      check(result, repo) {
        common.check(result);
        expect(findTest(result, "its snapshot").failure.kind).toBe("assertion");
        expect(findTest(result, "of its own").failure.kind).toBe("assertion");
        expect(findTest(result, "that asserts").failure.kind).toBe("error");
        expect(findTest(result, "beside a failed hook").status).toBe("passed");
        expect(fs.readFileSync(repo.path("junit.out"), "utf8")).toContain(title("passed"));
        expect(fs.existsSync(repo.path("pretest.out"))).toBe(true);
        expect(fs.existsSync(repo.path("__snapshots__"))).toBe(false);
        expect(result.rerun(findTest(result, "its snapshot"))).toBe(
          "npm test -- own.test.js -t 'differs from its snapshot'",
        );
      },
    },
    "a bail": {
      run: "npm test -- --bail=1",
      files: { "a.test.js": `it("fails", () => expect(1).toBe(2));\n${green(title("bail"))}` },
      cases: { bail: `a.test.js::${title("bail")}` },
    },
    "a killed worker": {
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
        "web/package.json": manifest({ test: "vitest --globals e2e && vitest --globals --reporter=verbose unit" }),
        "web/unit/a.test.js": green(title("subfolder")),
        "web/unit/__snapshots__/a.test.js.snap": OBSOLETE_SNAPSHOT,
        "web/unit/a.test.jsx": green("has a longer name"),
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
};

conformance(fixtures);
for (const alias of OLD_VITESTS) describe(alias, () => conformance({ ...fixtures, nodeModules: alias }));
