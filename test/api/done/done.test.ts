import { describe, expect, it } from "vitest";
import { done } from "../../../dist/index.js";
import { tempRepo } from "../../support/repo.ts";
import { ask, FINE_TEST, library, source, testFile } from "./support.ts";

describe("verdict done", () => {
  it("takes uncommitted work from a hollow test, through a bug, to a proof", async () => {
    const repo = library();
    repo.write({ "test/fines.test.js": testFile([FINE_TEST[0], "assert.ok(true);"]) });
    const hollow = await repo.verdict("done");
    expect(hollow.code).toBe(1);
    expect(hollow.stdout).toContain('Strengthen the test: spec.md#ac-2\n  "AC-2: Each late day costs 20 cents."');

    repo.write({ "test/fines.test.js": testFile(FINE_TEST), "src/loans.js": source({ fine: "daysLate + 20" }) });
    const bug = await ask(repo);
    expect(bug).toMatchObject({ code: 1, asks: ["fix_code"] });
    expect(bug.answer.next[0]).toMatchObject({ criterion: "spec.md#ac-2", at: "test/fines.test.js:5" });

    repo.write({ "src/loans.js": source({ fine: "daysLate * 20" }) });
    const { code, answer } = await ask(repo);
    expect(code).toBe(0);
    expect(answer.totals).toEqual({ proven: 2, unproven: 0, failing: 0, open: 0 });
    expect(answer.claims).toMatchObject([{ criterion: "spec.md#ac-2", by: "a new binding", holds: true }]);
  });

  it("leaves an uncommitted fix out when it is asked about the commit", async () => {
    const repo = library();
    repo.commit("Break", { "src/loans.js": source({ days: "14" }) });
    repo.write({ "src/loans.js": source() });
    const { next } = await done({ cwd: repo.root, committed: true });
    expect(next).toMatchObject([{ do: "fix_code", criterion: "spec.md#ac-1" }]);
  });

  it("leaves unclaimed criteria open, and holds a claim to a test", async () => {
    const repo = library();
    expect(await ask(repo)).toMatchObject({ code: 0, answer: { totals: { proven: 1, open: 1 } } });
    expect(await ask(repo, "AC-2")).toMatchObject({ code: 1, asks: ["write_test"] });
  });
});

it("says that it had nothing to check before init", async () => {
  const { stdout } = await tempRepo({ "a.txt": "1" }).write({ "a.txt": "2" }).verdict("done");
  expect(stdout).toMatch(/No test suite ran.*verdict init/);
});
