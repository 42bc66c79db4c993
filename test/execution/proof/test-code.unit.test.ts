import { expect, it } from "vitest";
import { readTestCode } from "../../../src/execution/proof/test-code.ts";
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
