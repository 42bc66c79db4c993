import { describe, expect, it } from "vitest";
import { attestReview } from "../../../src/index.ts";
import { changeRepo, findingsOf, verifyChange } from "../../support/change.ts";
import { scriptedJudge } from "../../support/judge.ts";

const LENIENT = { tests: { run: "true" }, source: { ignore: ["src/stray.js"] } };
const SWITCHED_OFF = { "verdict.yaml": LENIENT, "src/stray.js": "stray\n" };
const MOVED = "blocker/moved-goal/review";
const paths = ({ details }) => details.files.map(({ path }) => path).filter((path) => !path.startsWith("docs/"));

describe("a branch's own settings", () => {
  it("block, with the files that they hide, unless a task claims them and a person accepts them", async () => {
    const unclaimed = await verifyChange(changeRepo({ settings: { tests: { run: "false" } }, files: SWITCHED_OFF }));
    expect([unclaimed.code, findingsOf(unclaimed.receipt)]).toEqual([
      1,
      ["blocker/sweep/plan", "blocker/sweep/plan", MOVED, MOVED],
    ]);
    expect(paths(unclaimed.receipt)).toEqual(["src/slug.js", "src/stray.js", "verdict.yaml"]);

    const repo = changeRepo({ plan: { files: ["Modify: `src/`, `verdict.yaml`"] }, files: SWITCHED_OFF });
    const claimed = await verifyChange(repo);
    expect([claimed.code, findingsOf(claimed.receipt)]).toEqual([3, [MOVED, MOVED]]);
    await attestReview({ cwd: repo.root, confirm: async () => true });
    const { code, stdout, receipt } = await verifyChange(repo);
    expect([code, findingsOf(receipt)]).toEqual([0, []]);
    expect(stdout).toMatch(/^ src\/stray.js +\| \+1 -0\n verdict.yaml +\| /m);
    expect((await repo.verdict("check", "change")).code).toBe(0);
    repo.commit("Edit what is hidden", { "src/stray.js": "edited\n" });
    expect((await repo.verdict("check", "change")).stdout).toContain("a file that it hides");
  });

  it("block while uncommitted, and cannot be slipped in after a sign-off", async () => {
    const repo = changeRepo({ settings: { source: { ignore: ["notes.txt"] } }, files: { "notes.txt": "" } });
    const committed = repo.read("verdict.yaml");
    repo.write({ "verdict.yaml": { ...LENIENT, source: { ignore: ["notes.txt"] } } });
    const { code, receipt } = await verifyChange(repo);
    expect([code, findingsOf(receipt)]).toEqual([1, ["blocker/sweep/settings", MOVED]]);
    expect(paths(receipt)).toEqual(["src/slug.js", "verdict.yaml"]);

    repo.write({ "verdict.yaml": committed });
    expect((await verifyChange(repo)).code).toBe(0);
    await repo.verdict("attest", "change", "--approve", "--yes");
    const hiding = { tests: { run: "grep -q slug src/slug.js" }, source: { ignore: ["notes.txt", "src/stray.js"] } };
    repo.commit("Slip in", { "verdict.yaml": hiding, "src/stray.js": "" });
    expect([(await repo.verdict("integrate", "merge")).code, repo.git("branch", "--show-current")]).toEqual([
      2,
      "slugs",
    ]);
  });
});

it("lets a judge satisfy only a goal about text, on a citation", async () => {
  const judge = scriptedJudge(({ criterion }) => {
    const number = Number(criterion?.at(-1));
    const needs = ["text", "code", "measurement", "opinion", undefined, "text"][number - 1];
    return criterion && { verdict: "pass", justification: "ok", evidence: number < 6 ? ["src/slug.js:1"] : [], needs };
  });
  const goals = ["The parameter's name is short.", "It lowers.", "It is quick.", "It is neat."];
  const spec = { goals: [...goals, "`src/slug.js` is idempotent", "`MISSING.md` states the rule"] };
  const { receipt } = await verifyChange(changeRepo({ spec, settings: { judge: judge.settings } }));
  expect(receipt.criteria.map(({ verdict, needs, cause }) => needs ?? cause ?? verdict)).toEqual(
    "pass code measurement opinion measurement malformed".split(" "),
  );
});

it("blocks on a changed file that a non-goal names, and lets a judge clear only what needs reading", async () => {
  const spec = { nonGoals: ["Changing `src/slug.js`", "Caching in `src/slug.js`", "Changing `README.md`"] };
  const repo = changeRepo({ spec, settings: { judge: scriptedJudge().settings } });
  const blockers = async (...flags) =>
    (await verifyChange(repo, ...flags)).receipt.findings.map(({ summary }) => /non-goal (\d)/.exec(summary)[1]);
  expect(await blockers("--no-judge")).toEqual(["1", "2"]);
  expect(await blockers()).toEqual(["1"]);
});

it("takes no approval from a review that fails and lists nothing", async () => {
  const judge = scriptedJudge(({ task }) => (task === "non-goals" ? { verdict: "fail", findings: [] } : undefined));
  const { receipt } = await verifyChange(changeRepo({ settings: { judge: judge.settings } }));
  expect(findingsOf(receipt)).toEqual(["blocker/review/verify"]);
});
