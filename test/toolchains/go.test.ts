import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { conformance, verifies } from "./conformance.ts";
import { GO_ENV, succeeds } from "./programs.ts";

const find = (result, title) => result.tests.find((test) => test.title === title);
const goFile = (body, ...imports) =>
  `package p\n\nimport (${["testing", ...imports].map((name) => `"${name}"`).join("; ")})\n\n${body}\n`;
const inCart = (title) => `cart/a_test.go::${title}`;
const MODULE = "module example.com/shop\n\ngo 1.19\n";

conformance({
  runner: "go",
  installed: succeeds("go", "version"),
  run: "go test ./...",
  env: GO_ENV,
  files: { "go.mod": MODULE },
  lacks: ["placeholder", "expectedFailure", "missingSnapshot"],
  runs: {
    "a mixed suite": {
      files: {
        "cart/a_test.go": goFile(`// ${verifies("passed")}
func TestSound(t *testing.T) { t.Log("quiet") }

// ${verifies("assertion")}
func TestWrong(t *testing.T) {
	t.Log("first")
	t.Errorf("got 1, want 0")
}

// ${verifies("skipped")}
func TestSkipped(t *testing.T) { t.Skip("not yet") }

func TestCleanup(t *testing.T) {
	t.Cleanup(func() { t.Error("leak") })
	// ${verifies("failedHook")}
	t.Run("green", func(t *testing.T) {})
	t.Run("red", func(t *testing.T) { t.Fail() })
}

func TestSilentParent(t *testing.T) {
	t.Run("green", func(t *testing.T) {})
	t.Fail()
}

// ${verifies("namesakes")}
func TestTwins(t *testing.T) {
	t.Run("twin", func(t *testing.T) {})
	t.Run("twin", func(t *testing.T) { t.Fatal("other failure") })
}

// ${verifies("tableCases")}
func TestTable(t *testing.T) {
	t.Log("only a log")
	for _, name := range []string{"good row", "bad row"} {
		t.Run(name, func(t *testing.T) { if name[0] == 'b' { t.Fail() } })
	}
}

// ${verifies("partOfGroupLeftOut")}
func TestPart(t *testing.T) {
	t.Run("a", func(t *testing.T) {})
	t.Run("b", func(t *testing.T) { t.SkipNow() })
}

func TestPanics(t *testing.T) {
	t.Run("before", func(t *testing.T) {})
	// ${verifies("crash")}
	t.Run("inner", func(t *testing.T) { panic("oh") })
}`),
        "unbuilt/a_test.go": goFile(`// ${verifies("loadFailure")}\nfunc TestA(t *testing.T) { gone() }`),
        "exits/a_test.go": goFile(`// ${verifies("killedWorker")}\nfunc TestA(t *testing.T) { os.Exit(3) }`, "os"),
        "leaks/a_test.go": goFile(
          `func TestMain(m *testing.M) { m.Run(); println("found a leak"); os.Exit(1) }
// ${verifies("errorOutsideTests")}
func TestA(t *testing.T) {}
func TestB(t *testing.T) { t.Fail() }`,
          "os",
        ),
      },
      cases: {
        passed: ["TestSound", "TestTable > good_row", "TestPanics > before"].map(inCart),
        assertion: ["TestWrong", "TestTable"].map(inCart),
        crash: ["TestPanics", "TestPanics > inner"].map(inCart),
        skipped: inCart("TestSkipped"),
        failedHook: ["TestCleanup > green", "TestSilentParent > green"].map(inCart),
        namesakes: inCart("TestTwins > twin"),
        tableCases: ["TestTable > good_row", "TestTable > bad_row"].map(inCart),
        partOfGroupLeftOut: inCart("TestPart > b"),
        loadFailure: "unbuilt/a_test.go::TestA",
        killedWorker: "exits/a_test.go::TestA",
        errorOutsideTests: "leaks/a_test.go::TestA",
      },
      check(result, repo) {
        const wrong = find(result, "TestWrong");
        expect(wrong).toMatchObject({ line: 9, failure: { message: "got 1, want 0", location: "cart/a_test.go:11" } });
        expect(find(result, "TestPanics > inner").failure.message).toBe("panic: oh");
        expect(find(result, "TestSkipped").reason).toBe("was skipped: not yet");
        expect(result.errors.map(({ failure }) => failure.message).join()).toMatch(/undefined: gone/);
        expect(result.output).toMatch(/--- FAIL: TestWrong.*\n.*first\n.*got 1, want 0/);
        expect(result.output).not.toMatch(/quiet|"Action"/);
        expect(result.rerun(wrong)).toBe("go test ./cart -run '^TestWrong$'");
        const env = { ...process.env, ...GO_ENV };
        const { stdout } = spawnSync("sh", ["-c", result.rerun(wrong)], { cwd: repo.root, env, encoding: "utf8" });
        expect(stdout.match(/--- FAIL: \w+/g)).toEqual(["--- FAIL: TestWrong"]);
      },
    },
    "a Makefile with a bail, a retry and filters": {
      run: "make test",
      files: {
        Makefile: `test:
\t-GOFLAGS=-mod=mod go test -failfast $$(go list ./bail)
\tgo test ./retry || AGAIN=1 go test -json ./retry >/dev/null
\tgo test ./typo -run Typo
\tgo test -run TestPart/a ./part
`,
        "bail/a_test.go": goFile(
          `func TestA(t *testing.T) { t.Fail() }\n// ${verifies("bail")}\nfunc TestB(t *testing.T) {}`,
        ),
        "retry/a_test.go": goFile(
          `// ${verifies("retry")}\nfunc TestA(t *testing.T) { if os.Getenv("AGAIN") == "" { t.Fail() } }`,
          "os",
        ),
        "typo/a_test.go": goFile(`// ${verifies("filterMatchesNothing")}\nfunc TestA(t *testing.T) {}`),
        "part/a_test.go": goFile(`// ${verifies("partOfGroupLeftOut")}
func TestPart(t *testing.T) { for _, name := range []string{"a", "b"} { t.Run(name, func(t *testing.T) {}) } }`),
      },
      cases: {
        bail: "bail/a_test.go::TestB",
        retry: "retry/a_test.go::TestA",
        filterMatchesNothing: "typo/a_test.go::TestA",
        partOfGroupLeftOut: "part/a_test.go::TestPart",
        passed: "part/a_test.go::TestPart > a",
      },
    },
    "some files of a workspace in a folder": {
      run: "go test -json -timeout 1m ./one/... ./two/...",
      cwd: "api",
      only: ["api/two/a_test.go", "api/never/a_test.go"],
      files: {
        "api/go.work": "go 1.19\n\nuse (\n./one\n./two\n./never\n)\n",
        ...Object.fromEntries(
          ["one", "two", "never"].map((name) => [`api/${name}/go.mod`, `module ${name}\n\ngo 1.19\n`]),
        ),
        "api/one/a_test.go": goFile("func TestA(t *testing.T) {}"),
        "api/two/a_test.go": goFile(`// ${verifies("subfolder")}\nfunc TestA(t *testing.T) {}`),
        "api/two/b_test.go": goFile("func TestB(t *testing.T) {}"),
        "api/never/a_test.go": goFile("func TestA(t *testing.T) {}"),
      },
      cases: {
        subfolder: "api/two/a_test.go::TestA",
        notSelected: ["api/one/a_test.go::TestA", "api/two/b_test.go::TestB", "api/never/a_test.go::TestA"],
      },
    },
    "a command that only prints events, twice": {
      run: 'for run in 1 2; do "$(go env GOROOT)/bin/go" test -json . >events; done; cat events',
      files: { "a_test.go": goFile("func TestA(t *testing.T) {}") },
      cases: { passed: "a_test.go::TestA" },
    },
  },
});
