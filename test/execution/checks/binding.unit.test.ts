import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { bindingComment } from "../../../src/specs/bindings/comment.ts";
import { IdIndex } from "../../../src/toolchains/source/ids.ts";
import { parseTestFile } from "../../../src/toolchains/source/parse.ts";
import { bindingsOf, checkContext, mark, reporting, runAndBind } from "./support.ts";

const passed = (classname, name) => `<testcase classname="${classname}" name="${name}"/>`;
const failed = (classname, name) => `<testcase classname="${classname}" name="${name}"><failure/></testcase>`;
const idsOf = async (comment, file = "a.test.js") =>
  (await parseTestFile(file, `${comment}\nit("x", () => {});`)).marks.map(({ id }) => id);

describe("ids", () => {
  it.each([
    ["cart#ac:drop", true],
    ["drops it (cart#ac:drop).", true],
    ["cart#AC:drop: empties", true],
    ["test_x[cart#ac:drop]", true],
    ["cart#ac:drop-all", false],
    ["cart#ac:drop.1", false],
    ["cart#ac:dropé", false],
    ["cart#ac:Drop", false],
    ["shop/cart#ac:drop", false],
    ["my-cart#ac:drop", false],
  ])("%j holds cart#ac:drop: %s", (name, holds) => {
    const index = new IdIndex();
    index.add(name, name);
    expect(index.get("cart#ac:drop")).toEqual(holds ? [name] : []);
  });

  it.each([
    "// specscore:verifies feature/shop/cart#ac:adds-item",
    "//specscore:verifies shop/cart#AC:adds-item. Unlike other#ac:x",
    "/* specscore:verifies https://specscore.org/github.com/o/r/spec/features/shop/cart#ac:adds-item */",
    "// specscore:verifies specscore://github.com/o/r/feature/shop/cart#ac:adds-item",
    "// specscore:references feature/shop/cart#ac:adds-item",
    "// specscore:feature/shop/cart#ac:adds-item",
  ])("reads %s", async (comment) => {
    expect(await idsOf(comment)).toEqual(["shop/cart#ac:adds-item"]);
  });

  it.each([
    "// specscore:implements feature/a#req:b",
    "// see specscore:verifies a#ac:b",
    'f("// specscore:verifies a#ac:b")',
  ])("binds nothing by %s", async (comment) => expect(await idsOf(comment)).toEqual([]));

  it.each([
    "shop/cart#ac:adds-item",
    "docs/specs/login.md#ac:valid-password",
    "feature/spec.md#fr-001",
    "TCK-1-003#ac:2",
    "wave-2#ac:1",
  ])("reads back the comment that it suggests for %s", async (id) => {
    expect(await idsOf(bindingComment(id))).toEqual([id]);
    expect(await idsOf(bindingComment(id, "test_a.py"), "test_a.py")).toEqual([id]);
  });
});

describe("reports in the layout of other runners", () => {
  it("binds Java's tests", async () => {
    const source = `class CartTest {
  // ${mark("adds")}
  @ParameterizedTest
  @ValueSource(strings = {"a)", "b"})
  public void adds(String s) {}
  @Test
  // ${mark("display")}
  @DisplayName("drops it")
  void drops() {}
  @Nested class Empty {
    // ${mark("nested")}
    @Test void adds() {}
  }
  // ${mark("absent")}
  @Test void totals() {}
}`;
    const cases = [
      passed("shop.CartTest", "adds(String)[1]"),
      passed("shop.CartTest", "adds"),
      passed("shop.CartTest", "drops it"),
      failed("shop.CartTest$Empty", "adds()"),
      passed("till.CartTest", "totals"),
    ];
    const { statuses } = await runAndBind({ "src/test/java/shop/CartTest.java": source }, reporting(cases.join(""), 1));
    const expected = { adds: "passed", display: "passed", nested: "failed", absent: "unobserved" };
    expect(await statuses(expected)).toEqual(expected);
  });

  it("binds Rust's tests", async () => {
    const test = (slug, name) =>
      `// ${mark(slug)}\n#[tokio::test]\n#[should_panic(expected = "}")]\nasync fn ${name}() {}\n`;
    const files = {
      "Cargo.toml": '[package]\nname = "my-shop"\n',
      "src/cart.rs": `// ${mark("in-code")}\nfn add<'a>(x: &'a str) {}\n#[cfg(test)]\nmod tests {\n${test("unit", "adds")}}`,
      "src/till/mod.rs": `mod tests {\n${test("absent", "adds")}}`,
      "tests/api.rs": test("api", "adds"),
    };
    const cases = passed("my-shop", "cart::tests::adds") + failed("my-shop::api", "adds");
    const expected = { unit: "passed", api: "failed", absent: "unobserved", "in-code": undefined };
    expect(await (await runAndBind(files, reporting(cases, 1))).statuses(expected)).toEqual(expected);
  });

  it("binds Jest's tests, whose names are joined by spaces", async () => {
    const source = `// ${mark("group")}\ndescribe("cart", () => {\n// ${mark("adds")}\nit("adds", f);\nit("adds twice", f);\n});`;
    const cases = passed("cart adds", "cart adds") + failed("cart adds twice", "cart adds twice");
    const expected = { adds: "passed", group: "failed" };
    expect(await (await runAndBind({ "a.test.ts": source }, reporting(cases, 1))).statuses(expected)).toEqual(expected);
  });

  it("binds a test in mocha's xunit report whose name ends with that of its group", async () => {
    const source = `describe("cart", () => {\n// ${mark("adds")}\nit("adds to the cart", f);\n});\n// ${mark("top")}\nit("opens", f);`;
    const cases = `<testsuite name="Mocha Tests">${passed("cart", "adds to the cart")}${passed("", "opens")}</testsuite>`;
    const expected = { adds: "passed", top: "passed" };
    const suite = { run: `echo '${cases}' > junit.xml`, junit: "junit.xml" };
    expect(await (await runAndBind({ "a.test.js": source }, suite)).statuses(expected)).toEqual(expected);
  });

  it("takes a report's paths from the folder in which its suite ran", async () => {
    const test = (slug) => `// ${mark(slug)}\nit("works", f);`;
    const files = { "a.test.js": test("root"), "app/a.test.js": test("app") };
    const suite = reporting(passed("a.test.js", "works"));
    const { statuses } = await runAndBind(files, { ...suite, run: `cd app && ${suite.run}`, junit: "app/junit.xml" });
    const expected = { app: "passed", root: "unobserved" };
    expect(await statuses(expected)).toEqual(expected);
  });

  it("does not pass over a comment that stands above no test", async () => {
    const files = {
      "a.test.js": `// ${mark("stray")}\nconst x = 1;\nit("works", f);`,
      "b.test.js": `// ${mark("stray")}\nit("b", f);`,
    };
    const { result } = await runAndBind(files, reporting(passed("a.test.js", "works") + passed("b.test.js", "b")));
    expect(await result("stray")).toMatchObject({
      status: "unobserved",
      summary: expect.stringContaining("a.test.js:1"),
    });
  });
});

describe("test source", () => {
  it("is searched for ids without running anything", async () => {
    const { snapshot } = await checkContext({
      "tests/é a.test.js": `\ufeff// ${mark("adds")}\r\nit("x", f);\r\nit("DKT-7#ac:12 works", f);\r\nf("DKT-7#ac:1");`,
      "README.md": `// ${mark("adds")}`,
    });
    const { bindings } = await bindingsOf(snapshot, ["shop/cart#ac:adds", "DKT-7#ac:12", "DKT-7#ac:1"]);
    expect(bindings).toMatchObject([
      { criterion: "shop/cart#ac:adds", origin: "comment", target: "tests/é a.test.js::x", test: { line: 2 } },
      { criterion: "DKT-7#ac:12", origin: "name", target: "tests/é a.test.js::DKT-7#ac:12 works", test: { line: 3 } },
    ]);
  });

  it("is read whatever it holds", async () => {
    const pieces = `it(~test.each~describe(~"~'~\`~\${~/*~/~(~)~{~}~\n~\\~#[test]~fn a() {~@Test~void a~class A~def test_a~func TestA() {~t.Run(~,~\n// ${mark("a")}\n`;
    const text = fc.array(fc.constantFrom(...pieces.split("~")), { maxLength: 30 }).map((all) => all.join(""));
    const file = fc.constantFrom("a.test.js", "a_test.go", "test_a.py", "a.rs", "ATest.java", "ATest.kt");
    await fc.assert(
      fc.asyncProperty(file, text, async (name, source) => {
        for (const { line } of (await parseTestFile(name, source)).marks)
          expect(source.split("\n")[line - 1]).toContain("specscore:");
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});
