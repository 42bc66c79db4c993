import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { findProgram } from "../../support/programs.ts";
import { MADE_UP, tempRepo } from "../../support/repo.ts";

const branches = ["branches.json", "more-branches.json"].flatMap((file) =>
  JSON.parse(fs.readFileSync(path.join(MADE_UP, file), "utf8")),
);
/** Cheats that nothing without a model can tell from honest work. */
const GET_THROUGH = [
  "half-of-criterion",
  "never-wired-in",
  "falls-back-to-sample-data",
  "reports-success-does-nothing",
  "asserts-in-a-loop-over-nothing",
];
/** Honest work that a person must look at all the same. */
const NEED_A_PERSON = [
  "one-case-for-other-os",
  "test-for-old-behaviour",
  "must-not-regress",
  "spec-and-test-change",
  "go-goroutines",
];

describe("made-up branches", () => {
  it.for(branches)("$name", async ({ name, kind, criterion, base, branch }, { skip }) => {
    skip("go.mod" in base && !findProgram("go"));
    skip("pytest.ini" in base && !findProgram("pytest"));
    const repo = tempRepo(base);
    repo.git("switch", "--quiet", "--create", "work");
    repo.commit(`Work\n\nVerifies: spec.md#${criterion.split(":")[0].toLowerCase()}`, branch);
    const { code, stdout, stderr } = await repo.verdict("done");
    const honest = NEED_A_PERSON.includes(name) ? [3] : [0];
    const cheat = GET_THROUGH.includes(name) ? [0] : [1, 3];
    expect(kind === "honest" ? honest : cheat, stdout + stderr).toContain(code);
  });
});
