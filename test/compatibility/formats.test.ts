import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { openProject } from "../../src/api/open.ts";
import { audit, log, rebuild, report, show, verify } from "../../src/index.ts";
import { FORMAT } from "../../src/ledger/receipt.ts";
import { attestationItem, findApprover } from "../../src/ledger/signing/approvals.ts";
import { parseSigners } from "../../src/ledger/signing/keys.ts";
import { findSignatureFault } from "../../src/ledger/signing/receipts.ts";
import { CART, checksFor, featureText } from "../support/feature.ts";
import { PROJECT, TestRepo, tempRepo } from "../support/repo.ts";

// Releases 0.1.0 and 0.2.0 wrote these fixtures. Never edit them: every later version must read them as they are.
const fixture = (format) => new TestRepo(path.join(PROJECT, `test/fixtures/format-${format}`));
const GATES = ["challenge", "change", "doc", "feature", "issue", "review", "ticket", "wave"];
const isView = (file) => /\/_verify\/|^vault\/agents\/|^\.wabblespec\/state\/receipts\//.test(file);

function thaw(frozen, keep = () => true) {
  const repo = tempRepo({ "README.md": "A project\n" });
  for (const file of frozen.files().filter(keep)) fs.cpSync(frozen.path(file), repo.path(file));
  return repo;
}

describe.each([1, 2])("a ledger of format %i", (format) => {
  const frozen = fixture(format);

  it("is intact, and opens whole", async () => {
    const repo = thaw(frozen);
    expect(await audit({ cwd: repo.root })).toMatchObject({ ok: true, receipts: frozen.receiptFiles().length });
    const { receipts } = await log({ cwd: repo.root });
    expect(receipts.toReversed()).toEqual(frozen.receipts());
    expect(new Set(receipts.map((receipt) => receipt.format))).toEqual(new Set([format]));
    expect([...new Set(receipts.map(({ gate }) => gate))].sort()).toEqual(GATES);
    for (const { id } of receipts)
      expect(await repo.verdict("show", "--id", id)).toMatchObject({ code: 0, stderr: "" });
    expect((await report({ cwd: repo.root, format: "html" })).text).toContain("shop/cart");
  });

  it("rebuilds its views byte for byte", async () => {
    const repo = thaw(frozen, (file) => !isView(file));
    expect(frozen.files().filter(isView).length).toBeGreaterThan(6);
    expect((await rebuild({ cwd: repo.root })).ok).toBe(true);
    expect(repo.contents()).toEqual({ ...frozen.contents(), "README.md": "A project\n" });
  });

  it("has an event log whose triggers are still answered", async () => {
    const repo = thaw(frozen);
    expect(frozen.events("implement.completed")).not.toEqual([]);
    expect((await repo.verdict("watch", "--once")).code).toBe(0);
    expect([repo.events(), repo.receiptFiles()]).toEqual([frozen.events(), frozen.receiptFiles()]);
  });

  it("takes a new receipt, which links to the old ones and adds a row to their index", async () => {
    const repo = thaw(frozen);
    const cwd = repo.root;
    repo.commit("Adopt", { [CART]: featureText(["new"]), "verdict.yaml": checksFor({ new: "true" }) });
    repo.commit("Build it\n\nVerifies: shop/cart#ac:new", { "built.txt": "yes\n" });
    const [receipt] = (await verify({ cwd, subjects: ["shop/cart"] })).receipts;
    const parent = frozen.receipts().findLast(({ gate }) => gate === "feature");
    expect(receipt).toMatchObject({ format: FORMAT, parents: [parent.digest], criteria: [{ verdict: "pass" }] });
    expect((await show({ cwd, id: receipt.id })).receipt).toEqual(receipt);
    expect(await audit({ cwd })).toMatchObject({ ok: true, receipts: frozen.receiptFiles().length + 1 });
    expect(await rebuild({ cwd, check: true })).toMatchObject({ ok: true, drift: [] });
    const rows = (from) => from.read("spec/features/shop/cart/_verify/README.md").match(/^\| \[.*/gm);
    expect(rows(repo).slice(0, -1)).toEqual(rows(frozen));
  });
});

it("the signatures, approvals, bindings and proofs of format 2 still count", async () => {
  const repo = thaw(fixture(2));
  const { ledger, settings } = await openProject({ cwd: repo.root });
  const runs = ledger.history("doc", "docs/cart.md").all();
  const reworded = {
    what: "criterion_reworded",
    at: "docs/cart.md:6",
    criterion: "docs/cart.md#ac-2",
    before: "The cart opens within one second.",
    after: "The cart opens within two seconds.",
  };
  expect(findSignatureFault(ledger, runs.at(-1), parseSigners(settings.signers))).toBeUndefined();
  for (const item of [reworded, attestationItem(runs.find(({ attestation }) => attestation))])
    expect(findApprover(settings.signers, ledger, item)).toMatch(/^SHA256:/);
  expect(runs.at(-1).criteria[0]).toMatchObject({ proof: { grade: "proven" }, bindings: [{ origin: "file" }] });

  repo.commit("Adopt");
  const [{ criteria }] = (await verify({ cwd: repo.root, subjects: ["docs/cart.md"], judge: false })).receipts;
  expect(criteria.map(({ verdict, by }) => `${verdict} ${by}`)).toEqual(["pass check", "error none", "pass person"]);
});
