import { expect, it } from "vitest";
import { readFunctions } from "../../../src/execution/proof/functions.ts";
import { arePure, readTestCode } from "../../../src/execution/proof/test-code.ts";
import { parseTestFile } from "../../../src/toolchains/source/parse.ts";

const script = (top) => ["a.test.js", `${top}\nit("x", () => expect(tea.price * 3).toBe(750));`];
const python = (top) => ["test_a.py", `${top}\ndef test_x():\n    assert TEA["price"] == 250\n`];

it.each([
  [...script("const tea = { price: 250 };"), true],
  [...python('TEA = {"price": 250}'), true],
  [...script("const tea = load();"), false],
  [...script("const tea = TEA;"), false],
  [...script('const tea = await import("./tea.js");'), false],
  [...script("const tea = {};"), false],
  [...script("let tea = null; beforeAll(() => { tea = load(); });"), false],
  [...script('const tea = { price: 0 }; it("sets", () => { tea.price = price(); });'), false],
  [...python("TEA = shop.TEA"), false],
])("tells whether a test sees only the file's own values: %s %j", async (path, text, expected) => {
  const file = await parseTestFile(path, text);
  const test = file.declarations.at(-1);
  expect((await readTestCode(file, [test])).get(test).outsideNames.length === 0).toBe(expected);
});

const inScript = (body) => ["a.test.js", `it("x", () => { ${body} });`];
const inPython = (body) => ["test_a.py", `def test_x():\n    ${body}\n`];
const inGo = (body) => ["a_test.go", `package a\nfunc TestX(t *testing.T) {\n${body}\n}`];

it.each([
  [...inScript("expect(tax(1)).toBe(tax(1));"), true],
  [...inScript("const wanted = shop.tax({ sum: 1 }); expect(shop.tax({ sum: 1 })).toEqual(wanted);"), true],
  [...inPython("assert shop.tax(1) == shop.tax(1)"), true],
  [...inGo('want := Tax(1)\nif got := Tax(1); got != want { t.Errorf("got %v", got) }'), true],
  [...inScript('expect(slug("A")).toBe(slug("a"));'), false],
  [...inScript("expect(slug(slug(1))).toBe(slug(1));"), false],
  [...inScript("const cart = [1]; expect(sum(cart)).toBe(sum(cart));"), false],
  [...inScript("const first = now(); vi.runAllTimers(); expect(now()).toBe(first);"), false],
  [...inScript("expect(tax(1)).not.toBe(7); expect(tax(1)).not.toBe(8);"), false],
])("tells whether a test compares a call with itself: %s %j", async (path, text, expected) => {
  const file = await parseTestFile(path, text);
  const [test] = file.declarations;
  expect((await readTestCode(file, [test])).get(test).comparesCallWithItself).toBe(expected);
});

it.each([
  ["a.ts", "export const tax = (sum: number) => { const rate = 10; return Math.round(sum / rate); };", true],
  ["a.py", "def tax(total):\n    return round(total / 10)\n", true],
  ["a.go", "package a\nfunc Tax(sum int) int { return sum / 10 }", true],
  ["a.js", "function id(text) { return cache[text] ??= text.length; }", false],
  ["a.js", "function hash(text) { return createHash('md5').update(text).digest('hex'); }", false],
  ["a.js", "function roll(sides) { return Math.floor(Math.random() * sides); }", false],
  ["a.py", "@cache\ndef tax(total):\n    return total / 10\n", false],
])("tells whether equal calls must give equal results: %s %j", async (path, text, expected) => {
  expect(await arePure(await readFunctions(path, text))).toBe(expected);
});
