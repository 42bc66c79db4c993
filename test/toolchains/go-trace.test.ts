import { beforeAll, describe, expect, it } from "vitest";
import { GO_ENV, succeeds } from "./programs.ts";
import { isMissing, runAdapter, runnerRepo } from "./support.ts";

const FILES = {
  Makefile: "test:\n\tgo test ./...\n",
  "go.mod": "module example.com/shop\n\ngo 1.19\n",
  "tax/tax.go": `package tax

import (
	"embed"
	"os"
)

//go:embed rates/*.txt
var rates embed.FS

var early, _ = os.ReadFile("../data/early.txt")

func Rate() int { return 2 }

func Unused() {}
`,
  "tax/other_os.go": "//go:build plan9\n\npackage tax\n",
  "tax/rates/a.txt": "",
  "tax/tax_test.go": 'package tax\n\nimport "testing"\n\nfunc TestRate(t *testing.T) { Rate() }\n',
  "cart/cart.go": `package cart

import "example.com/shop/tax"

type Cart struct{}

func (Cart) Total() int {
	return tax.Rate()
}
`,
  "cart/cart_test.go": `package cart

import ("os"; "testing")

func TestTotal(t *testing.T) { t.Run("one", func(t *testing.T) { Cart{}.Total() }) }

func TestFiles(t *testing.T) {
	os.ReadFile("testdata/order.json")
	os.Stat("absent.json")
	os.ReadDir("../data/menus")
}
`,
  "cart/testdata/order.json": "{}",
  "data/early.txt": "",
  "data/menus/a.txt": "",
  "child/a_test.go":
    'package child\n\nimport ("os/exec"; "testing")\n\nfunc TestA(t *testing.T) { exec.Command("true").Run() }\n',
};

describe.skipIf(isMissing("go", succeeds("go", "version")))("a traced run of Go", () => {
  let result;
  const trace = (file) => result.traces.find((each) => each.file === file);
  beforeAll(async () => {
    const suite = { runner: "go", run: "make test", env: GO_ENV };
    result = await runAdapter(runnerRepo(FILES), suite, { trace: true, functions: ["cart/cart_test.go"] });
    expect(result.exitCode, result.output).toBe(0);
  });

  it("holds imported packages, embedded files, and what was read at any time", () => {
    const { paths, folders, unknown } = trace("cart/cart_test.go");
    const compiled = ["cart/cart.go", "cart/cart_test.go", "tax/tax.go", "tax/other_os.go", "tax/rates/a.txt"];
    const read = ["data/early.txt", "cart/testdata/order.json", "cart/absent.json"];
    expect(paths).toEqual(expect.arrayContaining([...compiled, ...read]));
    expect(folders).toEqual(["cart", "data/menus", "tax", "tax/rates"]);
    expect(unknown).toBeUndefined();
    expect(result.sharedTrace.paths).toEqual(expect.arrayContaining(["Makefile", "go.mod", "go.sum", "go.work"]));
  });

  it("holds nothing that only other packages use", () => {
    expect(trace("cart/cart_test.go").paths).not.toContain("tax/tax_test.go");
    expect(trace("tax/tax_test.go").paths.filter((file) => file.startsWith("cart"))).toEqual([]);
  });

  it("gives up on a package that starts a child", () => {
    expect(trace("child/a_test.go").unknown).toBe("it starts true, which cannot be traced");
  });

  it("names the functions of each test", () => {
    const { tests } = trace("cart/cart_test.go");
    const { functions } = tests["cart/cart_test.go::TestTotal > one"];
    expect(functions.toSorted((a, b) => a.line - b.line)).toEqual([
      { file: "cart/cart.go", line: 7, name: "Total" },
      { file: "tax/tax.go", line: 13, name: "Rate" },
    ]);
    expect(tests["cart/cart_test.go::TestFiles"].functions).toEqual([]);
  });

  it("runs no test a second time outside the files that were asked for", () => {
    expect(trace("tax/tax_test.go").tests).toEqual({});
  });
});
