import { describe, expect, it } from "vitest";
import { CART, CART_VIEWS, checksFor, featureRepo, featureText, passingRepo, verdictsOf } from "../support/feature.ts";
import { FAIL, scriptedJudge } from "../support/judge.ts";
import { tempFolder, tempRepo } from "../support/repo.ts";

const statusOf = async (repo) => (await repo.verdict("status", "shop/cart", "--json")).json.subjects[0];
const verify = async (repo, ...flags) =>
  (await repo.verdict("verify", "shop/cart", "--json", ...flags)).json.receipts[0];
const checked = async (repo, ...flags) => (await repo.verdict("check", ...flags)).code;
const CITING = { verdict: "pass", justification: "it does", evidence: ["lib/cited.js:1"] };

describe("freshness", () => {
  // specscore:verifies feature/no-false-pass#ac:stale-on-change
  it("follows content: receipts, a rebase and a squash keep a verdict, and source, criteria and settings end it", async () => {
    const repo = passingRepo({ source: { ignore: ["docs"] } });
    const start = repo.git("rev-parse", "HEAD~");
    expect(await statusOf(repo)).toMatchObject({
      gate: "feature",
      subject: "shop/cart",
      outcome: null,
      freshness: "never",
    });
    expect(await checked(repo)).toBe(1);
    await verify(repo);
    repo.commit("Keep the receipts", { "docs/note.md": "ignored" });
    expect(await checked(repo)).toBe(0);
    repo.git("rebase", "--force-rebase", "--signoff", "--root");
    expect(await checked(repo)).toBe(0);
    repo.git("reset", "--soft", start);
    const squashed = repo.commit("Squashed, with no trailer");
    expect(await checked(repo.clone())).toBe(0);
    expect(verdictsOf(await verify(repo))).toEqual({ adds: "pass/check", totals: "pass/check" });

    const changedBy = async (files) => {
      repo.commit("Change", files);
      const { freshness, changed } = await statusOf(repo);
      repo.git("reset", "--hard", squashed);
      return `${freshness} ${changed.join("; ")}`;
    };
    expect(await changedBy({ "src/receipts/print.js": "x" })).toMatch(/^stale source: src\/receipts\/print.js/);
    expect(await changedBy({ "receipts/feature/notes.txt": "x" })).toMatch(/^stale source/);
    expect(await changedBy({ [CART]: featureText({ adds: "New words" }) })).toMatch(
      /criteria: shop\/cart#ac:adds, shop\/cart#ac:totals/,
    );
    expect(await changedBy({ "verdict.yaml": { ...checksFor({ adds: "true" }), source: { ignore: ["docs"] } } })).toBe(
      "stale settings: verdict.yaml",
    );
    expect(await checked(repo)).toBe(0);
  });

  it("goes stale when an empty commit claims what was unmapped", async () => {
    const repo = featureRepo({ claimed: ["adds"], settings: checksFor({ adds: "true", totals: "true" }) });
    await verify(repo);
    const run = await repo.verdict("check");
    expect([run.code, run.stdout]).toEqual([1, expect.stringContaining("shop/cart#ac:totals: open")]);
    repo.commit("Claim\n\nVerifies: shop/cart#ac:totals");
    expect(await statusOf(repo)).toMatchObject({ freshness: "stale", changed: ["claims: shop/cart#ac:totals"] });
    expect((await repo.verdict("verify", "--stale", "--json")).json.receipts).toHaveLength(1);
    expect((await repo.verdict("verify", "--stale", "--json")).json.receipts).toHaveLength(0);
    expect(await checked(repo)).toBe(0);
  });

  it("reruns under --stale what an outage cut short", async () => {
    const judge = scriptedJudge(() => process.exit(1));
    const repo = featureRepo({ settings: { judge: judge.settings } });
    expect((await verify(repo)).outcome).toBe("blocked");
    judge.answerWith(CITING);
    expect((await repo.verdict("verify", "--stale", "--json")).json.receipts).toMatchObject([{ outcome: "pass" }]);
  });

  it("never takes a claim or a check for a longer id, or for another Feature's", async () => {
    const repo = featureRepo({
      criteria: ["drop", "drop-all"],
      claimed: ["drop-all"],
      settings: checksFor({ "drop-all": "true" }),
    });
    repo.commit("Other\n\nVerifies: cart#ac:drop, my/shop/cart#ac:drop");
    expect(verdictsOf(await verify(repo))).toEqual({ drop: "unmapped/none", "drop-all": "pass/check" });
  });

  it("lets a check stand in for a claim under map_by: tests", async () => {
    const repo = featureRepo({
      claimed: [],
      settings: { ...checksFor({ adds: "true" }), feature: { map_by: ["commits", "tests"] } },
    });
    expect(verdictsOf(await verify(repo))).toEqual({ adds: "pass/check", totals: "unmapped/none" });
    const { unbound } = (await repo.verdict("status", "--unbound", "--json")).json;
    expect(unbound).toMatchObject([
      { id: "shop/cart#ac:totals", comment: "// specscore:verifies feature/shop/cart#ac:totals" },
    ]);
  });
});

describe("check", () => {
  // specscore:verifies feature/no-false-pass#ac:worst-after-a-merge
  it("fails when merged branches left a current fail and a newer current pass, until a new run settles it", async () => {
    const flag = `${tempFolder()}/flag`;
    const repo = featureRepo({
      settings: { ...checksFor({ adds: `test -e ${flag} || ! touch ${flag}`, totals: "true" }), views: "off" },
    });
    const base = repo.git("rev-parse", "HEAD");
    for (const [branch, outcome] of [
      ["one", "fail"],
      ["two", "pass"],
    ]) {
      repo.git("switch", "-qc", branch, base);
      expect((await verify(repo)).outcome).toBe(outcome);
      repo.commit("Keep it");
    }
    repo.git("merge", "--no-edit", "one");
    expect(await checked(repo)).toBe(1);
    expect(await statusOf(repo)).toMatchObject({ outcome: "fail", freshness: "current" });
    expect((await verify(repo)).parents).toHaveLength(2);
    expect(await checked(repo)).toBe(0);
  });

  it("fails with no subject, on a Feature that cannot be read, and on lost evidence", async () => {
    expect(await checked(tempRepo({ "a.txt": "a" }))).toBe(1);
    const repo = passingRepo();
    const { evidence } = await verify(repo);
    const text = repo.read(evidence[0]);
    expect(await checked(repo.write({ [evidence[0]]: null }))).toBe(1);
    expect(await checked(repo.write({ [evidence[0]]: text }))).toBe(0);
    repo.commit("Another", { "spec/features/b/README.md": featureText(["a", "a"]) });
    await verify(repo);
    expect(await checked(repo)).toBe(1);
    expect(await checked(repo, "shop/cart")).toBe(0);
    expect(await checked(repo, "shop/crat")).toBe(2);
  });

  it("narrows to regressions, claims and edits under --since", async () => {
    const texts = { adds: "Adds", totals: "Totals", drops: "Drops" };
    const repo = featureRepo({
      criteria: texts,
      settings: checksFor({ adds: "grep -q cart src/cart.js", totals: "false", drops: "false" }),
    });
    await verify(repo);
    repo.commit("Keep it");
    const problemsAfter = async (message, files) => {
      repo.git("switch", "-qfC", "topic", "main");
      repo.git("clean", "-fdq");
      repo.commit(message, files);
      const stale = await checked(repo, "--since", "main");
      await verify(repo);
      const { code, json } = await repo.verdict("check", "--since", "main", "--json");
      return [stale, code, ...json.subjects.flatMap(({ problems }) => problems.map(({ criterion }) => criterion))];
    };
    expect(await problemsAfter("Harmless", { "b.js": "b" })).toEqual([1, 0]);
    expect(await problemsAfter("Break", { "src/cart.js": "x" })).toEqual([1, 1, "shop/cart#ac:adds"]);
    expect(await problemsAfter("Claim\n\nVerifies: shop/cart#ac:totals", { "b.js": "b" })).toEqual([
      1,
      1,
      "shop/cart#ac:totals",
    ]);
    expect(await problemsAfter("Edit", { [CART]: featureText({ ...texts, drops: "Drops all" }) })).toEqual([
      1,
      1,
      "shop/cart#ac:drops",
      // The second problem is the rewording itself, which waits for a person.
      "shop/cart#ac:drops",
    ]);
    expect(await checked(repo, "--since", "nowhere")).toBe(2);
  });
});

describe("carry-forward", () => {
  it("carries a cited pass while its text, claims, and cited and touched files are unchanged", async () => {
    const judge = scriptedJudge(CITING);
    const repo = featureRepo({ criteria: { adds: "Adds" }, settings: { judge: judge.settings } });
    repo.commit("Library", { "lib/cited.js": "1\n" });
    const first = await verify(repo);
    const decidedAfter = async (files, message = "Change", ...flags) => {
      repo.commit(message, files);
      return (await verify(repo, ...flags)).criteria[0];
    };
    expect(await decidedAfter({ "other.js": "1" })).toMatchObject({ verdict: "pass", by: "carried", from: first.id });
    expect(await decidedAfter({ "other.js": "2" }, "Change", "--no-judge")).toMatchObject({
      by: "carried",
      from: first.id,
    });
    expect([judge.calls().length, await checked(repo), await checked(repo, "--strict")]).toEqual([1, 0, 1]);
    expect((await decidedAfter({ "lib/cited.js": "2\n" })).by).toBe("judge");
    expect((await decidedAfter({ "src/cart.js": "touched by the claim" })).by).toBe("judge");
    expect((await decidedAfter({ [CART]: featureText({ adds: "Adds twice" }) })).by).toBe("judge");
    expect((await decidedAfter({}, "Again\n\nVerifies: shop/cart#ac:adds")).by).toBe("judge");
    expect((await decidedAfter({}, "Nothing", "--fresh")).by).toBe("judge");
  });

  it.each([
    [
      "a pass whose citations lead nowhere",
      { ...CITING, evidence: ["lib/cited.js", "src/cart.js:99", "0123456789ab"] },
    ],
    ["a fail", { ...FAIL, evidence: ["src/cart.js"] }],
  ])("does not carry %s", async (_, reply) => {
    const repo = featureRepo({ criteria: ["adds"], settings: { judge: scriptedJudge(reply).settings } });
    await verify(repo);
    expect((await verify(repo)).criteria[0].by).toBe("judge");
  });
});

describe("attest", () => {
  const attest = (repo, slug, ...flags) => repo.verdict("attest", `shop/cart#ac:${slug}`, ...flags);

  it("settles a criterion that no check decides, by a named person, until its text changes", async () => {
    const repo = featureRepo({ settings: checksFor({ adds: "true" }) });
    expect(verdictsOf(await verify(repo)).totals).toBe("error/none");
    expect((await attest(repo, "totals", "--approve")).stderr).toContain("--yes");
    const [receipt] = (await attest(repo, "totals", "--approve", "--yes", "--note", "0012345", "--json")).json.receipts;
    expect(receipt).toMatchObject({ outcome: "pass", attestation: { by: "Test <test@example.com>", note: "0012345" } });
    expect(await checked(repo, "--strict")).toBe(0);
    expect(repo.read(`${CART_VIEWS}/${receipt.short_revision}.md`)).toContain("Approved by Test");

    repo.commit("More", { "b.js": "b" });
    expect(verdictsOf(await verify(repo)).totals).toBe("pass/person");
    repo.commit("Reword", { [CART]: featureText({ adds: "Adds", totals: "Other words" }) });
    expect(verdictsOf(await verify(repo)).totals).toBe("error/none");
    expect((await repo.verdict("rebuild", "--check")).code).toBe(0);
  });

  it("is no verdict before a run, and never outranks a check", async () => {
    const repo = featureRepo({ settings: checksFor({ adds: "false" }) });
    expect((await attest(repo, "adds", "--approve", "--yes")).stderr).toContain("A check decides");
    expect((await repo.verdict("attest", "shop/cart", "--approve", "--yes")).code).toBe(2);
    expect((await attest(repo, "totals", "--reject", "--yes")).code).toBe(0);
    expect([(await statusOf(repo)).freshness, repo.files(CART_VIEWS)]).toEqual(["never", []]);
    expect(verdictsOf(await verify(repo)).totals).toBe("fail/person");
    await attest(repo, "totals", "--approve", "--yes");
    repo.write({ "verdict.yaml": checksFor({ adds: "true", totals: "false" }) });
    expect(verdictsOf(await verify(repo)).totals).toBe("fail/check");
  });
});

describe("wait", () => {
  it("exits 3 when no receipt comes, and as verify does when one does", async () => {
    const repo = featureRepo({ settings: checksFor({ adds: "false" }) });
    expect((await repo.verdict("wait", "shop/cart", "--timeout", "0.1")).code).toBe(3);
    expect((await repo.verdict("wait", "shop/crat")).code).toBe(2);
    const waiting = repo.start("wait", "shop/cart", "--json");
    const receipt = await verify(repo);
    const { code, json } = await waiting.done;
    expect([code, json.receipts]).toEqual([1, [receipt]]);
  });
});
