import { describe, expect, it } from "vitest";
import { checksFor, featureRepo, verdictsOf } from "../../support/feature.ts";
import { scriptedJudge } from "../../support/judge.ts";
import { mark, NODE_TEST, reporting } from "./support.ts";

const NAME = 'name="shop/cart#ac:adds"';
const GREEN = `<testsuite><testcase ${NAME}/></testsuite>`;
const FAILED = `<testcase classname="A" ${NAME}><failure message="no"/></testcase>`;
const nodeTest = (body) => `import { test } from "node:test";\n${body}\n`;

async function verify(settings, files) {
  const repo = featureRepo({ criteria: ["adds"], settings: { judge: scriptedJudge().settings, ...settings }, files });
  const { code, json } = await repo.verdict("verify", "shop/cart", "--json");
  return { code, verdict: verdictsOf(json.receipts[0]).adds, why: json.receipts[0].criteria[0].justification };
}

describe("with a judge that always says pass", () => {
  it("a test bound to a longer id leaves the criterion to the judge", async () => {
    const tests = reporting('<testcase name="shop/cart#ac:adds-all"/>');
    expect(await verify({ tests })).toMatchObject({ code: 0, verdict: "pass/judge" });
  });

  it("a marked test that passes decides", async () => {
    const imports = 'import assert from "node:assert";\nimport { add } from "./src/add.mjs";';
    const files = {
      "src/add.mjs": "export function add(a, b) {\n  return a + b;\n}\n",
      "a.test.mjs": nodeTest(`${imports}\n// ${mark("adds")}\ntest("adds", () => assert.equal(add(1, 2), 3));`),
    };
    expect(await verify({ tests: NODE_TEST }, files)).toMatchObject({ code: 0, verdict: "pass/check" });
  });

  it.each([
    [
      "the marked test did not run",
      { tests: NODE_TEST },
      {
        "a.test.mjs": nodeTest('test("a", () => {});'),
        "e2e/b.mjs": nodeTest(`// ${mark("adds")}\ntest("b", () => {});`),
      },
      "error",
      "all tests: 1 passed, 0 failed, 0 skipped",
    ],
    [
      "the bound test was skipped",
      { tests: NODE_TEST },
      { "a.test.mjs": nodeTest('test.skip("shop/cart#ac:adds", () => {});') },
      "error",
      "0 passed, 0 failed, 1 skipped",
    ],
    [
      "the adapter cannot read what the runner reports",
      { tests: { runner: "playwright", run: `echo '{"type":"test"}' >>"$VERDICT_EVENTS"` } },
      { "a.test.mjs": nodeTest('test("shop/cart#ac:adds", () => {});') },
      "error",
      "there is no report",
    ],
    [
      "a green report is committed",
      { tests: { run: "true", junit: "junit.xml" } },
      { "junit.xml": GREEN },
      "error",
      "wrote no report",
    ],
    [
      "a green report is left over from setup",
      { tests: { run: "true", junit: "junit.xml" }, checkout: { setup: `echo '${GREEN}' >junit.xml` } },
      { ".gitignore": "junit.xml\n" },
      "error",
      "wrote no report",
    ],
    [
      "the last of three reruns failed",
      { tests: reporting(`<testcase classname="A" ${NAME}/>`.repeat(2) + FAILED) },
      {},
      "fail",
      "failed: no",
    ],
    [
      "one of two namesakes failed",
      { tests: reporting(`${FAILED}<testcase classname="B" ${NAME}/>`) },
      {},
      "fail",
      "failed: no",
    ],
    [
      "the check's program is not installed",
      checksFor({ adds: "no-such-tool --check" }),
      {},
      "error",
      "could not start",
    ],
    [
      "the check's npm script is missing",
      checksFor({ adds: "npm run gone" }),
      { "package.json": {} },
      "error",
      "Missing script",
    ],
    [
      "the check prints success and exits 1",
      checksFor({ adds: "echo All checks passed; exit 1" }),
      {},
      "fail",
      "exited 1",
    ],
  ])("nothing passes when %s", async (_, settings, files, verdict, why) => {
    expect(await verify(settings, files)).toEqual({
      code: 1,
      verdict: `${verdict}/check`,
      why: expect.stringContaining(why),
    });
  });

  it("a failed ready command blocks the run", async () => {
    expect(await verify({ tests: { ...reporting(`<testcase ${NAME}/>`), ready: "false" } })).toMatchObject({ code: 3 });
  });
});
