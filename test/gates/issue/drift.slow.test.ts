import { describe, expect, it } from "vitest";
import { docketIssue, issueRepo } from "../../support/issue.ts";

const [JOINS, TRIMS] = ["It joins words with a dash", "Outer spaces are dropped"];
const TESTS = { run: "node --test --test-reporter=junit test/a.test.mjs > junit.xml", junit: "junit.xml" };
const LATER = "2099-01-01T00:00:00Z";
const described = (...criteria) => docketIssue({ criteria }).description;
const testsOf = (...names) => ({
  "test/a.test.mjs": `import { test } from "node:test";\n${names.map((name) => `test("${name}", () => {});\n`).join("")}`,
});

async function verdicts(repo) {
  const { json } = await repo.verdict("verify", "issue", "DKT-7", "--json", "--no-prove");
  return json.receipts[0].criteria.map(({ verdict }) => verdict);
}

describe("a binding whose id has gone to another criterion", () => {
  it("passes nothing, in any round, until it is renumbered", async () => {
    const files = testsOf("DKT-7#ac:1 joins");
    const repo = issueRepo({ issues: [{ criteria: [JOINS] }], settings: { tests: TESTS }, files });
    expect(await verdicts(repo)).toEqual(["pass"]);
    repo.docket.edit({ description: described(TRIMS, JOINS) });
    repo.commit("Test more", testsOf("DKT-7#ac:1 joins", "DKT-7#ac:2 trims"));
    expect(await verdicts(repo)).toEqual(["error", "pass"]);
    expect(await verdicts(repo)).toEqual(["error", "pass"]);
    repo.commit("Renumber", testsOf("DKT-7#ac:2 joins", "DKT-7#ac:1 trims"));
    expect(await verdicts(repo)).toEqual(["pass", "pass"]);
  });

  it("is found in Docket's log before any receipt, unless the edit came first or was undone", async () => {
    const edit = (id, before, created_at) => ({ id, field_changed: "description", old_value: before, created_at });
    const verdictsAfter = (...activity) =>
      verdicts(
        issueRepo({
          issues: [{ criteria: [TRIMS], activity }],
          settings: { checks: { "DKT-7#ac:1": "test -f src/slug.js" } },
        }),
      );
    expect(await verdictsAfter(edit(1, described(JOINS, TRIMS), LATER))).toEqual(["error"]);
    expect(
      await verdictsAfter(edit(2, described(JOINS), "2099-02-02T00:00:00Z"), edit(1, described(TRIMS), LATER)),
    ).toEqual(["pass"]);
    expect(await verdictsAfter(edit(1, described(JOINS), "2001-01-01T00:00:00Z"))).toEqual(["pass"]);
  });

  it("is found when a comment replaced the criterion", async () => {
    const files = testsOf("DKT-7#ac:1 joins");
    const repo = issueRepo({ issues: [{ criteria: [JOINS] }], settings: { tests: TESTS }, files });
    repo.docket.edit({ comments: [{ id: 1, body: `Override: AC1: ${TRIMS}`, created_at: LATER }] });
    expect(await verdicts(repo)).toEqual(["error"]);
  });
});
