import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { hasGo, hasPytest } from "../../execution/checks/support.ts";
import { tempRepo } from "../../support/repo.ts";

const NODE_TEST = 'import test from "node:test";\ntest("works", () => {});\n';

async function expectRealReport(files, env = {}) {
  const repo = Object.assign(tempRepo(files), { env });
  const { code, json } = await repo.verdict("init", "--json");
  expect([code, json.trial]).toMatchObject([0, [{ passed: true, tests: 1 }]]);
  expect(repo.git("status", "--porcelain").split("\n")).toEqual([
    "?? .gitattributes",
    "?? .verdict.schema.json",
    "?? verdict.yaml",
  ]);
}

describe("the suites that init writes give a report", () => {
  it("with node --test, in a subfolder", () =>
    expectRealReport({
      "web app/package.json": { scripts: { test: "node --test checks/" } },
      "web app/checks/a.test.mjs": NODE_TEST,
    }));

  it.skipIf(!hasPytest)("with pytest", () =>
    expectRealReport({ "tests/test_a.py": "def test_a():\n    assert 1\n" }, { PATH: `/usr/bin:${process.env.PATH}` }),
  );

  it.skipIf(!hasGo)("with Go", async () => {
    const files = {
      "go.mod": "module a\n\ngo 1.18\n",
      "a_test.go": 'package a\nimport "testing"\nfunc TestA(t *testing.T) {}\n',
    };
    // Compiling the standard library for the first time can take longer than the trial may.
    execFileSync("go", ["test", "./..."], { cwd: tempRepo(files).root });
    await expectRealReport(files);
  });
});
