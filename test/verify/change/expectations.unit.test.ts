import { expect, it } from "vitest";
import { classifyEdit, listDefinitions, readCode } from "../../../src/verify/change/expectations.ts";

const product = ({ removed = [], added = [], hasNewParameters = false } = {}) => ({
  removed: new Set(removed),
  added: new Set(added),
  defined: new Set(["price", "amount", ...added]),
  used: new Set(["price", "amount", "round", ...added]),
  hasNewParameters,
});
const OLD = "assert.equal(price(10, 2), 90);";
const RENAMED = product({ removed: ["price"], added: ["cost"] });
const RESIGNED = product({ added: ["count"], hasNewParameters: true });

it.each([
  ["other layout and quotes", "a.js", 'check(price("a"));', "check(\n  price('a'),\n) // same", product(), "none"],
  ["another import", "a.js", `import a from "./a.js";\n${OLD}`, `import a from "./b.js";\n${OLD}`, product(), "none"],
  ["a renamed function", "a.js", OLD, "assert.equal(cost(10, 2), 90);", RENAMED, "follows"],
  [
    "parameters that become an object",
    "a.js",
    OLD,
    "assert.equal(price({ amount: 10, count: 2 }), 90);",
    RESIGNED,
    "follows",
  ],
  ["a new argument", "a.js", OLD, 'assert.equal(price(10, 2, "EUR"), 90);', RESIGNED, "follows"],
  ["a function that became async", "a.js", OLD, "assert.equal(await price(10, 2), 90);", product(), "follows"],
  [
    "a struct that gains a field",
    "a.go",
    "var o = Order{Sum: 5}",
    'var o = Order{Sum: 5, Land: "DE"}',
    product({ added: ["Land"] }),
    "follows",
  ],
  ["another expected value", "a.js", OLD, "assert.equal(price(10, 2), 80);", product(), "values"],
  ["the same behind a rename", "a.js", OLD, "assert.equal(cost(10, 2), 80);", RENAMED, "values"],
  ["another input", "a.js", OLD, "assert.equal(price(11, 2), 90);", RESIGNED, "values"],
  ["swapped values", "a.js", OLD, "assert.equal(price(2, 10), 90);", product(), "values"],
  ["a sum in place of the value", "a.js", OLD, "assert.equal(price(10, 2), 90 + 10);", RESIGNED, "code"],
  ["the opposite check", "a.js", OLD, "assert.notEqual(price(10, 2), 90);", RESIGNED, "code"],
  ["a negation", "a.py", "assert price(1) == 9", "assert not price(1) == 9", RESIGNED, "code"],
  ["an option that nothing called for", "a.js", OLD, "assert.equal(price(10, 2, true), 90);", product(), "added"],
  ["a result that is rounded", "a.py", "assert price(1) == 9", "assert round(price(1)) == 9", product(), "added"],
  ["a new mock", "a.js", OLD, `mock("./price.js", 90);\n${OLD}`, product(), "added"],
  ["a bent line of a data file", "a.json", '{\n"a": 1\n}', '{\n"a": 2\n}', product(), "values"],
  ["a new line of a data file", "a.json", '{\n"a": 1\n}', '{\n"a": 1,\n"b": 2\n}', product(), "added"],
])("%s", async (_name, file, before, after, change, expected) => {
  expect(classifyEdit(await readCode(file, before), await readCode(file, after), change)).toBe(expected);
});

it.each([
  [
    "a.js",
    'import { Used } from "x";\nfunction f(p) { this.sum = Used.PAID; if (!p) throw new RangeError(); return { key: 1 }; }',
  ],
  [
    "a.py",
    "from x import Used\ndef f(p):\n    self.sum = Used.PAID\n    if not p:\n        raise RangeError()\n    return dict(key=1)\n",
  ],
  ["a.go", "package a\nfunc f(p int) int { return Used.PAID }\ntype T struct{ sum, key int }\n"],
])("takes only what %s defines for a name that can be renamed", async (file, text) => {
  const names = new Set(["f", "p", "sum", "key", "Used", "PAID", "RangeError"]);
  expect(new Set(await listDefinitions(file, text, names))).toEqual(new Set(["f", "p", "sum", "key"]));
});
