import { describe, expect, it } from "vitest";
import { isSameCriterion } from "../../src/gates/issue/drift.ts";
import { docketIssue, issueRepo } from "../support/issue.ts";

const [JOINS, TRIMS] = ["It joins words with a dash", "Outer spaces are dropped"];
const TESTS = { run: "node --test --test-reporter=junit test/a.test.mjs > junit.xml", junit: "junit.xml" };
const LATER = "2099-01-01T00:00:00Z";
const described = (...criteria) => docketIssue({ criteria }).description;
const testsOf = (...names) => ({
  "test/a.test.mjs": `import { test } from "node:test";\n${names.map((name) => `test("${name}", () => {});\n`).join("")}`,
});

async function verdicts(repo) {
  const { json } = await repo.verdict("verify", "issue", "DKT-7", "--json");
  return json.receipts[0].criteria.map(({ verdict }) => verdict);
}

describe("a binding whose id has gone to another criterion", () => {
  it("passes nothing, in any round, until it is renumbered", async () => {
    const files = testsOf("DKT-7#ac:1 joins");
    const repo = issueRepo({ issues: [{ criteria: [JOINS] }], settings: { tests: TESTS }, files });
    expect(await verdicts(repo)).toEqual(["pass"]);
    repo.docket.edit({ description: described(TRIMS, JOINS) });
    repo.commit("Test more", testsOf("DKT-7#ac:1 joins", "DKT-7#ac:2 trims"));
    expect((await repo.verdict("verify", "issue", "DKT-7")).stdout).toContain(`when that id meant "${JOINS}"`);
    expect((await verdicts(repo))[0]).toBe("error");
    repo.commit("Renumber", testsOf("DKT-7#ac:2 joins", "DKT-7#ac:1 trims"));
    expect(await verdicts(repo)).toEqual(["pass", "pass"]);
  });

  it("is found in Docket's log before any receipt, unless the edit came first or was undone", async () => {
    const edit = (id, before, created_at) => ({ id, field_changed: "description", old_value: before, created_at });
    const repo = issueRepo({
      issues: [{ criteria: [TRIMS], activity: [edit(1, described(JOINS, TRIMS), LATER)] }],
      settings: { checks: { "DKT-7#ac:1": "test -f src/slug.js" } },
    });
    expect(await verdicts(repo)).toEqual(["error"]);
    repo.docket.edit({
      activity: [edit(2, described(JOINS), "2099-02-02T00:00:00Z"), edit(1, described(TRIMS), LATER)],
    });
    expect(await verdicts(repo)).toEqual(["pass"]);
    repo.docket.edit({ activity: [edit(1, described(JOINS), "2001-01-01T00:00:00Z")] });
    expect(await verdicts(repo)).toEqual(["pass"]);
  });

  it("is found when a comment replaced the criterion", async () => {
    const files = testsOf("DKT-7#ac:1 joins");
    const repo = issueRepo({ issues: [{ criteria: [JOINS] }], settings: { tests: TESTS }, files });
    repo.docket.edit({ comments: [{ id: 1, body: `Override: AC1: ${TRIMS}`, created_at: LATER }] });
    expect(await verdicts(repo)).toEqual(["error"]);
  });
});

it.each([
  [["It joins wrods with a dash"], [JOINS], true],
  [[JOINS], [`${JOINS}.`, TRIMS], true],
  [["It accepts an empty title", "It accepts a long title"], ["It accepts a long title"], false],
  [["It accepts an empty title"], ["It accepts an empty slug", "It accepts an empty title"], false],
  [["A slug has at most 40 letters"], ["A slug has at most 20 letters"], false],
  [["It does keep the accents"], ["It does not keep the accents"], false],
  [[JOINS], [TRIMS], false],
])("takes the first of %j and of %j as one criterion: %s", (before, after, expected) => {
  const listed = (texts) => texts.map((text, index) => ({ id: `${index}`, text }));
  expect(isSameCriterion("0", listed(before), listed(after))).toBe(expected);
});
