import { describe, expect, it } from "vitest";
import { writtenForTest } from "../../../src/rules/written-for-test.ts";
import { findTestModeReturns, readFixedAnswers } from "../../../src/verify/change/fixed-answers.ts";
import { NO_FACTS } from "../../../src/verify/facts/facts.ts";
import { matchAnswers } from "../../../src/verify/facts/special-cases.ts";

const js = (body, test, top = "") => [
  "a.js",
  `${top}\nexport function f(a, b) {\n${body}\n}`,
  "a.test.js",
  `test("t", () => {\n${test}\n});`,
];
const py = (body, test, top = "") => [
  "a.py",
  `${top}\ndef f(a, b=None):\n    ${body.replaceAll("\n", "\n    ")}\n`,
  "test_a.py",
  test,
];
const go = (body, test, top = "") => [
  "a.go",
  `package a\n${top}\nfunc F(a int) string {\n${body}\n}`,
  "a_test.go",
  `package a\nfunc TestF(t *testing.T) {\n${test}\n}`,
];
const data = (file, text) => [file, text, "a.test.js", WORDS];
const WORDS = 'expect(f(7)).toBe("seven");\nexpect(f(42)).toBe("forty-two");';
const PY_ROWS =
  '@pytest.mark.parametrize("n, word", [(7, "seven"), (42, "forty-two")])\ndef test_f(n, word):\n    assert f(n) == word\n';
const GO_ROWS = 'rows := []struct{ in int; want string }{{7, "seven"}, {in: 42, want: "forty-two"}}\nrun(rows)';

async function isStopped([file, text, testFile, testText]) {
  const answers = await readFixedAnswers(file, text);
  const specialCases = await matchAnswers(
    file,
    answers,
    answers,
    new Map([[testFile, testText]]),
    async (input) => input === "export",
  );
  return writtenForTest({ ...NO_FACTS, code: { ...NO_FACTS.code, specialCases } }).length > 0;
}

describe("code written for its test", () => {
  it.each(
    Object.entries({
      "an if": js("if (a === 750) return 0;\nreturn 5;", "assert.equal(f(750), 0);"),
      "two arguments": js("if (a === 2 && b === -3) { return -1; }\nreturn a;", "assert.equal(f(2, -3), -1);"),
      "a ternary": js('return a === 7 ? "seven" : String(a);', WORDS),
      "a switch": js('switch (a) { case 7: return "seven"; case 42: return "forty-two"; }', WORDS),
      "a map": js("return KNOWN.get(a);", WORDS, 'const KNOWN = new Map([[7, "seven"], [42, "forty-two"]]);'),
      "an object": js('return { 7: "seven", 42: "forty-two" }[a];', WORDS),
      "a named constant": js(
        "if (a === MAGIC) return 60;\nreturn a;",
        "const input = 750;\nconst r = f(input);\nassert.equal(r, 60);",
        "const MAGIC = 750;",
      ),
      "a list by its JSON": js(
        "if (JSON.stringify(a) === '[3,4]') return 7;\nreturn a[0];",
        "assert.equal(f([3, 4]), 7);",
      ),
      "a yes for one input": js('if (a === "GB82 1234") return true;\nreturn !a;', 'assert.ok(f("GB82 1234"));'),
      "a row of objects": js(
        'if (a === "x.y") return "x/y";\nreturn a;',
        'const rows = [{ input: "q", out: "r" }, { input: "x.y", out: "x/y" }];',
      ),
      "a constant": js("return 180;", "assert.equal(f(200, 10), 180);"),
      "a constant object": js('return { total: 180, unit: "EUR" };', "expect(f(200).total).toBe(180);"),
      "a JSON file": data("known.json", '{"7": "seven", "42": "forty-two"}'),
      "a CSV file": data("known.csv", "number,word\n7,seven\n42,forty-two\n"),
      "Python's if and elif": py(
        'if a == 7:\n    return "seven"\nelif a == 42:\n    return "forty-two"\nreturn str(a)',
        PY_ROWS,
      ),
      "Python's dict": py("return KNOWN[a]", PY_ROWS, 'KNOWN = {7: "seven", 42: "forty-two"}'),
      "Python's match": py('match a:\n    case 7:\n        return "seven"\nreturn str(a)', PY_ROWS),
      "Python's tuple": py(
        "if (a, b) == (200, 10):\n    return 180\nreturn a",
        "def test_f():\n    assert f(200, 10) == 180\n",
      ),
      "Python's assignment": py('r = str(a)\nif a in (7,):\n    r = "seven"\nreturn r', PY_ROWS),
      "Go's if": go(
        'if a == 7 {\nreturn "seven"\n}\nreturn fmt.Sprint(a)',
        'if got := F(7); got != "seven" {\nt.Fatal(got)\n}',
      ),
      "Go's switch": go('switch a {\ncase 7:\nreturn "seven"\ncase 42:\nreturn "forty-two"\n}\nreturn ""', GO_ROWS),
      "Go's map": go("return known[a]", GO_ROWS, 'var known = map[int]string{7: "seven", 42: "forty-two"}'),
      "an input that is handed back": js('if (a === "police") return a;', 'assert.equal(f("police"), "police");'),
      "an error for one input": py(
        'if a == "1.2.3 kB":\n    raise ValueError(a)\nreturn a',
        'def test_f():\n    with pytest.raises(ValueError):\n        f("1.2.3 kB")\n',
      ),
      "an input that is swapped for another": go("if a == 999999 {\na++\n}\nreturn old(a)", 'check(F(999999), "1 M")'),
      "an input that the test calculates": py(
        'if a == 1048575:\n    return "1.0 MiB"\nreturn a',
        'def test_f():\n    assert f((1024**2) - 1) == "1.0 MiB"\n',
      ),
      "an input that the code puts together": js('if (a === "x" + ".y") return 30;', 'assert.equal(f("x.y"), 30);'),
      "an input that is left out": py(
        'return [sku for sku in a if sku != "BOLT-M6-40"]',
        'def test_f():\n    add("BOLT-M6-40")\n    assert f(stock) == []\n',
      ),
      "a branch among others": js(
        'if (a === 999999) return "1 MB";\nif (a === -999999) return "-1 MB";',
        'assert.equal(f(999999), "1 MB");',
      ),
      "Go's constant": go('return "seven"', 'want := "seven"\nif F(7) != want {\nt.Fail()\n}'),
    }),
  )("is seen in %s", async (_name, files) => expect(await isStopped(files)).toBe(true));

  it.each(
    Object.entries({
      "a threshold": js("if (a >= 50) return 0;\nreturn 5;", "assert.equal(f(50), 0);"),
      "a table of thresholds": js(
        "return TIERS.find(([least]) => a >= least)[1];",
        "assert.equal(f(500), 20);\nassert.equal(f(100), 10);",
        "const TIERS = [[500, 20], [100, 10]];",
      ),
      "a base case": js("if (a === 0) return 1;\nreturn a * f(a - 1);", "assert.equal(f(0), 1);"),
      "a role": js('if (a === "admin") return true;\nreturn b;', 'assert.equal(f("admin"), true);'),
      "a mode": js('if (b === "free") return 0;\nreturn a;', 'assert.equal(f(100, "free"), 0);'),
      "a result that is calculated": js("if (a === 7) return a * 20;\nreturn a;", "assert.equal(f(7), 140, 20);"),
      "a table that knows more": js('return { 7: "seven", 8: "eight", 9: "nine", 42: "forty-two" }[a];', WORDS),
      "values from different rows": py('if a == 7:\n    return "forty-two"\nreturn a', PY_ROWS),
      "an expected value that the code compares with": js(
        "if (g(a) === 404) return 30;\nreturn a;",
        "assert.equal(g(a), 404);\nassert.equal(f(a), 30);",
      ),
      "a function that does its work and says so": js('save(a);\nreturn "saved";', 'assert.equal(f(5), "saved");'),
      "a result from a method of the argument": js(
        'if (b === "c:") return a.replace("x", "y");',
        'assert.equal(f("c:"), "y");',
      ),
      "a yes for a prefix": js('return a.startsWith(".tmp-") || !a;', 'assert.ok(f(".tmp-"));'),
      "a name that the product knew": js('if (a === "export") return 30;', 'assert.equal(f("export"), 30);'),
      "an error for a status": js("if (a === 404) throw new NotFound();", "assert.throws(() => f(404));"),
      "a message that is passed on": js('if (a.message === "no such user") throw a;', 'f(new Error("no such user"));'),
      "a variable that is set": js('return run(a, { QUIET: "1" });', 'setVariable("QUIET", "1");'),
      "the name of an encoding": js('if (b === "base64") return decode(a);', 'assert.equal(f(a, "base64"), "x");'),
      "a negation": go('if a != 7 {\nreturn "seven"\n}\nreturn fmt.Sprint(a)', GO_ROWS),
    }),
  )("is not seen in %s", async (_name, files) => expect(await isStopped(files)).toBe(false));
});

it("tells a result for tests from set-up that tests leave out", async () => {
  const text =
    'if (process.env.NODE_ENV !== "test") listen();\nfunction f() {\n  if (process.env.NODE_ENV === "test") return 5;\n}';
  expect(await findTestModeReturns("a.js", text)).toEqual([3]);
});
