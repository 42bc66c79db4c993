import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { tempFolder, tempRepo } from "../../support/repo.ts";
import { finding, found, reviewers } from "../../support/ticket.ts";

const PLAN = "docs/gigo/plans/2026-01-01-slugs.md";

function branchRepo(replies) {
  const judge = reviewers(replies);
  const repo = tempRepo({ "verdict.yaml": { judge: judge.settings }, [PLAN]: "# Slugs\n\nPLAN-TEXT\n" });
  repo.git("branch", "-M", "main");
  repo.git("switch", "-qc", "topic");
  return { repo, judge, head: repo.commit("Add slugs", { "src/slug.js": "slug\n" }) };
}

/** Puts a stand-in for gh first on PATH. It prints `replies[subcommand]`, and fails where there is none. */
function standInGh(repo, replies) {
  const folder = tempFolder();
  for (const [name, reply] of Object.entries(replies)) fs.writeFileSync(path.join(folder, name), JSON.stringify(reply));
  const script = `#!/bin/sh\ncd "${folder}"; echo "$*" >> calls\ncat "$2" 2>/dev/null || { echo "error: not logged in" >&2; exit 4; }\n`;
  fs.writeFileSync(path.join(folder, "gh"), script, { mode: 0o755 });
  repo.env.PATH = `${folder}:${process.env.PATH}`;
  return () => fs.readFileSync(path.join(folder, "calls"), "utf8").trim().split("\n");
}

describe("verdict review", () => {
  it("reviews the branch for craft alone, and keeps a receipt that a commit of it leaves current", async () => {
    const { repo, judge, head } = branchRepo({ "craft-review": { ...found(finding(85)), strengths: ["Short"] } });
    const { code, stdout } = await repo.verdict("review");
    expect([code, judge.tasks()]).toEqual([0, ["craft-review"]]);
    expect(stdout).toMatch(/^review main\.\.HEAD at \w+: approved_with_notes.*Issue at 85.*Strength: Short/s);
    expect(judge.promptOf("craft-review")).toContain(`git diff ${repo.git("rev-parse", "main")} ${head}`);
    repo.commit("Keep the receipt");
    expect((await repo.verdict("status", "review", "--json")).json.subjects).toMatchObject([{ freshness: "current" }]);
    expect(repo.exists("vault")).toBe(false);
  });

  it("runs both stages against a plan, and stops after a failed first", async () => {
    const { repo, judge } = branchRepo();
    expect((await repo.verdict("review", "main", "--against", PLAN)).code).toBe(0);
    expect(judge.promptOf("spec-review")).toContain("PLAN-TEXT");
    judge.says({ "spec-review": found(finding(80)) });
    expect((await repo.verdict("review", "main..HEAD", "--against", PLAN)).code).toBe(1);
    expect(judge.tasks()).toEqual(["spec-review", "craft-review", "spec-review"]);
    expect(repo.receipts().map(({ subject }) => subject)).toEqual(["main..HEAD", "main..HEAD"]);
  });

  it("decides the plan's exit criteria by the shared rules, so that no reviewer outvotes a failed check", async () => {
    const { repo, judge } = branchRepo();
    repo.commit("Plan", { [PLAN]: "## Done When\n\n- `test -f src/links.js` exits 0\n- Links use the slug\n" });
    const { code, json } = await repo.verdict("review", "--against", PLAN, "--json");
    expect([code, judge.tasks()]).toEqual([1, ["criterion", "spec-review"]]);
    expect(json.receipts[0].criteria).toMatchObject([
      { id: `${PLAN}#ac:1`, verdict: "fail", by: "check" },
      { id: `${PLAN}#ac:2`, verdict: "pass", by: "judge" },
    ]);
    expect((await repo.verdict("review")).stdout).not.toContain("Resolved");
  });

  it("reports a violated rule that the reviewer made no finding of", async () => {
    const { repo } = branchRepo({ "craft-review": { findings: [], rules: [{ rule: 1, state: "violation" }] } });
    repo.commit("Rules", { "vault/_governance/PROJECT_RULES.md": "1. Test first\n" });
    expect((await repo.verdict("review")).stdout).toMatch(/: approved_with_notes.*Rule 1 \(Test first\) is violated/s);
  });

  it("asks for a range where the base could be either of two branches", async () => {
    const { repo, head } = branchRepo();
    repo.git("branch", "twin", head);
    repo.git("switch", "-qc", "third", head);
    repo.commit("More", { "b.js": "" });
    repo.git("reflog", "expire", "--expire=now", "--all");
    expect((await repo.verdict("review")).stderr).toMatch(/Several branches could be the base.*<base>\.\.HEAD/);
  });

  it("offers the newest plan where there is a person to ask", async () => {
    const { verify } = await import("../../../src/index.ts");
    const { receipts } = await verify({ cwd: branchRepo().repo.root, gate: "review", ask: async () => "s" });
    expect(receipts[0].details.against).toBe(PLAN);
  });

  it("reviews another branch, or one commit, as it stands there", async () => {
    const { repo, judge, head } = branchRepo();
    repo.git("switch", "-q", "main");
    judge.answerWith(({ fs }) => (fs.existsSync("src/slug.js") ? { findings: [] } : "wrong checkout"));
    for (const word of ["topic", head]) expect((await repo.verdict("review", word)).code).toBe(0);
    expect(repo.receipts()).toMatchObject([
      { subject: "main..topic", revision: head },
      { subject: head, revision: head },
    ]);
  });

  it("gives a pull request five separate reviews, and merges what they repeat", async () => {
    const { repo, judge, head } = branchRepo({ "craft-review": found(finding(92)) });
    const calls = standInGh(repo, {
      view: { title: "Slugs", baseRefName: "main", headRefName: "topic", headRefOid: head, commits: [{ oid: head }] },
      list: [
        { number: 3, title: "Old", files: [{ path: "src/slug.js" }], reviews: [{ body: "MIND-ACCENTS" }] },
        { number: 4, title: "Other", files: [{ path: "b.js" }], comments: [{ body: "UNRELATED" }] },
      ],
    });
    const { code, json } = await repo.verdict("review", "--pr", "12", "--json");
    expect([code, json.receipts[0].subject]).toEqual([1, "pr-12"]);
    expect(json.receipts[0].findings.map(({ sources }) => sources)).toEqual([
      ["bugs", "project rules", "history", "earlier pull requests", "code comments"],
    ]);
    const prompts = judge.calls().map(({ prompt }) => prompt);
    expect(new Set(prompts).size).toBe(5);
    expect(prompts.join().match(/MIND-ACCENTS|UNRELATED/g)).toEqual(["MIND-ACCENTS"]);
    const freshness = async () => (await repo.verdict("status", "review", "--json")).json.subjects[0].freshness;
    expect(await freshness()).toBe("current");
    repo.commit("More", { "src/slug.js": "more\n" });
    expect(await freshness()).toBe("stale");
    expect([...new Set(calls())]).toEqual([expect.stringMatching(/^pr view 12 /), expect.stringMatching(/^pr list /)]);
  });

  it("falls back to the range with a warning when gh fails", async () => {
    const { repo, judge } = branchRepo();
    standInGh(repo, {});
    const { code, stderr } = await repo.verdict("review", "--pr", "12");
    expect(stderr).toMatch(/Warning: Pull request 12 cannot be read.*not logged in.*main\.\.HEAD instead/);
    expect([code, judge.tasks(), repo.receipts()[0].subject]).toEqual([0, ["craft-review"], "main..HEAD"]);
  });

  it("refuses what it cannot review, names the cure and writes nothing", async () => {
    const { repo } = branchRepo();
    standInGh(repo, { view: { headRefOid: "a".repeat(40) } });
    const refused = async (...words) => {
      const { code, stderr } = await repo.verdict("review", ...words);
      return code === 2 && stderr;
    };
    expect(await refused("--pr", "12")).toContain("gh pr checkout 12");
    expect(await refused("--pr=--web")).toContain("number of a pull request");
    expect(await refused(PLAN)).toContain("verdict challenge");
    expect(await refused("--against", "none.md")).toContain("none.md does not exist");
    repo.write({ "verdict.yaml": null });
    expect(await refused()).toContain("without a judge");
    expect(repo.files("receipts")).toEqual([]);
  });
});
