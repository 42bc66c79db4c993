import path from "node:path";
import { globSync } from "tinyglobby";
import { expect } from "vitest";
import { conformance, criterion, verifies } from "./conformance.ts";
import { TOOLS } from "./support.ts";

// The tools are installed without scripts, so the program is only in its platform's package.
const [BUN] = globSync("@oven/*/bin/bun", { cwd: TOOLS, absolute: true });
const source = (body) => `import { afterAll, beforeAll, describe, expect, it } from "bun:test";\n${body}\n`;
const title = (name) => `${criterion(name)} ${name}`;
const ids = (file, ...names) => Object.fromEntries(names.map((name) => [name, `${file}::${title(name)}`]));

conformance({
  runner: "bun",
  installed: BUN !== undefined,
  run: "bun run test",
  env: { PATH: `${path.dirname(BUN ?? "")}:${process.env.PATH}`, DO_NOT_TRACK: "1" },
  files: { "package.json": { scripts: { test: "bun test" } } },
  runs: {
    "one run": {
      only: ["a.test.ts", "load.test.ts", "stray.test.ts", "snapshot.test.ts"],
      files: {
        ".gitignore": "__snapshots__\n",
        "other.test.ts": source(`it("other", () => {});`),
        "shared.test.ts": "export const one: number = 1;\n",
        "a.test.ts": source(`import { one } from "./shared.test.ts";
it("${title("passed")}", () => expect(one).toBe(1));
it("${title("assertion")}", () => { expect(1).toBe(2); });
it("${title("crash")}", () => null.x);
it.skip("${title("skipped")}", () => {});
it.todo("${title("placeholder")}");
it.failing("${title("expectedFailure")}", () => expect(1).toBe(2));
let calls = 0;
it("${title("retry")}", () => expect(calls++).toBe(1), { retry: 1 });
describe("hooked", () => {
  describe("inner", () => { it("${title("failedHook")}", () => {}); });
  afterAll(() => expect(1).toBe(2));
});
it("${title("namesakes")}", () => {});
it("${title("namesakes")}", () => expect(1).toBe(2));
// ${verifies("tableCases")}
it.each([1, 2])("row %i", (n) => expect(n).toBe(1));
describe("${title("partOfGroupLeftOut")}", () => {
  it("in", () => {});
  it.skip("out", () => {});
});`),
        "load.test.ts": source(`import "./absent.ts";\nit("${title("loadFailure")}", () => {});`),
        "stray.test.ts": source(`
it("${title("errorOutsideTests")}", () => { setTimeout(() => expect(1).toBe(2), 0); });
it("waits", () => Bun.sleep(50));`),
        "snapshot.test.ts": source(`it("${title("missingSnapshot")}", () => expect(1).toMatchSnapshot());`),
      },
      cases: {
        ...ids("a.test.ts", "passed", "assertion", "crash", "skipped", "placeholder", "expectedFailure"),
        ...ids("a.test.ts", "retry", "namesakes"),
        failedHook: `a.test.ts::hooked > inner > ${title("failedHook")}`,
        tableCases: ["a.test.ts::row 1", "a.test.ts::row 2"],
        partOfGroupLeftOut: `a.test.ts::${title("partOfGroupLeftOut")} > out`,
        ...ids("load.test.ts", "loadFailure"),
        ...ids("stray.test.ts", "errorOutsideTests"),
        ...ids("snapshot.test.ts", "missingSnapshot"),
        notSelected: "other.test.ts::other",
      },
      check({ tests }, repo) {
        // The next run must lack the snapshot too.
        repo.git("clean", "-fdXq");
        const failed = tests.find((test) => test.title === title("assertion"));
        expect(failed).toMatchObject({ line: 4, assertions: 1, failure: { location: "a.test.ts:4" } });
      },
    },
    "a bail in a subfolder, with a report of the project's own": {
      cwd: "web",
      run: "bun test --bail --reporter=junit --reporter-outfile=test-results",
      files: {
        "web/a.test.ts": source(`
it("${title("subfolder")}", () => {});
it("fails", () => expect(1).toBe(2));
it("${title("bail")}", () => {});`),
      },
      cases: ids("web/a.test.ts", "subfolder", "bail"),
    },
    "two calls, one with a filter that matches nothing": {
      run: "bun test a.test && bun test b.test -t absent --pass-with-no-tests",
      files: {
        "a.test.ts": source(`it("${title("passed")}", () => {});`),
        "b.test.ts": source(`it("${title("filterMatchesNothing")}", () => {});`),
      },
      cases: { ...ids("a.test.ts", "passed"), ...ids("b.test.ts", "filterMatchesNothing") },
    },
    "expected failures behind a helper": {
      files: {
        "known.ts": source(`
export const known = (name, body) => { it.failing(name, body); };
export const table = it.failing.each([1]);
export const onThisSystem = it.failingIf(true);
export const elsewhere = it.failingIf(false);`),
        "a.test.ts": source(`import { elsewhere, known, onThisSystem, table } from "./known.ts";
known("${title("expectedFailure")}", () => expect(1).toBe(2));
table("row %i", (n) => expect(n).toBe(2));
onThisSystem("here", () => expect(1).toBe(2));
it.concurrent.failing("chained", () => expect(1).toBe(2));
elsewhere("${title("passed")}", () => expect(1).toBe(1));`),
      },
      cases: {
        ...ids("a.test.ts", "passed"),
        expectedFailure: [title("expectedFailure"), "row 1", "here", "chained"].map((name) => `a.test.ts::${name}`),
      },
    },
    "a kill": {
      files: { "a.test.ts": source(`it("${title("killedWorker")}", () => process.kill(process.pid, "SIGKILL"));`) },
      cases: ids("a.test.ts", "killedWorker"),
    },
  },
});
