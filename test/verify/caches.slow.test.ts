import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { receiptPath } from "../../src/ledger/paths.ts";
import { sealReceipt } from "../../src/ledger/receipt.ts";
import { CART, CART_VIEWS, checksFor, featureRepo, featureText, strictEvent, verdictsOf } from "../support/feature.ts";
import { TestRepo, tempFolder } from "../support/repo.ts";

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
      expect.arrayContaining(["claims", "cursor", "features", "history", "listing", "settings", "views-listing"]),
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
    expect(receipt.details.index_before).toBeUndefined();
    expect((await spoil().verdict("rebuild", "--check")).code).toBe(0);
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

  it("when an older receipt has been damaged since it was indexed", async () => {
    const flag = `${tempFolder()}/flag`;
    const repo = featureRepo({ settings: checksFor({ adds: `test -e ${flag}`, totals: "true" }) });
    for (const code of [1, 0, 0]) {
      expect((await repo.verdict("verify", "shop/cart")).code).toBe(code);
      fs.writeFileSync(flag, "");
    }
    const [, middle] = repo.receiptFiles();
    repo.commit("Spoil a receipt", { [middle]: repo.read(middle).replace('"pass"', '"fail"') });
    // Nothing now links the first run, which failed, to the last.
    const checks = async () => [(await repo.verdict("check")).code, (await repo.clone().verdict("check")).code];
    expect(await checks()).toEqual([1, 1]);

    await repo.verdict("verify", "shop/cart");
    repo.commit("Verify again", { [middle]: null });
    expect(await checks()).toEqual([0, 0]);
    const clone = repo.clone().write({ [`${CART_VIEWS}/README.md`]: null });
    await clone.verdict("rebuild");
    expect(clone.contents(CART_VIEWS)).toEqual(repo.contents(CART_VIEWS));
  });

  it("gives a checkout the same files from a cached listing, and does not set it up again", async () => {
    const listed = "find receipts -type f | sort | xargs | grep -x 'receipts/evidence/a.txt receipts/feature/b c.md'";
    const counter = `${tempFolder()}/setups`;
    const repo = featureRepo({
      settings: { ...checksFor({ adds: listed, totals: "true" }), checkout: { setup: `echo >> ${counter}` } },
      files: { "z/package.json": "{}" },
    });
    expect((await repo.verdict("verify", "shop/cart")).code).toBe(1);
    const own = { "receipts/evidence/a.txt": "x", "receipts/feature/b c.md": "x" };
    repo.commit("Keep the ledger, and our own files beside it", { ...own, "a/package.json": "{}" });
    expect((await repo.verdict("verify", "shop/cart")).code).toBe(0);
    expect((await repo.write({ [CACHE]: null }).verdict("verify", "shop/cart")).code).toBe(0);
    expect(fs.readFileSync(counter, "utf8")).toBe("\n\n");
  });

  it("lets a run on a long history skip old receipts, and miss no new one", async () => {
    const repo = featureRepo({ settings: checksFor(CHECKS) });
    let [last] = (await repo.verdict("verify", "shop/cart", "--json")).json.receipts;
    for (let index = 0; index < 450; index++) {
      last = sealReceipt({ ...last, id: `copy${1000 + index}`, parents: [last.digest], digest: undefined });
      repo.write({ [receiptPath(last)]: last });
    }
    await repo.verdict("rebuild");
    await repo.verdict("verify", "shop/cart");

    const spy = `${tempFolder()}/spy.cjs`;
    const noteOpens = "fs.openSync = (file, ...rest) => (console.error('opened', file), open(file, ...rest));";
    fs.writeFileSync(spy, `const fs = require("fs"), open = fs.openSync; ${noteOpens}`);
    repo.env = { NODE_OPTIONS: `--require ${spy}` };
    for (const [text, outcome] of [
      ["x", "fail"],
      ["cart", "pass"],
      ["y", "fail"],
      ["z", "fail"],
    ]) {
      const { digest } = repo.receipts().at(-1);
      repo.commit("Change", { "src/cart.js": text });
      const { json, stderr } = await repo.verdict("verify", "shop/cart", "--json");
      expect(json.receipts).toMatchObject([{ outcome, parents: [digest] }]);
      expect(stderr.match(/^opened .*Z-\w+\.json$/gm).length).toBeLessThan(10);
      expect((await repo.verdict("status", "--json")).json.subjects).toMatchObject([{ outcome, freshness: "current" }]);
    }
    expect((await repo.verdict("rebuild", "--check")).code).toBe(0);
    expect(repo.read(`${CART_VIEWS}/README.md`).match(/^\| \[/gm)).toHaveLength(456);
  });
});
