import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { PROJECT, TestRepo, tempRepo } from "../support/repo.ts";

// Written by the first release, and never to be edited: every later version must read it as it is.
const frozen = new TestRepo(path.join(PROJECT, "test/fixtures/format-1"));
const GATES = ["challenge", "change", "doc", "feature", "issue", "review", "ticket", "wave"];
const isView = (file) => !/^(receipts\/[a-z]+\/|verdict\.yaml$|\.specscore\/)/.test(file);

function thawed(keep = () => true) {
  const repo = tempRepo({ "README.md": "A project\n" });
  for (const file of frozen.files().filter(keep)) fs.cpSync(frozen.path(file), repo.path(file));
  return repo;
}

describe("a ledger of format 1", () => {
  it("is intact, and opens whole", async () => {
    const repo = thawed();
    expect((await repo.verdict("audit", "--json")).json).toMatchObject({
      ok: true,
      receipts: frozen.receiptFiles().length,
    });
    const { receipts } = (await repo.verdict("log", "--json")).json;
    expect(receipts.toReversed()).toEqual(frozen.receipts());
    expect([...new Set(receipts.map(({ gate }) => gate))].sort()).toEqual(GATES);
    for (const { id } of receipts)
      expect(await repo.verdict("show", "--id", id)).toMatchObject({ code: 0, stderr: "" });
    expect((await repo.verdict("report", "--format", "html")).code).toBe(0);
  });

  it("rebuilds its views byte for byte", async () => {
    const repo = thawed((file) => !isView(file));
    const views = frozen.files().filter(isView);
    expect(views.length).toBeGreaterThan(6);
    expect((await repo.verdict("rebuild")).code).toBe(0);
    expect(repo.contents()).toEqual({ ...frozen.contents(), "README.md": "A project\n" });
  });

  it("has an event log whose triggers are still answered", async () => {
    const repo = thawed();
    expect(frozen.events("implement.completed")).not.toEqual([]);
    expect((await repo.verdict("watch", "--once")).code).toBe(0);
    expect([repo.events(), repo.receiptFiles()]).toEqual([frozen.events(), frozen.receiptFiles()]);
  });
});
