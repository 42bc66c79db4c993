import { expect, it } from "vitest";
import { HAS_SLUG, issueRepo } from "../../support/issue.ts";
import { FAIL, scriptedJudge } from "../../support/judge.ts";

const RENDERS = "The page renders correctly. Observable: `test -f src/slug.js` exits 0";

async function verify(repo, ...args) {
  const { label, criteria, findings, unseen } = (await repo.verdict("verify", "issue", "DKT-7", "--json", ...args)).json
    .receipts[0];
  const verdicts = criteria.map(({ verdict, by }) => `${verdict}/${by}`);
  return { label, verdicts, found: findings.map(({ summary }) => summary), unseen };
}

it("lets the judge fail a criterion whatever its words, and --no-judge does not lift that", async () => {
  const criteria = [HAS_SLUG, "Users can see only their own orders", RENDERS];
  const judge = scriptedJudge(new Function("{ task }", `if (task === "criterion") return ${JSON.stringify(FAIL)}`));
  const repo = issueRepo({ issues: [{ criteria }], settings: { judge: judge.settings } });
  expect(await verify(repo)).toMatchObject({ label: "BLOCK", verdicts: ["pass/check", "fail/judge", "fail/judge"] });
  expect((await verify(repo, "--no-judge")).verdicts).toEqual(["pass/check", "fail/judge", "fail/judge"]);
});

it("passes by reading only what reading can show", async () => {
  const judge = scriptedJudge(({ criterion }) => {
    const needs = ["text", "code", "measurement", "opinion", "product", undefined][criterion?.at(-1) - 1];
    return criterion && { verdict: "pass", justification: "Read it.", evidence: ["src/slug.js:1"], needs };
  });
  const criteria = ["It is exported", "The page shows one", "It is quick", "It is neat", "It is up", RENDERS];
  const repo = issueRepo({ issues: [{ criteria }], settings: { judge: judge.settings } });
  expect((await verify(repo)).verdicts).toEqual(
    ["pass", "pass", "error", "error", "unmapped", "unmapped"].map((verdict) => `${verdict}/judge`),
  );
});

it("accepts no issue of which nothing was verified, until a person has seen it", async () => {
  const repo = issueRepo({ issues: [{ criteria: [RENDERS] }] });
  expect(await verify(repo)).toMatchObject({ label: "BLOCK", verdicts: ["unmapped/none"] });
  expect((await repo.verdict("attest", "DKT-7#ac:1", "--approve", "--yes")).stdout).toContain("1 of 1 criterion PASS");
  expect((await repo.verdict("check", "issue", "DKT-7")).code).toBe(0);
});

it("runs the suite that the project has, and says when none ran or no judge read the code", async () => {
  const settings = { issue: {}, judge: scriptedJudge().settings };
  let repo = issueRepo({ settings });
  const withScript = (test) => {
    repo = issueRepo({ settings, files: { "package.json": { scripts: { test } } } });
  };
  expect(await verify(repo)).toMatchObject({
    label: "ACCEPT WITH CAVEATS",
    unseen: [expect.stringContaining("No test suite ran")],
  });
  withScript("no-such-runner");
  expect(await verify(repo, "--command", "true")).toMatchObject({
    label: "ACCEPT WITH CAVEATS",
    found: ["The test suite gave no result"],
  });
  withScript("exit 1");
  expect((await verify(repo)).found).toContain("The test suite fails");
  withScript("true");
  expect(await verify(repo)).toMatchObject({ label: "APPROVE", unseen: [] });
  expect(await verify(repo, "--no-judge")).toMatchObject({
    label: "ACCEPT WITH CAVEATS",
    unseen: [expect.stringContaining("no judge read the code")],
  });
});

it("runs a named command whatever its sentence, and no judge lifts its failure", async () => {
  const criteria = ["Verify with `sh red.sh`", "Verify with `sh green.sh`", "The README mentions `npm publish`"];
  const files = { "red.sh": "exit 1\n", "green.sh": "exit 0\n" };
  const repo = issueRepo({ issues: [{ criteria }], settings: { judge: scriptedJudge().settings }, files });
  const { verdicts, unseen } = await verify(repo);
  expect(verdicts).toEqual(["fail/check", "pass/judge", "pass/judge"]);
  expect(unseen).toContainEqual(expect.stringContaining("`npm publish` in DKT-7#ac:3 was not run"));
});

it("takes no approval from a review that blocks and lists nothing", async () => {
  const repo = issueRepo({ settings: { judge: scriptedJudge({ verdict: "BLOCK", findings: [] }).settings } });
  expect((await verify(repo)).label).toBe("BLOCK");
});
