import { spawnSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { GO_TEST, hasGo, hasPytest, mark, NODE_TEST, PYTEST, runAndBind, runSuites, VITEST } from "./support.ts";

/** The rerun command must still fail, and leave the other tests out. */
function expectNarrowRerun({ repo }, { rerun }, otherFailure) {
  const { status, stdout } = spawnSync("sh", ["-c", rerun], { cwd: repo.root, encoding: "utf8" });
  expect(status, rerun).toBe(1);
  expect(stdout + (repo.exists("junit.xml") && rerun.includes("junit") ? repo.read("junit.xml") : "")).not.toContain(
    otherFailure,
  );
}

describe("real test runners", () => {
  it("binds vitest's tests", async () => {
    const run = await runAndBind(
      {
        "cart.test.js": `// ${mark("adds")}
// ${mark("stacked")} and some prose
it("works", () => {});
it("shop/cart#ac:drop-all empties it", () => expect(1).toBe(2));
describe("shop/cart#ac:suite", () => { it("a", () => {}); it("b", () => {}); });
/**
 * ${mark("group")}
 */
describe("totals", () => {
  // ${mark("each")}
  test.each([[1, 1], [2, 2]])("adds %i to %i", () => {});
  // ${mark("each-bad")}
  test.each([{ n: 1 }, { n: 2 }])("takes $n", ({ n }) => { if (n === 2) throw new Error("other failure"); });
  // ${mark("nested")}
  it("works", () => { const quote = /["'\`]/; });
});
// ${mark("skipped")}
it.skip("later", () => {});
const text = \`\${\`a\`}
// ${mark("in-string")}
it("works", () => {})\`;
if (false) {
  // ${mark("never-declared")}
  it("hidden", () => {});
}
it("shop/cart#ac:half a", () => {});
`,
        "other.test.js": `// ${mark("other")}\nit("works", () => { throw new Error("no"); });\nit("hidden", () => {});`,
        "broken.test.js": `import "./gone.js";\nfor (const id of ["shop/cart#ac:half"]) it(id, () => {});`,
        "test/unrun.js": `// ${mark("unrun")}\nit("works", () => {});`,
        "README.md": `// ${mark("adds")}\n// ${mark("in-docs")}\nit("x", () => {});`,
        "src/cart.js": `// ${mark("adds")}\n// ${mark("in-code")}\nexport function add() {}`,
      },
      VITEST,
    );
    const expected = {
      ...{ adds: "passed", stacked: "passed", suite: "passed", each: "passed", nested: "passed" },
      ...{ "drop-all": "failed", group: "failed", "each-bad": "failed", other: "failed" },
      ...{ skipped: "unobserved", "never-declared": "unobserved", unrun: "unobserved", half: "unobserved" },
      ...{
        drop: undefined,
        "cart#ac:drop-all": undefined,
        "in-string": undefined,
        "in-docs": undefined,
        "in-code": undefined,
      },
    };
    expect(await run.statuses(expected)).toEqual(expected);
    const failed = await run.result("drop-all");
    expect(failed.summary).toContain("failed at cart.test.js:4: expected 1 to be 2");
    expect(failed.evidence[0]).toMatchObject({ kind: "test", location: "cart.test.js:4" });
    expect((await run.result("skipped")).summary).toContain("bound tests: 0 passed, 0 failed, 1 skipped");
    expectNarrowRerun(run, failed, "other failure");
  });

  it("binds node's tests, whose report names no files", async () => {
    const header = 'import { describe, it, test } from "node:test";\n';
    const run = await runAndBind(
      {
        "a.test.mjs": `${header}test("shop/cart#ac:bad", () => { throw new Error("boom"); });
// ${mark("quoted")}
test('says "hi" #1', () => {});
describe("cart.js", () => {
  // ${mark("nested")}
  it("adds", () => {});
});
// ${mark("twin-good")}
test("twin", () => {});
// ${mark("parent")}
test("parent", async (t) => {
  // ${mark("child")}
  await t.test("child", () => {});
});
// ${mark("todo")}
test.todo("todo");
// ${mark("empty")}
describe("empty", () => {});
describe("shop/cart#ac:hollow", () => {});
// ${mark("loop")}
for (const n of [1, 2]) {
  test(\`counts to \${n}\`, () => {});
}
test("shared", () => {});
test("shop/cart#ac:half a", () => {});
`,
        "b.test.mjs": `${header}// ${mark("twin-bad")}\ntest("twin", () => { throw new Error("other failure"); });`,
        "c.test.mjs": `${header}import "./gone.mjs";\ntest("shop/cart#ac:half b", () => {});`,
        "e2e/unrun.mjs": `${header}// ${mark("stand-in")}\ntest("shared", () => {});\n// ${mark("top")}\ntest("adds", () => {});`,
      },
      NODE_TEST,
    );
    const expected = {
      ...{ quoted: "passed", nested: "passed", "twin-good": "passed", parent: "passed", child: "passed" },
      ...{ loop: "passed", hollow: "unobserved", bad: "failed", "twin-bad": "failed" },
      ...{ todo: "unobserved", empty: "unobserved", "stand-in": "unobserved", top: "unobserved", half: "unobserved" },
    };
    expect(await run.statuses(expected)).toEqual(expected);
    expect((await run.result("bad")).summary).toContain("at a.test.mjs:2: boom");
    expectNarrowRerun(run, await run.result("bad"), "other failure");
  });

  it("does not pass a node test that fails after its subtests pass", async () => {
    const source = `import { test } from "node:test";
test("shop/cart#ac:late", async (t) => { await t.test("child", () => {}); throw new Error("late"); });
test("other", () => { throw new Error("other"); });`;
    expect((await (await runAndBind({ "a.test.mjs": source }, NODE_TEST)).result("late")).status).not.toBe("passed");
  });

  it.skipIf(!hasPytest)("binds pytest's tests", async () => {
    const run = await runAndBind(
      {
        "tests/test_cart.py": `import pytest
# ${mark("params")}
@pytest.mark.parametrize("n", [
1, 2])
# ${mark("between")}
def test_adds(n):
    """
    # ${mark("in-string")}
    """

def test_adds_more():
    assert 1 == 2, "other failure"

# ${mark("class")}
class TestGood:
    # ${mark("good")}
    def test_same(self):
        pass

class TestBad:
    # ${mark("bad")}
    def test_same(self):
        assert 1 + 1 == 3

def test_property(record_property):
    record_property("verifies", "shop/cart#ac:property, DKT-7#ac:1")

# ${mark("skipped")}
@pytest.mark.skip(reason="not yet")
def test_later():
    pass

@pytest.mark.parametrize("id", ["shop/cart#ac:param-id", "shop/cart#ac:half"])
def test_ids(id):
    pass
`,
        "tests/test_broken.py": `import gone\nIDS = ["shop/cart#ac:half"]\n# ${mark("broken")}\ndef test_adds():\n    pass\n`,
        "db.py": `# ${mark("in-code")}\ndef test_connection():\n    pass\n`,
      },
      PYTEST,
    );
    const expected = {
      ...{ params: "passed", between: "passed", class: "passed", good: "passed", property: "passed" },
      ...{ "DKT-7#ac:1": "passed", "param-id": "passed", bad: "failed" },
      ...{
        skipped: "unobserved",
        broken: "unobserved",
        half: "unobserved",
        "in-string": undefined,
        "in-code": undefined,
      },
    };
    expect(await run.statuses(expected)).toEqual(expected);
    expect((await run.result("bad")).summary).toContain("at tests/test_cart.py:23: assert (1 + 1) == 3");
    expectNarrowRerun(run, await run.result("bad"), "other failure");
  });

  it.skipIf(!hasGo)("binds Go's tests", async () => {
    const file = (name, body) => `package ${name}\n\nimport "testing"\n\n${body}\n`;
    const run = await runAndBind(
      {
        "go.mod": "module example.com/shop\n\ngo 1.19\n",
        "cart/cart_test.go": file(
          "cart",
          `// ${mark("adds")}
// TestAdd has a comment of its own.
func TestAdd(t *testing.T) {}

func TestNames(t *testing.T) {
	t.Run("shop/cart#ac:drop-all empties it", func(t *testing.T) { t.Errorf("got 1, want 0") })
	t.Run("shop/cart#ac:twice", func(t *testing.T) {})
	t.Run("shop/cart#ac:twice", func(t *testing.T) { t.Fatal("other failure") })
	t.Run("checks shop/cart#ac:spaced well", func(t *testing.T) {})
	t.Run("shop/cart#ac:snake_case", func(t *testing.T) {})
	t.Run("shop", func(t *testing.T) {
		t.Run("till#ac:nested", func(t *testing.T) {})
	})
	// ${mark("subtest")}
	t.Run("a b", func(t *testing.T) {})
}

func TestTable(t *testing.T) {
	for _, c := range []struct{ name string; bad bool }{
		// ${mark("good-row")}
		{name: "good row"},
		// ${mark("bad-row")}
		{name: "bad row", bad: true},
	} {
		t.Run(c.name, func(t *testing.T) { if c.bad { t.Fail() } })
	}
}

// ${mark("skipped")}
func TestLater(t *testing.T) { t.Run("x", func(t *testing.T) { t.Skip("not yet") }) }

func TestHalf(t *testing.T) { t.Run("shop/cart#ac:half", func(t *testing.T) {}) }`,
        ),
        "cart/tagged_test.go": `//go:build slow\n\n${file("cart", `// ${mark("tagged")}\nfunc TestSlow(t *testing.T) {}`)}`,
        "till/till_test.go": file(
          "till",
          `func TestSlow(t *testing.T) {}\n\n// ${mark("till")}\nfunc TestAdd(t *testing.T) { t.Fail() }`,
        ),
        "unbuilt/a_test.go": file("unbuilt", 'func TestX(t *testing.T) { t.Run("shop/cart#ac:half", gone) }'),
        "panics/a_test.go": file(
          "panics",
          `// ${mark("panics")}\nfunc TestA(t *testing.T) { panic("oh") }\n\n// ${mark("after-panic")}\nfunc TestB(t *testing.T) {}`,
        ),
        "exits/a_test.go": file(
          "exits",
          `import "os"\n\n// ${mark("unfinished")}\nfunc TestA(t *testing.T) { os.Exit(3) }`,
        ),
      },
      GO_TEST,
    );
    const expected = {
      ...{ adds: "passed", spaced: "passed", snake_case: "passed", subtest: "passed", "good-row": "passed" },
      ...{ "till#ac:nested": "passed", "drop-all": "failed", twice: "failed", "bad-row": "failed", till: "failed" },
      ...{
        panics: "failed",
        skipped: "unobserved",
        tagged: "unobserved",
        half: "unobserved",
        "after-panic": "unobserved",
      },
      ...{ drop: undefined, snake: undefined, "cart#ac:drop-all": undefined, "shop/till#ac:nested": undefined },
    };
    expect(await run.statuses(expected)).toEqual(expected);
    expect((await run.result("unfinished")).status).toMatch(/failed|unobserved/);
    expect((await run.result("drop-all")).summary).toContain("at cart/cart_test.go:10: got 1, want 0");
    expect((await run.result("half")).summary).toContain("undefined: gone");
    expectNarrowRerun(run, await run.result("drop-all"), "other failure");
  });

  it.skipIf(!hasGo)("makes Go run its tests again", async () => {
    const source = 'package a\n\nimport "testing"\n\nfunc TestA(t *testing.T) {}\n';
    const run = await runAndBind({ "go.mod": "module a\n", "a_test.go": source }, GO_TEST);
    expect((await runSuites(run))[0].result.status).toBe("passed");
    run.settings.tests = { ...GO_TEST, run: `GOFLAGS= ${GO_TEST.run}` };
    await runSuites(run);
    expect((await runSuites(run))[0].result.status).toBe("passed");
    // By its full path and with no GOFLAGS, nothing can give it -count=1.
    run.settings.tests = { ...GO_TEST, run: "GOFLAGS= $(go env GOROOT)/bin/go test -json ./..." };
    await runSuites(run);
    const [replayed] = await runSuites(run);
    expect(replayed.result.status).toBe("unobserved");
    expect(replayed.tests).toMatchObject([{ status: "not-run", reason: expect.stringContaining("Go's cache") }]);
  });
});
