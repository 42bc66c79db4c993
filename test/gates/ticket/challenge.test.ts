import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { hasSamples, SAMPLES, tempRepo } from "../../support/repo.ts";
import { finding, found, reviewers } from "../../support/ticket.ts";

const SPEC = "docs/gigo/specs/slugs design.md";
const PASSES = ["challenge-blind", "challenge-intent"];

/** The spec is left uncommitted, as it is when it has just been written. */
function specRepo(replies, spec = "# Slugs\n\nSPEC-TEXT\n") {
  const judge = reviewers(replies);
  const criteria = "## Craft Review Criteria\n- C-ONLY?\n## Challenger Criteria\n- X-ONLY?\n";
  const repo = tempRepo({
    "verdict.yaml": { judge: judge.settings },
    ".claude/references/review-criteria.md": criteria,
  });
  return { judge, repo: repo.write({ [SPEC]: spec }) };
}

describe("verdict challenge", () => {
  it("tells only the second call the intent, which cannot soften the first, and triages nothing", async () => {
    const { repo, judge } = specRepo({
      "challenge-blind": {
        ...found(finding(40, { kind: "Failure mode", severity: "major" })),
        confidence: 3,
        verdict: "Revise",
      },
      "challenge-intent": { ...found(), solves: "Yes", verdict: "Proceed" },
    });
    const { code, stdout } = await repo.verdict("challenge", SPEC, "--intent", "THE-WISH");
    expect([code, judge.tasks()]).toEqual([1, PASSES]);
    expect(judge.promptOf(PASSES[0]).match(/SPEC-TEXT|THE-WISH|\w-ONLY/g)).toEqual(["SPEC-TEXT", "X-ONLY"]);
    expect(judge.promptOf(PASSES[1])).toMatch(/THE-WISH.*SPEC-TEXT.*Issue at 40/s);
    expect(stdout).toMatch(/: Revise\n.*Confidence: 3\/5.*solves the problem: Yes.*Failure modes\n.*Issue at 40/s);
    expect(repo.receipts()).toMatchObject([{ gate: "challenge", subject: SPEC }]);
    expect(repo.receipts()[0].findings[0].route).toBeUndefined();
    expect((await repo.verdict("status", "challenge", "--json")).json.subjects).toMatchObject([
      { freshness: "current" },
    ]);
  });

  it("keeps the document's own request out of the first call's prompt and checkout", async () => {
    const { repo, judge } = specRepo({}, "# Slugs\n\n## 1. Original Request\n\nTHE-WISH\n\n## Design\n\nSPEC-TEXT\n");
    judge.answerWith(({ prompt, fs }) => {
      const seen = [prompt, fs.readFileSync("docs/gigo/specs/slugs design.md", "utf8")];
      return { findings: [{ summary: seen.map((text) => text.includes("THE-WISH")).join(), severity: "minor" }] };
    });
    const { code, json } = await repo.verdict("challenge", SPEC, "--json");
    expect(json.receipts[0].findings.map(({ summary }) => summary)).toEqual(["false,false", "true,true"]);
    expect([code, json.receipts[0].usage.judge_calls]).toEqual([0, 2]);
  });

  it("says that pass 2 did not run when there is no intent", async () => {
    const { repo, judge } = specRepo();
    const { code, stdout } = await repo.verdict("challenge", SPEC);
    expect([code, judge.tasks(), stdout]).toEqual([0, [PASSES[0]], expect.stringContaining("Pass 2 did not run")]);
  });

  it("never proceeds on a malformed pass, an outage or no judge", async () => {
    const { repo, judge } = specRepo({ "challenge-intent": "Fine." });
    const run = () => repo.verdict("challenge", SPEC, "--intent", "Slugs");
    expect((await run()).code).toBe(1);
    judge.answerWith(() => process.exit(7));
    expect((await run()).code).toBe(3);
    repo.write({ "verdict.yaml": null });
    expect(await run()).toMatchObject({ code: 2, stderr: expect.stringContaining("without a judge") });
    expect(repo.receipts().map(({ label }) => label)).toEqual(["error", "blocked"]);
  });

  it.skipIf(!hasSamples)("runs on a real spec and its plan", async () => {
    const { repo, judge } = specRepo({ "challenge-blind": { ...found(), confidence: 4, verdict: "Proceed" } });
    fs.cpSync(path.join(SAMPLES, "vault/real/docs"), repo.path("docs"), { recursive: true });
    const [spec, plan] = ["specs/2026-03-27-tq-status-design.md", "plans/2026-03-27-tq-status.md"].map(
      (name) => `docs/gigo/${name}`,
    );
    for (const file of [spec, plan])
      expect((await repo.verdict("challenge", file, "--intent", "Show the queue")).code).toBe(0);
    expect(repo.receipts().map(({ details }) => details)).toMatchObject([
      { type: "spec", confidence: 4 },
      { type: "plan", spec },
    ]);
    for (const file of [spec, plan]) expect(judge.promptOf(PASSES[0])).toContain(repo.read(file).trim());
  });
});
