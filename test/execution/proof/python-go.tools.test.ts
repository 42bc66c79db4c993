import { expect, it } from "vitest";
import { hasGo, hasPytest } from "../checks/support.ts";
import { lacksSandbox } from "../sandbox/support.ts";
import { casesRepo, expectedGrades, findUnnoticedEdits, namedGrades, prove } from "./support.ts";

// Each runner is proven in the sandbox, where the machine has one.
if (lacksSandbox) process.env.VERDICT_SANDBOX = "off";

it.skipIf(!hasPytest)("grades pytest's tests", async () => {
  const cases = [
    ["A number", "assert shipping(50) == 0", "proven result"],
    ["A refusal", "with pytest.raises(ValueError):\n        shipping(-1)", "proven result"],
    ["A side effect", "cart = Cart()\n    cart.add(1)\n    assert cart.items == [1]", "proven body"],
    ["A property", "assert Cart().size == 0", "proven result"],
    ["A coroutine", 'assert asyncio.run(order(7))["id"] == 7', "proven result"],
    ["A signature", 'assert inspect.getfullargspec(tax).args == ["total"] and tax(1) == tax(1)', "hollow unnoticed"],
    ["A call", "tax(1)", "hollow no-assertion"],
    ["A tautology", "assert tax(50) == tax(50)", "hollow unnoticed"],
    ["A mock", "tax = Mock(return_value=5)\n    assert tax(50) == 5", "hollow no-code"],
    ["A generator", "assert list(lines()) == [1]", "unproven no-function"],
  ];
  const header = "import asyncio, inspect\nfrom unittest.mock import Mock\nimport pytest\nfrom shop import *\n";
  const shop = `"""The shop."""
from __future__ import annotations

def shipping(total: int) -> int:
    if total < 0:
        raise ValueError("negative")
    return 0 if total >= 50 else 5

def tax(total): return total / 10

async def order(number):
    return {"id": number}

def lines():
    yield 1

class Cart:
\tdef __init__(self):
\t\tself.items = []

\tdef add(self, item):
\t\tself.items.append(item)

\t@property
\tdef size(self):
\t\treturn len(self.items)
`;
  const repo = casesRepo({
    cases,
    file: "tests/test_shop.py",
    write: (tests) =>
      header +
      tests.map(({ id, index, body }) => `# specscore:verifies ${id}\ndef test_${index}():\n    ${body}\n`).join(""),
    files: { "shop.py": shop },
    settings: { tests: { runner: "pytest", run: "/usr/bin/python3 -m pytest" } },
  });
  expect(namedGrades(cases, (await prove(repo)).grades)).toEqual(expectedGrades(cases));
  expect(await findUnnoticedEdits(repo, { "shop.py": [5] })).toMatchObject({
    tried: 2,
    unnoticed: [{ after: "if total <= 0:" }],
  });
});

it.skipIf(!hasGo)("grades Go's tests", async () => {
  const cases = [
    ["A number", 'if Shipping(50) != 0 { t.Error("wrong") }', "proven result"],
    ["A subtest", 't.Run("a", func(t *testing.T) { if Shipping(1) != 5 { t.Error("wrong") } })', "proven result"],
    ["A refusal", 'if _, err := Parse(""); err == nil { t.Fatal("accepted") }', "proven result"],
    ["An acceptance", 'if _, err := Parse("a"); err != nil { t.Fatal(err) }', "proven throw"],
    ["A side effect", 'var c Cart; c.Add(1); if len(c) != 1 { t.Fatal("wrong") }', "proven body"],
    ["A log", 'if got := Shipping(50); got != 0 { t.Logf("got %d", got) }', "hollow no-assertion"],
    ["An empty body", "", "hollow no-code"],
  ];
  const shop = `package shop

import (
	"errors"
	"net/url"
)

func Shipping(sum int) int {
	if sum >= 50 {
		return 0
	}
	return 5
}

func Parse(text string) (_ *url.URL, err error) {
	if text == "" {
		return nil, errors.New("empty")
	}
	return url.Parse(text)
}

type Cart []int

func (c *Cart) Add(price int) { *c = append(*c, price) }
`;
  const test = ({ id, index, body }) =>
    `// specscore:verifies ${id}\nfunc Test${index}(t *testing.T) {\n\t${body}\n}\n`;
  const repo = casesRepo({
    cases,
    file: "shop_test.go",
    write: (tests) => `package shop\n\nimport "testing"\n\n${tests.map(test).join("")}`,
    files: { "go.mod": "module example.com/shop\n\ngo 1.16\n", "shop.go": shop },
    settings: { tests: { runner: "go", run: "go test ./..." } },
  });
  expect(namedGrades(cases, (await prove(repo)).grades)).toEqual(expectedGrades(cases));
  expect(await findUnnoticedEdits(repo, { "shop.go": [9] })).toMatchObject({ tried: 2, unnoticed: [] });
});
