import { describe, expect, it } from "vitest";
import { mark, runAndBind } from "../../execution/checks/support.ts";
import { DOC, docRepo } from "../../support/doc.ts";
import { checksFor, featureRepo } from "../../support/feature.ts";
import { tempRepo } from "../../support/repo.ts";

describe("a model's key that the checks need", () => {
  const KEY = "made-up-key-for-the-tests";
  async function verify(settings) {
    const check = checksFor({ adds: 'echo "$OPENAI_API_KEY"; test -n "$OPENAI_API_KEY"' });
    const repo = featureRepo({ criteria: ["adds"], settings: { ...check, ...settings } });
    repo.env.OPENAI_API_KEY = KEY;
    const { code, stdout } = await repo.verdict("verify", "shop/cart");
    expect(JSON.stringify(repo.contents())).not.toContain(KEY);
    return { code, stdout };
  }

  it("reaches them when no judge is set", async () => {
    expect((await verify()).code).toBe(0);
  });

  it("is withheld when one is, and the failure says so", async () => {
    const { code, stdout } = await verify({ judge: { kind: "command", command: ["false"] } });
    expect(code).toBe(1);
    expect(stdout).toMatch(/Because a judge is set, the checks ran without .*OPENAI_API_KEY.*env_file/);
  });
});

it("fails on a submodule's uncommitted edit, and names one that was never initialised", async () => {
  const repo = docRepo({ [DOC]: "# Cart\n\n## Acceptance Criteria\n\n- AC-1: `grep -q sound lib/lib.txt` exits 0\n" });
  repo.git("submodule", "add", tempRepo({ "lib.txt": "sound" }).root, "lib");
  repo.commit("Add the library");
  expect((await repo.verdict("verify", DOC)).code).toBe(0);
  expect((await repo.write({ "lib/lib.txt": "broken" }).verdict("verify", DOC)).code).toBe(1);
  const { code, stdout } = await repo.clone().verdict("verify", DOC);
  expect([code, stdout]).toEqual([1, expect.stringContaining("The submodule lib is not initialised")]);
});

describe("a JUnit report", () => {
  const files = { "test/a.test.js": `// ${mark("adds")}\nit("adds", () => {});\n` };
  const passed = '<testcase name="adds" file="test/a.test.js"/>';
  const decide = async (xml) => {
    const suite = { run: "cp report.xml junit.xml", junit: "junit.xml" };
    const { result } = await runAndBind({ ...files, "report.xml": xml }, suite);
    return result("adds");
  };

  it.each([
    ["passed", `<testsuite failures="0">${passed}</testsuite>`],
    ["unobserved", `<testsuite failures="2">${passed}</testsuite>`],
    ["unobserved", `<testsuite failures="2">${passed}<testcase name="b"><skipped/></testcase></testsuite>`],
    ["unobserved", `<testsuites errors="1"><testsuite>${passed}</testsuite></testsuites>`],
  ])("is %s as %s", async (status, xml) => {
    expect((await decide(xml)).status).toBe(status);
  });

  it.each(["equal:&#10;5 !== 15", "equal:\n5 !== 15", "equal:5 !== 15"])(
    "keeps apart the lines of the message %j",
    async (message) => {
      const failure = `<failure message="${message}">Error: equal:\n\n5 !== 15\n</failure>`;
      const { summary } = await decide(`<testsuite>${passed.replace("/>", `>${failure}</testcase>`)}</testsuite>`);
      expect(summary).toContain("equal: 5 !== 15");
    },
  );
});
