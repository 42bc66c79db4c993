import { describe, expect, it } from "vitest";
import { byExitCodeIfTestsRan, observe } from "../../../src/execution/checks/command.ts";
import { readLiteral } from "../../../src/execution/checks/literal.ts";
import { runLiteral } from "../../../src/execution/checks/run-literal.ts";
import { bindingsOf, checkContext, GO_TEST, hasGo, hasPytest, mark, PYTEST, runAndBind, VITEST } from "./support.ts";

describe("a failing test is not left to the judge", () => {
  it("under vitest: a group's hook, a comment after code, a wrapped list and a table that did not run", async () => {
    const { statuses, result, snapshot } = await runAndBind(
      {
        "my tests/a b.test.js": `describe("group", () => {
  afterAll(() => { throw new Error("left open"); });
  it("shop/cart#ac:hook", () => {});
});
it("opens", () => { // ${mark("opening")}
  expect(1).toBe(2);
});
it("one line", () => {}); // ${mark("beside")}
// ${mark("first")},
//   feature/shop/cart#ac:wrapped
it("wraps", () => expect(1).toBe(2));
it.each([["shop/cart#ac:data"]])("takes it as data", () => {});
it.each([["shop/cart#ac:row"]])("%s holds", () => {});
`,
        "e2e/b.cy.js": 'it.each([["shop/cart#ac:unrun"]])("%s holds", () => {});',
      },
      VITEST,
    );
    const expected = {
      ...{ hook: "failed", opening: "failed", beside: "passed", wrapped: "failed" },
      ...{ data: undefined, row: "passed", unrun: "unobserved" },
    };
    expect(await statuses(expected)).toEqual(expected);
    expect((await result("hook")).summary).toContain("left open");
    expect((await result("opening")).summary).toContain("at my tests/a b.test.js:6");
    expect((await bindingsOf(snapshot, ["shop/cart#ac:row"])).needs.files.get("shop/cart#ac:row")).toContain(
      "my tests/a b.test.js",
    );
  });

  it.skipIf(!hasPytest)("under pytest: heirs, mixins, a property never recorded and odd folders", async () => {
    const { statuses } = await runAndBind(
      {
        "tests/test_a.py": `class TestBase:
    n = 1
    # ${mark("inherited")}
    def test_n(self): assert self.n == 1
class TestChild(TestBase):
    n = 2
class Mixin:
    # ${mark("mixin")}
    def test_m(self): pass
class TestMixed(Mixin):
    pass
def test_late(record_property):
    assert 0
    record_property("verifies", "shop/cart#ac:late")
def test_early(record_property):
    record_property("verifies", "shop/cart#ac:early")
`,
        "my tests/v1.0/test_b.py": `# ${mark("folder")}\ndef test_b(): pass\n`,
      },
      PYTEST,
    );
    const expected = { inherited: "failed", mixin: "passed", late: "failed", early: "passed", folder: "passed" };
    expect(await statuses(expected)).toEqual(expected);
  });

  it.skipIf(!hasGo)("under Go: a table behind a build tag", async () => {
    const table = (name, slug) => `package x\nimport "testing"\nfunc Test${name}(t *testing.T) {
	for _, name := range []string{"shop/cart#ac:${slug} holds"} { t.Run(name, func(t *testing.T) {}) }\n}\n`;
    const { statuses } = await runAndBind(
      {
        "go.mod": "module example.com/x\ngo 1.19\n",
        "a_test.go": table("A", "built"),
        "b_test.go": `//go:build integration\n\n${table("B", "tagged")}`,
      },
      GO_TEST,
    );
    const expected = { built: "passed", tagged: "unobserved" };
    expect(await statuses(expected)).toEqual(expected);
  });
});

describe("a runner that exits 0", () => {
  const files = {
    "go.mod": "module example.com/x\ngo 1.19\n",
    "a_test.go": 'package x\nimport "testing"\nfunc TestA(t *testing.T) {}\n',
    "other/b.go": "package other\n",
    "test_a.py": "import pytest\n@pytest.mark.skip\ndef test_skipped(): pass\ndef test_runs(): pass\n",
    "a.test.js": 'it("runs", () => {});',
    "empty/.keep": "",
  };
  const vitest = VITEST.run.replace(/ --reporter.*/, "");

  it.for([
    ["cd empty && node --test", "unobserved", true],
    [`${vitest} -t typo`, "unobserved", true],
    [`${vitest} -t runs`, "passed", true],
    ["go test -run Typo ./...", "unobserved", hasGo],
    ["go test ./...", "passed", hasGo],
    ["/usr/bin/python3 -m pytest -k skipped", "unobserved", hasPytest],
    ["/usr/bin/python3 -m pytest", "passed", hasPytest],
  ])("proves something only if a test ran: case %#", async ([command, status, isInstalled], { skip }) => {
    skip(!isInstalled);
    expect(byExitCodeIfTestsRan(await observe(await checkContext(files), command)).status).toBe(status);
  });

  it("does not meet a literal `passes` with no test", async () => {
    const [literal] = readLiteral("`node --test` passes").commands;
    expect((await runLiteral(await checkContext({ "a.txt": "" }), literal)).status).toBe("unobserved");
  });
});
