import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { CART, checksFor, featureRepo, featureText, strictEvent, verdictsOf } from "../support/feature.ts";
import { TestRepo } from "../support/repo.ts";

const CACHE = ".git/verdict/cache";
const CHECKS = { adds: "grep -q cart src/cart.js", totals: "true", drops: "true" };

const cacheOf = (repo) =>
  Object.fromEntries(
    Object.entries(new TestRepo(repo.path(CACHE)).contents()).map(([file, text]) => [`${CACHE}/${file}`, text]),
  );

describe("a cache never changes a verdict", () => {
  const damages = {
    stale: (_, earlier) => earlier,
    truncated: (now) =>
      Object.fromEntries(Object.entries(now).map(([file, text]) => [file, text.slice(0, text.length / 2)])),
    edited: (now, earlier) =>
      Object.fromEntries(
        Object.entries(now).map(([file, text]) => [file, text.slice(0, 65) + (earlier[file] ?? "").slice(65)]),
      ),
    swapped: (now) =>
      Object.fromEntries(Object.keys(now).map((file, index) => [file, Object.values(now).at(index - 1)])),
    deleted: () => ({ [CACHE]: null }),
  };

  it.each(Object.keys(damages))("when it is %s", async (damage) => {
    const repo = featureRepo({ settings: checksFor(CHECKS) });
    repo.append(strictEvent("implement.completed"));
    await repo.verdict("watch", "--once");
    expect((await repo.verdict("check")).code).toBe(0);
    const earlier = cacheOf(repo);
    const kinds = new Set(Object.keys(earlier).map((file) => file.split("/")[3]));
    expect([...kinds]).toEqual(
      expect.arrayContaining(["claims", "cursor", "features", "history", "listing", "settings"]),
    );

    // History is rewritten, so that the source, the criteria, the claims and the settings all differ.
    repo.git("reset", "--soft", "HEAD~");
    repo.write({
      [CART]: featureText(["adds", "totals", "drops"]),
      "src/cart.js": "x",
      "verdict.yaml": checksFor({ ...CHECKS, drops: "false" }),
    });
    repo.git("commit", "-qam", "Rework\n\nVerifies: shop/cart#ac:adds, shop/cart#ac:drops");
    await repo.verdict("verify", "shop/cart");
    const now = cacheOf(repo);
    const spoil = () => repo.write({ [CACHE]: null }).write(damages[damage](now, earlier));

    expect((await spoil().verdict("status", "--json")).json.subjects).toMatchObject([
      { outcome: "fail", freshness: "current" },
    ]);
    const [receipt] = (await spoil().verdict("verify", "shop/cart", "--json")).json.receipts;
    expect(verdictsOf(receipt)).toEqual({ adds: "fail/check", totals: "unmapped/none", drops: "fail/check" });
    expect(receipt).toMatchObject({ inputs: repo.receipts()[1].inputs, parents: [repo.receipts()[1].digest] });
    await spoil().verdict("watch", "--once");
    expect(repo.receipts()).toHaveLength(3);
  });

  it("gives the source the same digest from a cached listing as from a fresh one", async () => {
    const repo = featureRepo({ settings: checksFor(CHECKS), files: { "a/b": "1", c: "2", "run.sh": "3" } });
    await repo.verdict("verify", "shop/cart");
    fs.chmodSync(repo.write({ a: null, c: null }).path("run.sh"), 0o755);
    fs.symlinkSync("run.sh", repo.path("link"));
    repo.commit("Reshape", { a: "now a file", "c/d é.txt": "now a folder" });
    await repo.verdict("verify", "shop/cart");
    expect((await repo.write({ [CACHE]: null }).verdict("check")).code).toBe(0);
  });
});
