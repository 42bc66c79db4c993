import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { parseFeature } from "../../../src/gates/feature/parse.ts";
import { slugOfWord } from "../../../src/gates/feature/paths.ts";
import { mark, NODE_TEST } from "../../execution/checks/support.ts";
import { checksFor, featureRepo, featureText, verdictsOf } from "../../support/feature.ts";
import { FAIL, PASS, scriptedJudge } from "../../support/judge.ts";
import { tempFolder } from "../../support/repo.ts";

const verify = async (repo, ...flags) =>
  (await repo.verdict("verify", "shop/cart", "--json", ...flags)).json.receipts[0];
const attest = (repo, slug, decision = "--approve") =>
  repo.verdict("attest", `shop/cart#ac:${slug}`, decision, "--yes");

describe("a judge's earlier word", () => {
  it("is not carried once any file that it cited has changed, however it was cited", async () => {
    const evidence = ["lib/a.js:1, lib/b.js:1", "lib/c.js:99", "web/", "deep.js:1"];
    const files = ["lib/b.js", "lib/c.js", "web/new.js", "lib/in/deep.js"];
    const repo = featureRepo({
      criteria: ["adds"],
      settings: { judge: scriptedJudge({ ...PASS, evidence }).settings },
    });
    repo.commit("Library", Object.fromEntries(["lib/a.js", "web/old.js", ...files].map((file) => [file, "1\n"])));
    await verify(repo);
    const deciders = [];
    for (const file of ["other.js", ...files]) {
      repo.commit("Change", { [file]: "2\n" });
      deciders.push((await verify(repo)).criteria[0].by);
    }
    expect(deciders).toEqual(["carried", "judge", "judge", "judge", "judge"]);
  });

  it("is not carried past a change to a file that a squashed claim touched", async () => {
    const judge = scriptedJudge({ ...PASS, evidence: ["lib/cited.js"] });
    const repo = featureRepo({
      criteria: ["adds"],
      settings: { judge: judge.settings },
      files: { "lib/cited.js": "" },
    });
    await verify(repo);
    repo.git("reset", "--soft", "HEAD~");
    repo.commit("Squashed");
    const clone = repo.clone();
    await verify(clone);
    expect(verdictsOf(await verify(clone)).adds).toBe("pass/carried");
    clone.commit("Change", { "src/cart.js": "x" });
    expect(verdictsOf(await verify(clone)).adds).toBe("pass/judge");
  });

  it.each([
    ["a carried pass", {}, {}],
    ["a passing check", { when: "always" }, checksFor({ adds: "true" })],
  ])("of fail is not lifted by %s when a revert brings that source back", async (_, when, checks) => {
    const judge = scriptedJudge(FAIL);
    const repo = featureRepo({ criteria: ["adds"], settings: { judge: { ...judge.settings, ...when }, ...checks } });
    await verify(repo);
    repo.commit("Mend it", { "lib/helper.js": "1\n" });
    judge.answerWith({ ...PASS, evidence: ["src/cart.js"] });
    expect((await verify(repo)).outcome).toBe("pass");
    repo.commit("Revert", { "lib/helper.js": null });
    const run = await repo.verdict("verify", "shop/cart", "--no-judge");
    expect([run.code === 0, (await repo.verdict("check")).code]).toEqual([false, 1]);
  });
});

describe("an attestation", () => {
  it("never stands in for a failing test of an unclaimed criterion", async () => {
    const repo = featureRepo({ claimed: [], settings: { tests: NODE_TEST } });
    expect((await attest(repo, "adds")).code).toBe(0);
    const failing = (slug) => `// ${mark(slug)}\ntest("${slug}", () => { throw new Error("no"); });\n`;
    repo.commit("Tests", { "a.test.mjs": `import test from "node:test";\n${failing("adds")}${failing("totals")}` });
    expect(verdictsOf(await verify(repo))).toEqual({ adds: "fail/check", totals: "unmapped/none" });
    const refused = await attest(repo, "totals");
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("Verifies: shop/cart#ac:totals")]);
  });

  it("keeps the failed check of the other side of a merge, and is refused above a damaged receipt", async () => {
    const flag = `${tempFolder()}/flag`;
    const judge = scriptedJudge(PASS);
    const settings = { ...checksFor({ adds: `test -e ${flag} || ! touch ${flag}` }), judge: judge.settings };
    const repo = featureRepo({ settings: { ...settings, views: "off" } });
    const base = repo.git("rev-parse", "HEAD");
    for (const branch of ["one", "two"]) {
      repo.git("switch", "-qc", branch, base);
      await verify(repo);
      repo.commit("Keep it");
      judge.answerWith(FAIL);
    }
    repo.git("merge", "--no-edit", "one");
    await attest(repo, "totals");
    expect(verdictsOf(repo.receipts().at(-1))).toEqual({ adds: "fail/check", totals: "pass/person" });
    fs.appendFileSync(repo.path(repo.receiptFiles().at(-1)), "x");
    expect((await attest(repo, "totals")).stderr).toContain("Restore it from git");
  });

  it("of rejection fails check when a revert makes an older pass current", async () => {
    const repo = featureRepo({ criteria: ["adds"], settings: { judge: scriptedJudge(PASS).settings } });
    await verify(repo);
    repo.commit("More", { "b.js": "b" });
    await attest(repo, "adds", "--reject");
    repo.commit("Revert", { "b.js": null });
    expect((await repo.verdict("check")).code).toBe(1);
  });
});

describe("check --since", () => {
  it.each([
    ["the base's last run met an outage", true],
    ["the base's receipt was not committed there", false],
  ])("finds a regression when %s", async (_, isOutage) => {
    const judge = scriptedJudge(PASS);
    const repo = featureRepo({ criteria: ["adds"], settings: { judge: judge.settings } });
    await verify(repo);
    if (isOutage) {
      judge.answerWith(() => process.exit(1));
      repo.commit("More", { "b.js": "b" });
      expect((await verify(repo)).outcome).toBe("blocked");
      repo.commit("Keep it");
    }
    repo.git("switch", "-qc", "topic");
    repo.commit("Break", { "src/cart.js": "x" });
    judge.answerWith(FAIL);
    await verify(repo);
    expect((await repo.verdict("check", "--since", "main")).code).toBe(1);
  });

  it("names the failures that it does not count", async () => {
    const other = { "spec/features/b/README.md": featureText(["a"]) };
    const repo = featureRepo({ criteria: ["adds"], settings: checksFor({ adds: "false" }), files: other });
    await verify(repo);
    repo.git("switch", "-qc", "topic");
    repo.commit("Mistype\n\nVerifies: shop/cart#ac:add");
    const run = await repo.verdict("check", "--since", "main");
    expect([run.code, run.stderr]).toEqual([0, expect.stringContaining("pass at the base: shop/cart#ac:adds")]);
    expect(run.stderr).toContain("no such criterion: shop/cart#ac:add.");
  });
});

it("stops asking a judge that was unavailable for two subjects in a row", async () => {
  const judge = scriptedJudge(() => process.exit(1));
  const repo = featureRepo({ settings: { judge: judge.settings } });
  const slugs = ["a", "b", "c"];
  const features = slugs.map((slug) => [`spec/features/${slug}/README.md`, featureText(["x"])]);
  repo.commit(`More\n\nVerifies: ${slugs.map((slug) => `${slug}#ac:x`).join(", ")}`, Object.fromEntries(features));
  const { code, json } = await repo.verdict("verify", "--all", "--json");
  expect([code, json.receipts.length, judge.calls().length]).toEqual([3, 4, 2]);
});

it.each(["AC-2: totals", "AC2: totals", "AC adds-item", "AC - totals", "2. AC: totals", "AC：totals"])(
  "refuses the heading %j among criteria, which would not be verified",
  (title) => {
    const text = featureText({ adds: `Adds\n\n### ${title}\n\nMore` });
    expect(() => parseFeature("cart", text)).toThrow(/README.md:11: this criterion would not be verified/);
  },
);

it.each(["./cart/", "./cart/README.md", "../spec/features/cart"])("reads %j as a shell completes it", (word) => {
  expect(slugOfWord(word)).toBe("cart");
});
