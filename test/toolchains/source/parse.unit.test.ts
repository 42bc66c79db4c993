import { describe, expect, it } from "vitest";
import { Cache } from "../../../src/base/cache.ts";
import { Repository } from "../../../src/repo/git/repository.ts";
import { Snapshots } from "../../../src/repo/git/snapshots.ts";
import { parseTestFile } from "../../../src/toolchains/source/parse.ts";
import { isTestOnly } from "../../../src/toolchains/source/paths.ts";
import { readTestFiles } from "../../../src/toolchains/source/test-file.ts";
import { tempFolder, tempRepo } from "../../support/repo.ts";

const MARK = "// specscore:verifies a#ac:b";
const show = (title) => title?.replaceAll("\0", "*");
const declared = async (file, text) => (await parseTestFile(file, text)).declarations;
const titles = async (file, text) => (await declared(file, text)).map(({ title }) => show(title));
const marked = async (file, text) => (await parseTestFile(file, text)).marks.map(({ test }) => show(test?.title));

describe("a comment binds the test below it", () => {
  it.each([
    ["after an address in JSX", "a.test.jsx", `it("a", () => render(<a>https://a.example</a>));\n${MARK}\nit("b", f);`],
    ["after an apostrophe in JSX", "a.test.tsx", `it("a", () => render(<a>it's (</a>));\n${MARK}\nit("b", f);`],
    ["made by an extended test", "a.test.ts", `const check = test.extend<X>({});\n${MARK}\ncheck("b", f);`],
    [
      "made by a renamed import",
      "a.test.ts",
      `import { test as base } from "x";\nconst c = base.extend({});\n${MARK}\nc.skip("b", f);`,
    ],
    ["made by an imported test", "a.test.ts", `import { dbTest } from "./x";\n${MARK}\ndbTest("b", () => {});`],
    ["made by a chosen function", "a.test.js", `const maybe = ci ? it : it.skip;\n${MARK}\nmaybe("b", f);`],
    ["with a typed table", "a.test.ts", `${MARK}\nit.each<{ a: 1 }>\`a\`("b", f);`],
    ["with a time limit", "a.test.js", `${MARK}\nit("b", f).timeout(5);`],
    ["after a syntax error", "a.test.js", `it("a", () => { let = = 1; });\n${MARK}\nit("b", f);`],
  ])("%s", async (_, file, text) => expect(await marked(file, text)).toEqual(["b"]));

  it("in Kotlin", async () => {
    const text = `class CartTest {
    ${MARK}
    @ParameterizedTest
    @ValueSource(
        strings = ["a)"]
    )
    fun adds(s: String) {
        val text = """
${MARK}
        """
    }

    ${MARK}
    @Test fun \`drops it\`() = runTest { }
    @Nested
    inner class Empty {
        @Test
        fun totals() { ${MARK}
        }
    }
    ${MARK}
    private fun helper() {}
}`;
    const expected = ["CartTest > adds", "CartTest > drops it", "CartTest > Empty > totals", undefined];
    expect(await marked("CartTest.kt", text)).toEqual(expected);
  });

  it("in no other language, where it is kept as standing above no test", async () => {
    expect(await marked("a_spec.rb", '# specscore:verifies a#ac:b\nit "b" do\nend')).toEqual([undefined]);
  });
});

it.each([
  ['function add() {}\ndescribe(add, () => { it("a", f); });', ["add", "add > a"]],
  ['import { add as sum } from "x";\ndescribe(sum.name, () => { it("a", () => sum()); });', ["add", "add > a"]],
  ['import { TITLE } from "x";\ndescribe(TITLE, () => { it("a", f); });', ["*", "* > a"]],
  ['test("a", () => { test.skip(isMac, "why"); test.step("b", f); /x/.test("c"); context.a?.has("d"); });', ["a"]],
  ['import { testWith } from "x";\ntestWith("a", () => { it("b", f); });', ["b"]],
])("names the tests of %j", async (text, expected) => expect(await titles("a.test.js", text)).toEqual(expected));

it.each([
  ["a.test.js", 'it.fails("a", f)', "failure"],
  ["a.test.js", 'it.failing.each([1])("a", f)', "failure"],
  ["a.test.js", 'test("a", { expectFailure: true }, f)', "failure"],
  ["a.test.js", 'test("a", () => { test.fail(); })', "failure"],
  ["a.test.js", 'test.describe("g", () => { test.fail(); test("a", f); })', "failure"],
  ["a.test.js", 'it.todo("a")', "placeholder"],
  ["a.test.js", 'test("a")', "placeholder"],
  ["a.test.js", 'test("a", { todo: "later" }, f)', "placeholder"],
  ["a.test.js", 'describe.skip("g", () => { it("a", f); })', "skip"],
  ["a.test.js", 'it.skipIf(x)("a", { skip: isMac }, f)', undefined],
  ["a.test.js", '(x ? it.skip : it)("a", f)', undefined],
  ["test_a.py", '@pytest.mark.xfail(reason="x")\ndef test_a(): pass', "failure"],
  ["test_a.py", "pytestmark = [pytest.mark.xfail]\ndef test_a(): pass", "failure"],
  ["test_a.py", "class A(TestCase):\n  @unittest.expectedFailure\n  def test_a(s): pass", "failure"],
  ["test_a.py", '@pytest.mark.xfail(WINDOWS, reason="x")\ndef test_a(): pass', undefined],
  ["a_test.go", "package a\nfunc TestA(t *testing.T) {\n\tt.Skip()\n}", "skip"],
  ["a_test.go", "package a\nfunc TestA(t *testing.T) {\n\tif x { t.Skip() }\n}", undefined],
  ["a.rs", "#[test]\n#[ignore]\nfn a() {}", "skip"],
  ["a.rs", "#[test]\n#[should_panic]\nfn a() {}", undefined],
  ["ATest.java", "class A { @Test @Disabled void a() {} }", "skip"],
])("in %s, %j expects %s", async (file, text, expects) => {
  expect((await declared(file, text)).at(-1).expects).toBe(expects);
});

describe("a test's digest", () => {
  const digest = async (file, text) => (await declared(file, text)).at(-1).digest;
  const SCRIPT = 'it("a", () => { expect(f("x y", 1)).toBe(2); });';
  const PYTHON = "def test_a():\n    for x in y:\n        f(x)\n    assert x\n";

  it.each([
    ["a.test.js", SCRIPT, "describe('g', () => {\nit('b', () => { // why\n  expect(f(\n'x y',\n1,\n)).toBe(2)\n})\n})"],
    ["test_a.py", PYTHON, '\ndef test_b():\n  """Why."""\n  for x in y:  # why\n    f( x )\n\n  assert x\n  # end\n'],
    ["a_test.go", "package a\nfunc TestA(t *T) { f(1) }", "package b\nfunc TestB(t *T) {\n\tf(1) // why\n}"],
  ])("outlasts a new name, place and layout in %s", async (file, before, after) => {
    expect(await digest(file, after)).toBe(await digest(file, before));
  });

  it.each([
    ["a.test.js", SCRIPT, SCRIPT.replace("2", "3")],
    ["a.test.js", SCRIPT, SCRIPT.replace("x y", "xy")],
    ["a.test.js", SCRIPT, SCRIPT.replace("it(", "it.skip(")],
    ["a.test.js", 'it("a", () => { return f(); });', 'it("a", () => { return\nf(); });'],
    ["a.test.js", 'it.each([1])("a", f);', 'it.each([2])("a", f);'],
    ["test_a.py", PYTHON, PYTHON.replace("    assert", "        assert")],
  ])("changes in %s from %j to %j", async (file, before, after) => {
    expect(await digest(file, after)).not.toBe(await digest(file, before));
  });
});

it("gives a test's first and last line", async () => {
  const [test] = await declared("test_a.py", "x = 'é😀'\n@mark\ndef test_a():\n    pass\n    # after\n\n");
  expect(test).toMatchObject({ line: 2, endLine: 4 });
});

describe("plain comments", () => {
  it.each([
    ["// verifies: FR-001, spec.md#ac-1 and 1.2 as agreed in 2024", ["FR-001", "spec.md#ac-1", "1.2"]],
    ["/* Verifies: `AC1`. */", ["AC1"]],
    ["// verifies: FR-001,\n//   FR-002", ["FR-001", "FR-002"]],
    ["/**\n * Property 1: sums\n * **Validates: Requirements 1.1, 2**\n */", ["1.1", "2"]],
    ["// Feature: cart. **Validates:** Requirement 3.4 (totals)", ["3.4"]],
    ["// Verifies: that FR-001 holds", []],
    ["// verifies: 3 items are added", []],
    ["// this verifies: FR-001", []],
  ])("%j names %j", async (comment, ids) => {
    const { marks } = await parseTestFile("a.test.js", `${comment}\nit("a", f);`);
    expect(marks.map(({ id, loose, test }) => [id, loose, test.title])).toEqual(ids.map((id) => [id, true, "a"]));
  });

  it("are read in a docstring too", async () => {
    const text = 'def test_a():\n    """\n    **Validates: Requirements 1.1**\n    """\ndef test_b(): pass';
    expect(await marked("test_a.py", text)).toEqual(["test_a"]);
  });
});

it("reads the same file from the cache", async () => {
  const repo = tempRepo({ "a.test.js": '// verifies: FR-001\nit.todo("a");', "b.test.js": 'it("b", f);' });
  const listing = { isLeftOut: () => false, cache: new Cache(tempFolder(), true), name: "listing", key: "" };
  const snapshot = await new Snapshots(await Repository.open(repo.root), () => true, listing).head();
  const paths = ["a.test.js"];
  const [[first], [second]] = [await readTestFiles(snapshot, paths), await readTestFiles(snapshot, paths)];
  expect(second).toEqual(first);
  expect(second.marks[0].test).toBe(second.declarations[0]);
});

it("tells the tests' files from the product's", () => {
  const tests = ["a.test.ts", "test/fixtures/a.json", "conftest.py", "a_test.go", "tests/a.rs", "src/__mocks__/a.js"];
  expect([...tests, "src/a.rs", "src/contest.js", "spec/a.md"].filter(isTestOnly)).toEqual(tests);
});
