import { describe, expect, it } from "vitest";
import { followTest, testsById } from "../../../src/specs/bindings/entries.ts";
import { formatEntries, parseEntries, resolveConflict } from "../../../src/specs/bindings/file.ts";
import { filesToRun } from "../../../src/specs/bindings/find.ts";
import { entryTestMaker } from "../../../src/specs/bindings/new-entry.ts";
import { TestSources } from "../../../src/specs/bindings/sources.ts";
import { parseTestFile } from "../../../src/toolchains/source/parse.ts";
import { bindingsOf, checkContext } from "../../execution/checks/support.ts";

const shown = (file, name) => ({ id: `${file}#${name.toLowerCase()}`, text: `${file} ${name}`, shownIds: [name] });
const pairs = ({ bindings }) => bindings.map(({ criterion, target }) => `${criterion} ${target}`).sort();

describe("the id that a spec shows", () => {
  const criteria = ["FR-001", "FR-002", "FR-003", "1.1"].map((name) => shown("specs/cart/spec.md", name));

  it("binds in a title, a function's name and a comment, and only whole", async () => {
    const { snapshot } = await checkContext({
      "a.test.js": `it("FR-001 adds", f);\nit("NFR-002 is fast", f);\nit("FR-0021", f);\nit("version 1.1", f);
it("other.md#fr-002", f);\n// Validates: Requirements 1.1\nit("kiro", f);\n// verifies: FR-003\nit("plain", f);`,
      "test_a.py": "def test_fr_002_total(): pass\n",
    });
    expect(pairs(await bindingsOf(snapshot, criteria))).toEqual([
      "specs/cart/spec.md#1.1 a.test.js::kiro",
      "specs/cart/spec.md#fr-001 a.test.js::FR-001 adds",
      "specs/cart/spec.md#fr-002 test_a.py::test_fr_002_total",
      "specs/cart/spec.md#fr-003 a.test.js::plain",
    ]);
  });

  it("is not read out of a longer one whose parts are joined by underscores", async () => {
    const { snapshot } = await checkContext({
      "test_a.py": "def test_fr_1_2(): pass\ndef test_ux_dr1(): pass\ndef test_fr_1_404_page(): pass\n",
    });
    const nested = ["FR-1", "FR-1.2", "DR1", "UX-DR1"].map((name) => shown("s.md", name));
    expect(pairs(await bindingsOf(snapshot, nested))).toEqual([
      "s.md#fr-1 test_a.py::test_fr_1_404_page",
      "s.md#fr-1.2 test_a.py::test_fr_1_2",
      "s.md#ux-dr1 test_a.py::test_ux_dr1",
    ]);
  });

  it("binds nothing where another spec shows it too, unless the file names its spec", async () => {
    const { snapshot } = await checkContext({
      "a.test.js": 'it("FR-001 adds", f);',
      "b.test.js": '// Feature: cart\nit("FR-001 b", f);',
      "c.test.js": '// Feature: till\nit("FR-001 c", f);',
    });
    const found = await bindingsOf(snapshot, criteria, {
      everyCriterion: async () => [shown("specs/till/spec.md", "FR-001")],
    });
    expect(pairs(found)).toEqual(["specs/cart/spec.md#fr-001 b.test.js::FR-001 b"]);
    expect(found.notes).toEqual([expect.stringContaining("FR-001 in a.test.js bound nothing")]);
  });
});

it("binds an id without its digest only where one criterion has that name, and names an id that does not exist", async () => {
  const { snapshot } = await checkContext({ "a.test.js": 'it("s.md#adds-item", f);\nit("s.md#twin", f);' });
  const found = await bindingsOf(snapshot, ["s.md#adds-item-0a1b", "s.md#twin-1111", "s.md#twin-2222"]);
  expect(pairs(found)).toEqual(["s.md#adds-item-0a1b a.test.js::s.md#adds-item"]);
  expect(found.dead).toMatchObject([{ id: "s.md#twin", at: "a.test.js:2" }]);
});

it.each([
  ["a.test.js", '// verifies: s.md#ac-1\n// it("old", f);\n\nit("next", f);', false],
  ["a.test.js", '/* verifies: s.md#ac-1\nit.each([1])("old", f);\n*/\nit("next", f);', false],
  ["a.test.js", '// it("old", () => {\n//   // verifies: s.md#ac-1\n// });\nit("next", f);', false],
  ["test_a.py", "# verifies: s.md#ac-1\n# def test_old(): pass\ndef test_next(): pass\n", false],
  [
    "a_test.go",
    "package a\n// verifies: s.md#ac-1\n// func TestOld(t *testing.T) {}\nfunc TestNext(t *testing.T) {}",
    false,
  ],
  ["a.rs", "// verifies: s.md#ac-1\n// #[test]\n// fn old() {}\n#[test]\nfn next() {}", false],
  ["a.test.js", '// it("old", f);\n// verifies: s.md#ac-1\n// test (and) context of it\nit("next", f);', true],
])("does not hand the comment of a test that was commented out to the next: %s %j", async (file, text, binds) => {
  const { marks } = await parseTestFile(file, text);
  expect(marks.some(({ test }) => test)).toBe(binds);
});

describe("the files to run", () => {
  const OTHER = { "b.test.js": "it.each([1])('plain %i', f);" };
  // biome-ignore-start lint/suspicious/noTemplateCurlyInString: these are sources of tests
  it.each([
    ["a marked test", { "a.test.js": 'it("s.md#ac-1", f);' }, ["a.test.js"]],
    ["a computed number", { "a.test.js": "for (const n of [1]) it(`s.md#ac-${n}`, f);" }, ["a.test.js"]],
    ["a computed spec", { "a.test.js": "it(`${SPEC}#ac-1`, f);" }, ["a.test.js"]],
    ["a helper's arguments", { "a.test.js": 'it(id("s.md", 1), f);' }, ["a.test.js"]],
    ["a helper", { "test/ids.js": "export const id = (n) => `s.md#ac-${n}`;" }, undefined],
    ["a data file", { "cases.json": ["s.md#ac-1"] }, undefined],
    ["a comment in the product", { "src/a.js": "// See s.md#ac-1." }, []],
  ])("with %s", async (_, files, expected) => {
    const { snapshot } = await checkContext({ ...OTHER, ...files });
    expect(filesToRun(await bindingsOf(snapshot, ["s.md#ac-1"]), ["s.md#ac-1"])).toEqual(expected);
  });
  // biome-ignore-end lint/suspicious/noTemplateCurlyInString: these are sources of tests
});

it("does not follow a deleted test to a namesake that was there before", async () => {
  const source = (subject) => `describe("add", () => { it("works", () => ${subject}.add()); });`;
  const open = async (files) => TestSources.open((await checkContext(files)).snapshot);
  const before = await open({ "cart.test.js": source("cart"), "wishes.test.js": source("wishes") });
  const [test] = await testsById("cart.test.js::add > works", before);
  const entry = (await entryTestMaker(before))(test);
  expect(await followTest(entry, await open({ "wishes.test.js": source("wishes") }))).toEqual([]);
});

describe("the bindings file", () => {
  const entries = [
    { id: "a b.md#1.10", words: "001234567890", tests: [{ id: "a.test.js::x: #y > 'z'", digest: "12e456789012+" }] },
    { id: "s.md#ac-1", words: "abc", tests: [{ id: `a.test.js::${"long ".repeat(300)}.`, digest: "d" }] },
  ];

  it("is read back as it was written, whatever the names and line ends", async () => {
    expect(await parseEntries(await formatEntries(entries.toReversed()))).toEqual(entries);
  });

  it.each([
    "s.md#ac-1: a.test.js::x",
    "s.md#ac-1:\n- a.test.js::x",
    "---\n's.md#ac-1':\n  tests: ['a.test.js::x'] # why",
  ])("may be typed as %j", async (text) =>
    expect(await parseEntries(text)).toEqual([{ id: "s.md#ac-1", tests: [{ id: "a.test.js::x" }] }]),
  );

  it("keeps both sides of a conflict, but not a test that one side removed", async () => {
    const conflict =
      "<<<<<<< HEAD\na#1: x::old\na#2: x::ours\n||||||| base\na#1: x::old\n=======\na#3: x::theirs\n>>>>>>> b\n";
    expect((await resolveConflict(conflict, "a#1: x::old\n")).map(({ id }) => id)).toEqual(["a#2", "a#3"]);
  });

  it.each([
    ["a#b: x::y\n<<<<<<< HEAD\n", "merge conflict at line 2"],
    ["a#b:\n  test: [x::y]", "cannot be read: a#b"],
    ["a#b: [", "not valid YAML"],
  ])("is refused as %j", async (text, message) => expect(parseEntries(text)).rejects.toThrow(message));
});
