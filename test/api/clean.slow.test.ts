import fs from "node:fs";
import { expect, it } from "vitest";
import { shop } from "../hosts/hooks/shop.ts";
import { tempFolder } from "../support/repo.ts";

it("removes one repository's caches, snapshots, checkouts and shards, and keeps the ledger", async () => {
  const [repo, other] = [shop().write({ "notes.txt": "uncommitted" }), shop()];
  const cache = tempFolder();
  for (const each of [repo, other]) {
    each.env.XDG_CACHE_HOME = cache;
    expect((await each.verdict("verify", "spec.md#ac-1")).code).toBe(0);
  }
  repo.write({ "receipts/shards/notes.txt": "mine" });
  const before = repo.contents();
  repo.write({ "receipts/shards/1-of-2.json": "{}" });
  const { code, json } = await repo.verdict("clean", "--json");
  expect([code, json.in_use, json.bytes > 0]).toEqual([0, [], true]);
  expect(fs.readdirSync(`${cache}/verdict/checkouts`)).toHaveLength(1);
  expect(fs.readdirSync(repo.path(".git/verdict")).filter((name) => name !== "running")).toEqual([]);
  expect(repo.contents()).toEqual(before);
  expect((await repo.verdict("clean")).stdout).toMatch(/nothing to clean/);
  expect((await repo.verdict("verify", "spec.md#ac-1")).code).toBe(0);
});
