import { expect, it } from "vitest";
import { hasGo, hasPytest } from "../checks/support.ts";
import { lacksSandbox } from "../sandbox/support.ts";
import { casesRepo, expectedGrades, namedGrades, prove } from "./support.ts";

// Each runner is proven in the sandbox, where the machine has one.
if (lacksSandbox) process.env.VERDICT_SANDBOX = "off";

it.skipIf(!hasPytest)("grades pytest's tests", async () => {
  const cases = [
    ["A number", "assert shipping(50) == 0", "proven result"],
    ["A refusal", "with pytest.raises(ValueError):\n        shipping(-1)", "proven result"],
    ["A side effect", "cart = Cart()\n    cart.add(1)\n    assert cart.items == [1]", "proven body"],
    ["A property", "assert Cart().size == 0", "proven result"],
    ["A coroutine", 'assert asyncio.run(order(7))["id"] == 7', "proven result"],
    ["A constructor", "assert Cart().items == []", "proven result"],
    ["A generator", "assert list(lines()) == [1]", "proven result"],
    ["A cache", "assert rate() == 7", "proven result"],
    ["A filled cache", "assert rate() == 7", "proven result"],
    ["No call", "send = Mock()\n    notify(False, send)\n    assert send.call_count == 0", "proven condition"],
    ["A type", "assert isinstance(label(1), str)", "unproven weak"],
    ["A typo", "with pytest.raises(Exception):\n        tax('1')", "unproven weak"],
    ["Defaults", "label(1)\n    assert label.__defaults__ == (0,)", "unproven not-reached"],
    ["A call", "tax(1)", "hollow no-assertion"],
    ["A smoke test", "shipping(1)", "unproven weak"],
    ["A mock", "tax = Mock(return_value=5)\n    assert tax(50) == 5", "hollow no-code"],
  ];
  const header = "import asyncio\nfrom unittest.mock import Mock\nimport pytest\nfrom shop import *\n";
  const shop = `"""The shop."""
from __future__ import annotations

def shipping(total: int) -> int:
    if total < 0:
        raise ValueError("negative")
    return 0 if total >= 50 else 5

def tax(total): return total / 10

async def order(number):
    return {"id": number}

def label(number=0):
    return str(number)

def notify(wanted, send):
    if wanted: send()

@__import__("functools").lru_cache
def rate():
    return 7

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
});

it.skipIf(!hasGo)("grades Go's tests", async () => {
  const cases = [
    ["A number", 'if Shipping(50) != 0 { t.Error("wrong") }', "proven result"],
    ["A subtest", 't.Run("a", func(t *testing.T) { if Shipping(1) != 5 { t.Error("wrong") } })', "proven result"],
    ["A refusal", 'if _, err := Parse(""); err == nil { t.Fatal("accepted") }', "proven condition"],
    ["An acceptance", 'if _, err := Parse("a"); err != nil { t.Fatal(err) }', "unproven weak"],
    ["A side effect", 'var c Cart; c.Add(1); if len(c) != 1 { t.Fatal("wrong") }', "proven body"],
    ["A closure", 'if Adder(1)(2) != 3 { t.Error("wrong") }', "proven result"],
    ["Any result of a closure", 'if Adder(1)(2) == 0 { t.Error("wrong") }', "unproven weak"],
    ["Any closure", 'if Adder(1) == nil { t.Error("wrong") }', "unproven weak"],
    ["An option", 'var i Item; WithPrice(2)(&i); if i.price != 2 { t.Error("wrong") }', "proven body"],
    ["A pointer", 'if NewItem(2).price != 2 { t.Error("wrong") }', "proven result"],
    ["A channel", 'if <-Count() != 1 { t.Error("wrong") }', "proven result"],
    ["Another goroutine", 'got := make(chan int); go send(got); if <-got != 0 { t.Error("wrong") }', "proven result"],
    ["A status", 'if serve(http.HandlerFunc(Health)).Code != 200 { t.Error("wrong") }', "proven result"],
    [
      "A header",
      'if serve(Tag(http.NotFoundHandler())).Header().Get("Tag") != "a" { t.Error("wrong") }',
      "proven result",
    ],
    ["Any body", 'if serve(http.HandlerFunc(Health)).Body.Len() == 0 { t.Error("wrong") }', "unproven weak"],
    ["Any handler", 'if Tag(nil) == nil { t.Error("wrong") }', "unproven weak"],
    ["A tautology", 'if Shipping(1) != Shipping(1) { t.Error("wrong") }', "hollow unnoticed"],
    ["Any pointer", 'if NewItem(2) == nil { t.Error("wrong") }', "unproven weak"],
    ["A call", "Shipping(1)", "hollow no-assertion"],
    ["No panic", 'Parse("a")', "unproven weak"],
    ["An empty body", "", "hollow no-code"],
  ];
  const shop = `package shop

import (
	"errors"
	"net/http"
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

func Adder(a int) func(int) int { return func(b int) int { return a + b } }

type Item struct{ price int }

func NewItem(price int) *Item { return &Item{price} }

func WithPrice(price int) func(*Item) error { return func(i *Item) error { i.price = price; return nil } }

func Count() <-chan int {
	numbers := make(chan int, 1)
	numbers <- 1
	return numbers
}

func Health(w http.ResponseWriter, r *http.Request) { w.Write([]byte("ok")) }

func Tag(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Tag", "a")
		next.ServeHTTP(w, r)
	})
}

type Cart []int

func (c *Cart) Add(price int) { *c = append(*c, price) }
`;
  const header = `package shop

import ("net/http"; "net/http/httptest"; "testing")

func send(to chan int) { to <- Shipping(50) }

func serve(handler http.Handler) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, httptest.NewRequest("GET", "/", nil))
	return recorder
}
`;
  const test = ({ id, index, body }) =>
    `// specscore:verifies ${id}\nfunc Test${index}(t *testing.T) {\n\t${body}\n}\n`;
  const repo = casesRepo({
    cases,
    file: "shop_test.go",
    write: (tests) => header + tests.map(test).join(""),
    files: { "go.mod": "module example.com/shop\n\ngo 1.16\n", "shop.go": shop },
    settings: { tests: { runner: "go", run: "go test ./..." } },
  });
  expect(namedGrades(cases, (await prove(repo)).grades)).toEqual(expectedGrades(cases));
});

it.skipIf(!hasGo)("proves a Go subtest whose sibling fails", async () => {
  const repo = casesRepo({
    cases: [["A number"]],
    file: "shop_test.go",
    write: ([{ id }]) => `package shop

import "testing"

func TestTax(t *testing.T) {
	t.Run("wrong", func(t *testing.T) { t.Error("wrong") })
	// specscore:verifies ${id}
	t.Run("a tenth (net)", func(t *testing.T) { if Tax(50) != 5 { t.Error("wrong") } })
}
`,
    files: {
      "go.mod": "module example.com/shop\n\ngo 1.16\n",
      "shop.go": "package shop\n\nfunc Tax(sum int) int { return sum / 10 }\n",
    },
    settings: { tests: { runner: "go", run: "go test ./..." } },
  });
  expect((await prove(repo)).grades).toEqual(["proven result"]);
});
