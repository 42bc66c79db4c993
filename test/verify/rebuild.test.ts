import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { CART_VIEWS, passingRepo } from "../support/feature.ts";

const INDEX = `${CART_VIEWS}/README.md`;
const OTHER_ROW = "| [abc1234.md](abc1234.md) | abc1234 | 2 passed (by hand) |";
const rowsOf = (repo) => repo.read(INDEX).match(/^\| \[.*/gm);
const addRow = (repo, row) => repo.write({ [INDEX]: repo.read(INDEX).replace("\n\n## Open", `\n${row}\n\n## Open`) });

async function verified() {
  const repo = passingRepo();
  const { code, json } = await repo.verdict("verify", "shop/cart", "--json");
  expect(code).toBe(0);
  return { repo, report: `${CART_VIEWS}/${json.receipts[0].short_revision}.md` };
}

describe("rebuild", () => {
  // specscore:verifies feature/durable-ledger#ac:views-rebuild
  it("restores views byte for byte in a fresh clone, with rows that another tool added between runs", async () => {
    const { repo } = await verified();
    await repo.verdict("verify", "shop/cart");
    addRow(repo, OTHER_ROW);
    const before = rowsOf(repo);
    repo.commit("Break it", { "src/cart.js": "x\n" });
    await repo.verdict("verify", "shop/cart");
    expect(rowsOf(repo).slice(0, -1)).toEqual(before);
    expect(before).toHaveLength(3);
    repo.commit("Keep it");

    const clone = repo.clone().write({ [CART_VIEWS]: null });
    const drift = await clone.verdict("rebuild", "--check", "--json");
    expect(drift.code).toBe(1);
    expect([drift.json.drift.length, clone.exists(CART_VIEWS)]).toEqual([3, false]);
    expect((await clone.verdict("rebuild")).code).toBe(0);
    expect(clone.git("status", "--porcelain")).toBe("");
    expect(clone.events()).toEqual([]);
  });

  it("leaves matching files, CRLF ones and other tools' rows and reports alone", async () => {
    const { repo, report } = await verified();
    addRow(repo, OTHER_ROW).write({
      [`${CART_VIEWS}/abc1234.md`]: "theirs",
      [report]: repo.read(report).replaceAll("\n", "\r\n"),
    });
    const stamps = () => repo.files(CART_VIEWS).map((file) => fs.statSync(repo.path(file)).ctimeMs);
    const before = stamps();
    expect((await repo.verdict("rebuild", "--check")).code).toBe(0);
    expect((await repo.verdict("rebuild")).code).toBe(0);
    expect(stamps()).toEqual(before);
  });

  // specscore:verifies feature/durable-ledger#ac:unknown-text-is-kept
  it("overwrites text that no receipt knows only with --force", async () => {
    const { repo, report } = await verified();
    const clean = repo.contents(CART_VIEWS);
    repo.write({
      [report]: `${repo.read(report)}My note\n`,
      [INDEX]: repo.read(INDEX).replace("2 passed", "9 passed"),
    });
    const edited = repo.contents(CART_VIEWS);
    const run = await repo.verdict("rebuild");
    expect([run.code, repo.contents(CART_VIEWS)]).toEqual([1, edited]);
    expect(run.stdout).toContain("--force");
    expect((await repo.verdict("rebuild", "--force")).code).toBe(0);
    expect(repo.contents(CART_VIEWS)).toEqual(clean);
  });

  it("keeps, as evidence, another tool's report that a run replaces", async () => {
    const repo = passingRepo();
    const report = `${CART_VIEWS}/${repo.git("rev-parse", "--short", "HEAD")}.md`;
    const { json } = await repo.write({ [report]: "Their report\n" }).verdict("verify", "shop/cart", "--json");
    expect(json.receipts[0].replaced.map(({ path, evidence }) => [path, repo.read(evidence)])).toEqual([
      [report, "Their report\n"],
    ]);
    expect(repo.read(report)).toMatch(/^```yaml/);
  });

  it("mends an index that a merge left in conflict", async () => {
    const { repo } = await verified();
    const base = repo.commit("Keep it");
    for (const branch of ["one", "two"]) {
      repo.git("switch", "-qc", branch, base);
      repo.commit(branch, { [branch]: branch });
      await repo.verdict("verify", "shop/cart");
      repo.commit("Keep it");
    }
    expect(() => repo.git("merge", "one")).toThrow();
    expect((await repo.verdict("verify", "shop/cart")).stderr).toContain('conflict markers. Run "verdict rebuild"');
    const run = await repo.verdict("rebuild", "--json");
    expect(run.json.drift).toEqual([{ path: INDEX, state: "conflicted", mended: true }]);
    expect(rowsOf(repo)).toHaveLength(3);
  });

  it("writes the views that `views: off` left out", async () => {
    const repo = passingRepo({ views: "off" });
    expect((await repo.verdict("verify", "shop/cart")).code).toBe(0);
    expect(repo.files(CART_VIEWS)).toEqual([]);
    await repo.verdict("rebuild");
    expect(repo.files(CART_VIEWS)).toHaveLength(2);
  });
});
