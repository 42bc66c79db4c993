import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseArguments } from "../../src/toolchains/go/arguments.ts";
import { parseEvent, splitLines } from "../../src/toolchains/go/events.ts";
import { GoReport } from "../../src/toolchains/go/report.ts";
import { runAdapter, runnerRepo } from "./support.ts";

const stream = (...events) => events.map((event) => `${JSON.stringify({ Package: "p", ...event })}\n`).join("");
const test = (Test, Action) => [
  { Action: "run", Test },
  { Action, Test },
];
const PASSED = test("TestA", "pass");

describe("a command that prints go test -json", () => {
  const read = (output) => {
    const repo = runnerRepo({
      "go.mod": "module p\n",
      "a_test.go": "package p\nfunc TestA(t *testing.T) {}\n",
      output,
    });
    return runAdapter(repo, { runner: "go", run: "cat output" });
  };

  it("gives the same report however the stream is split", () => {
    const bytes = Buffer.from(`noise\n{\n${stream(...test("TestÉ", "fail"), ...PASSED, { Action: "fail" })}`);
    const gather = (...chunks) => {
      const report = new GoReport();
      chunks.forEach(splitLines((line) => parseEvent(line) && report.add(parseEvent(line))));
      return report.packages;
    };
    expect(gather(bytes)).toMatchObject([{ tests: [{ name: "TestÉ", ending: "fail" }, { ending: "pass" }] }]);
    const isSame = (at) => void expect(gather(bytes.subarray(0, at), bytes.subarray(at))).toEqual(gather(bytes));
    fc.assert(fc.property(fc.nat(bytes.length), isSame), { seed: 1 });
  });

  it.each([[[]], [[{ Action: "fail" }]]])("doubts a package that ends with %j", async (ending) => {
    expect((await read(stream(...PASSED, ...ending))).errors).toMatchObject([{ files: ["a_test.go"] }]);
  });

  it("does not pass a result from Go's cache", async () => {
    const { tests } = await read(
      stream(...PASSED, { Action: "output", Output: "ok  \tp\t(cached)\n" }, { Action: "pass" }),
    );
    expect(tests).toMatchObject([{ id: "a_test.go::TestA", status: "not-run" }]);
  });

  it("is incomplete without events", async () => {
    expect((await read("ok  \tp\t0.1s\n")).incomplete).toContain("no `go test -json` events");
  });
});

describe("the arguments of go test", () => {
  it.each([
    ["-race -tags slow ./a ./b -run X", ["./a", "./b"]],
    ["-timeout=1m -v", []],
    ["./... -update -args ./data", ["./..."]],
    ["-args data", []],
  ])("finds the packages in %s", (line, packages) => {
    const parsed = parseArguments(line.split(" "));
    expect(parsed.packages).toEqual(packages);
    expect([...parsed.before, ...parsed.packages, ...parsed.after].join(" ")).toBe(line);
  });
});
