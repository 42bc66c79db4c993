import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { canonicalJson } from "../../src/base/digest.ts";
import { audit, log, verify } from "../../src/index.ts";
import { applyChange, findChange } from "../../src/ledger/changes.ts";
import { receiptPath, resultsPath } from "../../src/ledger/paths.ts";
import { checksFor, featureRepo } from "../support/feature.ts";
import { tempRepo } from "../support/repo.ts";
import { addRun, decisions, openLedger } from "./support.ts";

/** The sizes of the files that `work` adds to the ledger. */
function sizesAdded(repo, work) {
  const before = repo.files("receipts");
  work();
  return repo.files("receipts").flatMap((file) => (before.includes(file) ? [] : repo.read(file).length));
}

describe("a change between two values", () => {
  it("turns any JSON value into any other, and leaves the first as it was", () => {
    const key = fc.constantFrom("id", "items", "a", "__proto__", "constructor", "0");
    const value = fc.jsonValue({ maxDepth: 3, stringUnit: key }).map((made) => JSON.parse(JSON.stringify(made)));
    const item = fc.record({ id: fc.constantFrom("a", "b", "c"), value });
    const either = fc.oneof(value, fc.array(item), fc.dictionary(key, fc.array(item), { noNullPrototype: true }));
    const roundTrips = (before, after) => {
      const [text, change] = [JSON.stringify(before), findChange(before, after)];
      const changed = change ? applyChange(before, JSON.parse(JSON.stringify(change))) : before;
      expect([canonicalJson(changed), JSON.stringify(before)]).toEqual([canonicalJson(after), text]);
    };
    fc.assert(fc.property(either, either, roundTrips), { seed: 1, numRuns: 300 });
  });

  it("cannot use one item twice", () => {
    expect(() => applyChange(["large"], { items: [0, 0] })).toThrow("names an item that is not there");
  });
});

describe("storing a run", () => {
  it("writes only what differs from the run before, and reads each receipt back whole", async () => {
    const repo = tempRepo({ "README.md": "x" });
    const made = [];
    const run = (fields) => sizesAdded(repo, () => made.push(addRun(repo, fields)));
    const small = expect.toSatisfy((size) => size < 900);
    const large = expect.toSatisfy((size) => size > 10_000);
    const inserted = [{ ...decisions(1)[0], id: "spec.md#first" }, ...decisions(20)];

    expect(run()).toEqual([small, large]);
    expect(run()).toEqual([small]);
    expect(run({ criteria: inserted })).toEqual([small, small]);
    expect(run({ criteria: inserted })).toEqual([small]);
    expect(run()).toEqual([small]);
    expect(run({ criteria: decisions(20).map((each) => ({ ...each, text: each.text.toUpperCase() })) })).toEqual([
      small,
      large,
    ]);
    const unbound = { verdict: "error", by: "none", cause: "unbound", evidence: [] };
    const [, mostlyOpen] = run({ criteria: decisions(60).map((each, n) => (n % 20 ? { ...each, ...unbound } : each)) });
    expect(mostlyOpen).toBeLessThan(6_000);
    expect(run({ criteria: made.at(-1).criteria.slice(1) })).toEqual([small, small]);
    expect((await log({ cwd: repo.root })).receipts).toEqual(made.toReversed());
    expect((await audit({ cwd: repo.root })).problems).toEqual([]);
  });

  it.each([
    ["missing", () => null, /needs .*results\.json, which is missing/],
    ["cut short", (text) => text.slice(0, 99), /needs .*results\.json, which is truncated/],
    ["edited", (text) => text.replace('"pass"', '"fail"'), /was edited/],
  ])("names each receipt whose results are %s, and does not build on them", (_, spoil, message) => {
    const repo = tempRepo({ "README.md": "x" });
    const [first, second] = [addRun(repo), addRun(repo)];
    const results = resultsPath(receiptPath(first));
    expect(openLedger(repo).history("doc", "spec.md").all()).toHaveLength(2);
    repo.write({ [results]: spoil(repo.read(results)) });

    const history = openLedger(repo).history("doc", "spec.md");
    expect(history.damagedSince()).toMatchObject(
      [first, second].map((receipt) => ({ path: receiptPath(receipt), message: expect.stringMatching(message) })),
    );
    expect([addRun(repo)]).toEqual(repo.receipts());
  });

  it("lets no uncommitted receipt from another branch cast doubt on this branch's verdict", () => {
    const repo = tempRepo({ "README.md": "x" });
    const onMain = addRun(repo);
    repo.commit("Verify");
    repo.git("switch", "-qc", "topic");
    const onTopic = [addRun(repo, { criteria: decisions(21) })];
    repo.commit("Verify");
    onTopic.push(addRun(repo, { criteria: decisions(21) }));
    const doubts = () => openLedger(repo).history("doc", "spec.md").damagedSince(onMain);

    repo.git("switch", "-q", "main");
    expect(doubts()).toEqual([]);
    repo.git("switch", "-q", "topic");
    expect(repo.receipts()).toEqual([onMain, ...onTopic]);
    // One on the same source may have overruled it.
    const rerun = addRun(repo, { criteria: decisions(21), inputs: onMain.inputs });
    repo.git("switch", "-q", "main");
    expect(doubts()).toMatchObject([{ path: receiptPath(rerun), message: expect.stringContaining("another branch") }]);
  });

  it("leaves committed evidence alone in a clone with core.autocrlf", async () => {
    const origin = featureRepo({
      criteria: ["adds"],
      settings: { ...checksFor({ adds: "echo no; false" }), views: "off" },
    });
    await verify({ cwd: origin.root, subjects: ["shop/cart"] });
    origin.commit("Keep the ledger");
    const clone = origin.clone("-c", "core.autocrlf=true");
    const { receipts } = await verify({ cwd: clone.root, subjects: ["shop/cart"] });
    expect(receipts[0].evidence).toEqual(origin.receipts()[0].evidence);
    expect(clone.git("status", "--porcelain", "--untracked-files=no")).toBe("");
  });
});
