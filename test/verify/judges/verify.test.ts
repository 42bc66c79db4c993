import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { featureRepo } from "../../support/feature.ts";
import { scriptedJudge } from "../../support/judge.ts";
import { TestRepo, tempFolder, until } from "../../support/repo.ts";

const judgedRepo = (judge) => featureRepo({ criteria: ["one", "two", "three"], settings: { judge } });

async function verify(repo) {
  const { code, json } = await repo.verdict("verify", "shop/cart", "--json");
  const [{ outcome, criteria, usage }] = json.receipts;
  return { code, outcome, verdicts: criteria.map(({ verdict }) => verdict), calls: usage.judge_calls, criteria };
}

const asked = (judge) => judge.calls().map(({ criterion }) => criterion.split(":")[1]);

describe("verify with a judge", () => {
  it("is blocked by an outage, keeps what was decided, and then pays only for the rest", async () => {
    const judge = scriptedJudge(({ call }) => (call === 2 ? process.exit(1) : undefined));
    const repo = judgedRepo(judge.settings);
    expect(await verify(repo)).toMatchObject({
      code: 3,
      outcome: "blocked",
      verdicts: ["pass", "error", "error"],
      calls: 2,
    });
    expect(await verify(repo)).toMatchObject({ code: 0, verdicts: ["pass", "pass", "pass"], calls: 2 });
    expect(asked(judge)).toEqual(["one", "two", "two", "three"]);
    expect(fs.readdirSync(repo.path(".git/verdict/answers"))).toEqual([]);
  });

  it("pays once for what was answered before kill -9, and counts it in the receipt", async () => {
    const judge = scriptedJudge(({ call }) =>
      call === 3 ? new Promise(() => setInterval(() => {}, 1_000)) : undefined,
    );
    const repo = judgedRepo(judge.settings);
    const running = repo.start("verify", "shop/cart");
    await until(() => judge.calls().length === 3);
    running.child.kill("SIGKILL");
    await running.done;
    expect(await verify(repo)).toMatchObject({ code: 0, calls: 3 });
    expect(asked(judge)).toEqual(["one", "two", "three", "three"]);
  });

  it("shares one budget between worktrees that race for it", async () => {
    const judge = scriptedJudge();
    const repo = judgedRepo({ ...judge.settings, concurrency: 3, max_calls_per_day: 4 });
    const linked = [tempFolder(), tempFolder()].map((folder) => new TestRepo(folder));
    for (const { root } of linked) repo.git("worktree", "add", "--detach", root);
    const runs = await Promise.all([repo, ...linked].map(verify));
    expect(judge.calls()).toHaveLength(4);
    expect(runs.flatMap(({ verdicts }) => verdicts).filter((verdict) => verdict === "pass")).toHaveLength(4);
    expect(runs.filter(({ code }) => code === 3).length).toBeGreaterThanOrEqual(2);
  });

  it("gives an error when the judge edits the checkout, and judges the rest on a clean one", async () => {
    const judge = scriptedJudge(({ call, fs }) => {
      if (call === 1) return void fs.writeFileSync("src/cart.js", "edited\n");
      return {
        verdict: fs.readFileSync("src/cart.js", "utf8").includes("cart") ? "pass" : "fail",
        justification: "read it",
      };
    });
    const repo = judgedRepo(judge.settings);
    const run = await verify(repo);
    expect(run).toMatchObject({ code: 1, verdicts: ["error", "pass", "pass"] });
    expect(run.criteria[0].justification).toContain("changed the checkout (src/cart.js)");
    expect(repo.read("src/cart.js")).toContain("cart");
  });

  it("reads a fenced fail after other JSON, and never a pass from a cut-off or divided reply", async () => {
    const judge = scriptedJudge(({ criterion }) => {
      const [pass, fail] = ["pass", "fail"].map((verdict) => JSON.stringify({ verdict, justification: "Seen." }));
      return {
        one: `All good?\n{"status": "pass"}\n\`\`\`json\n${fail}\n\`\`\``,
        two: `${pass}\n${fail.slice(0, 14)}`,
        three: `${fail}\n${pass}`,
      }[criterion.split(":")[1]];
    });
    expect(await verify(judgedRepo(judge.settings))).toMatchObject({ code: 1, verdicts: ["fail", "error", "error"] });
    expect(asked(judge)).toEqual(["one", "two", "two", "three", "three"]);
  });
});
