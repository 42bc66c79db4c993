import { spawnSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { openProject } from "../../../src/api/open.ts";
import {
  attestReview,
  audit,
  claims,
  done,
  log,
  pack,
  rebuild,
  report,
  show,
  sign,
  status,
} from "../../../src/index.ts";
import { receiptPath } from "../../../src/ledger/paths.ts";
import { signDecision } from "../../../src/ledger/signing/approvals.ts";
import { openSigner } from "../../../src/ledger/signing/keys.ts";
import { splitAccepted } from "../../../src/verify/approvals.ts";
import { CART, featureText } from "../../support/feature.ts";
import { findProgram } from "../../support/programs.ts";
import { CLI, tempFolder, tempRepo } from "../../support/repo.ts";

const SETTINGS = { tests: [{ runner: "node", run: "node --test" }], reuse: true, doc: { include: ["spec.md"] } };
const source = (expression) => ({ "cart.mjs": `export function total(price, count) {\n  return ${expression};\n}\n` });
const testFile = (id) => `import assert from "node:assert";
import test from "node:test";
import { total } from "./cart.mjs";
// specscore:verifies ${id}
test("multiplies", () => assert.equal(total(2, 3), 6));
`;

function specText(open) {
  const page = (n) =>
    `- AC-${n}: When the shopper opens page ${n} of the cart, it lists its items in the order added.\n`;
  const others = Array.from({ length: open }, (_, index) => page(index + 2)).join("");
  return `# Cart\n\n## Acceptance Criteria\n\n- AC-1: The total multiplies the price by the count.\n${others}`;
}

/** A branch of a repository whose spec has one tested criterion, and `open` others. */
function shop(open = 1, files = {}) {
  const tests = { "cart.test.mjs": testFile("spec.md#ac-1") };
  const repo = tempRepo({
    "verdict.yaml": SETTINGS,
    "spec.md": specText(open),
    ...source("price * count"),
    ...tests,
    ...files,
  });
  repo.git("switch", "-qc", "work");
  return { repo, cwd: repo.root };
}

function newKey() {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const file = `${tempFolder()}/key.pem`;
  fs.writeFileSync(file, privateKey.export({ type: "pkcs8", format: "pem" }));
  return { file, line: publicKey.export({ type: "spki", format: "pem" }) };
}

const answersIn = (repo) => repo.receipts().filter(({ gate, attestation }) => gate === "done" && !attestation);
const yes = async () => true;

describe("the answer of done", () => {
  it("is a receipt and an event that every command of the ledger understands", async () => {
    const { repo, cwd } = shop();
    const base = repo.git("rev-parse", "main");
    repo.commit("Add\n\nVerifies: spec.md#ac-1", source("price + count"));
    const failed = (await done({ cwd })).receipts.at(-1);
    expect(failed).toMatchObject({
      gate: "done",
      subject: "work",
      outcome: "fail",
      details: { base, claims: [{ criterion: "spec.md#ac-1", holds: false }] },
      findings: [{ severity: "error", kind: "fix_code", criterion: "spec.md#ac-1" }],
    });
    expect(repo.events("verify.completed").at(-1)).toMatchObject({
      uuid: failed.event_uuid,
      payload: { gate: "done", outcome: "fail", base, failed_count: 1, receipt_path: receiptPath(failed) },
    });

    repo.commit("Keep the ledger");
    expect((await done({ cwd })).receipts.at(-1)).toEqual(failed);
    expect(repo.git("status", "--short")).toBe("");

    repo.commit("Multiply", source("count * price"));
    const passed = (await done({ cwd })).receipts.at(-1);
    expect((await log({ cwd, subjects: ["done"] })).receipts).toEqual([passed, failed]);
    expect(await show({ cwd, gate: "done" })).toMatchObject({ receipt: passed, freshness: "current" });
    expect((await sign({ cwd, key: newKey().file })).signatures.map(({ gate }) => gate)).toEqual(["doc", "done"]);
    await pack({ cwd });
    expect(repo.exists(receiptPath(failed))).toBe(false);
    expect((await repo.verdict("show", "--id", failed.id)).stdout).toMatch(/stale\ndone work .* not done .*5 == 6/s);
    expect(await audit({ cwd })).toMatchObject({ ok: true, receipts: 4, signatures: 2 });
    expect(await rebuild({ cwd })).toMatchObject({ ok: true });

    const { done: history, text } = await report({ cwd, format: "html" });
    expect(history.findings).toMatchObject([
      { state: "fixed", found: { receipt: failed.id }, ended: { receipt: passed.id } },
    ]);
    expect(text).toContain("1 found, 1 fixed, 0 open");

    const events = repo.events();
    expect((await repo.verdict("watch", "--once")).code).toBe(0);
    expect(repo.events()).toEqual(events);
    repo.write({ [receiptPath(passed)]: repo.read(receiptPath(passed)).replace('"pass"', '"fail"') });
    expect((await audit({ cwd })).problems).toContainEqual(expect.objectContaining({ code: "EDITED" }));
  });

  it("leaves at most 30 kB after ten stops and one done on a spec with 80 open criteria", async () => {
    const { repo, cwd } = shop(80);
    for (let stop = 0; stop < 10; stop++) {
      // The test fails at the third and the seventh stop, so the answer changes four times.
      repo.write(source(`price ${stop % 4 === 2 ? "+" : "*"} count /* ${stop} */`));
      await done({ cwd, atStop: true });
    }
    expect(repo.receipts().map(({ gate, outcome }) => `${gate} ${outcome}`)).toEqual(
      ["pass", "fail", "pass", "fail", "pass"].map((outcome) => `done ${outcome}`),
    );
    const { receipts } = await done({ cwd });
    expect(repo.receipts().slice(-2)).toEqual(receipts);
    const files = [...repo.files("receipts"), ".specscore/events.jsonl"];
    expect(files.reduce((sum, file) => sum + fs.statSync(repo.path(file)).size, 0)).toBeLessThanOrEqual(30_000);
  });

  it("comes with a receipt for a Feature that has bound tests, whatever map_by is", async () => {
    const id = "shop/cart#ac:totals";
    const { repo, cwd } = shop(1, {
      [CART]: featureText(["totals", "unclaimed"]),
      "cart.test.mjs": testFile(id),
      "other.test.mjs": testFile("shop/cart#ac:unclaimed"),
    });
    repo.commit(`Swap\n\nVerifies: ${id}`, source("count * price"));
    expect((await done({ cwd })).totals).toMatchObject({ proven: 2, failing: 0 });
    const { subjects } = await status({ cwd, subjects: ["shop/cart"] });
    expect(subjects).toMatchObject([{ freshness: "current", outcome: "pass", counts: { pass: 1, unmapped: 1 } }]);
  });
});

describe("accepting review items", () => {
  const reword = (repo, words) => repo.write({ "spec.md": specText(1).replace("the order added", words) });

  it("counts locally for exactly that change, needs a signature for CI, and is spent once merged", async () => {
    const key = newKey();
    const { repo, cwd } = shop(1, { "verdict.yaml": { ...SETTINGS, signers: [key.line] } });
    reword(repo, "any order");
    expect((await done({ cwd })).review).toMatchObject([{ what: "criterion_reworded" }]);
    for (const flags of [[], ["--yes"]]) {
      const refused = await repo.verdict("attest", "review", "--all", ...flags, "--json");
      expect([refused.code, refused.json.error.code]).toEqual([2, "NEEDS_PERSON"]);
    }
    await expect(attestReview({ cwd, confirm: async () => false })).rejects.toMatchObject({ code: "DECLINED" });

    // Nothing that an acceptance needs is in a cache.
    fs.rmSync(repo.path(".git/verdict/cache"), { recursive: true });
    expect((await attestReview({ cwd, confirm: yes })).items).toHaveLength(1);
    expect((await attestReview({ cwd, confirm: yes })).items).toEqual([]);
    expect(await done({ cwd })).toMatchObject({ done: true, approved: [{ by: "Test <test@example.com>" }] });
    await attestReview({ cwd, key: key.file, decision: "reject" });
    expect((await done({ cwd })).done).toBe(false);
    repo.write({ "receipts/signatures": null });
    expect((await done({ cwd, fresh: true })).done).toBe(false);
    await attestReview({ cwd, key: key.file });
    expect((await done({ cwd, fresh: true })).done).toBe(true);

    reword(repo, "no order");
    expect((await done({ cwd })).done).toBe(false);

    repo.commit("Undo", { "spec.md": specText(1) });
    repo.git("branch", "-f", "main");
    reword(repo, "any order");
    expect((await done({ cwd })).done).toBe(false);
  });

  it.skipIf(!findProgram("script") || process.platform !== "linux")(
    "shows them on a terminal, and lifts no failure",
    async () => {
      const { repo, cwd } = shop();
      reword(repo, "any order").write(source("price + count"));
      await done({ cwd });
      const command = `"${process.execPath}" "${CLI}" attest review --all`;
      const { status: code, stdout } = spawnSync("script", ["-qec", command, "/dev/null"], {
        cwd,
        input: "y\n",
        encoding: "utf8",
      });
      expect([code, stdout]).toEqual([
        0,
        expect.stringMatching(/Before:.*order added.*After:.*any order.*Accepted 1 item/s),
      ]);
      expect(await done({ cwd })).toMatchObject({ done: false, review: [], next: [{ do: "fix_code" }] });
      expect(answersIn(repo).map(({ outcome }) => outcome)).toEqual(["fail", "fail"]);
    },
  );

  it("never clears an outage, even with a signature", async () => {
    const key = newKey();
    const { repo, cwd } = shop(1, { "verdict.yaml": { signers: [key.line] } });
    const outage = { what: "service_unavailable", at: "verdict.yaml", why: "The database is down." };
    const edit = { ...outage, what: "settings_changed" };
    const project = await openProject({ cwd });
    for (const item of [outage, edit])
      signDecision(project.ledger, item, { decision: "approve" }, openSigner(key.file));
    const base = project.snapshots.commit(repo.git("rev-parse", "main"));
    expect(await splitAccepted(project, base, [outage, edit])).toMatchObject({ open: [outage], accepted: [edit] });
  });
});

describe("a criterion with no test", () => {
  it("is open in every command, also when the suite cannot run", async () => {
    const { repo, cwd } = shop(2);
    repo.commit("Claim\n\nVerifies: spec.md#ac-1, spec.md#ac-2");
    const verified = await repo.verdict("verify", "--all");
    expect([verified.code, verified.stdout]).toEqual([
      1,
      expect.stringContaining("partial (1 passed, 0 failed, 2 open)"),
    ]);
    expect(verified.stdout).toContain("specscore:verifies spec.md#ac-2");
    for (const command of ["show", "log", "status", "check", "report"]) {
      const { stdout } = await repo.verdict(command);
      expect(stdout, command).toMatch(/\bopen\b/);
      expect(stdout.replace(/0 fail(ed|ing)/, ""), command).not.toMatch(/error|failing|\bfail\b/i);
    }
    expect((await claims({ cwd })).claims).toMatchObject([
      { criterion: "spec.md#ac-1", by: expect.stringMatching(/^commit /), holds: true },
      { criterion: "spec.md#ac-2", holds: false, state: "open" },
    ]);

    repo.write({ "verdict.yaml": { ...SETTINGS, tests: [{ runner: "node", run: "node --no-such-flag --test" }] } });
    expect((await claims({ cwd })).claims[0]).toMatchObject({ holds: false, state: "unverified" });
    expect((await repo.verdict("verify", "--all", "--full")).stdout).toContain("fail (0 passed, 1 failed, 2 open)");
    expect((await status({ cwd })).totals).toMatchObject({ failing: 1, open: 2 });
    expect((await done({ cwd })).totals).toMatchObject({ failing: 1, open: 2 });
  });
});
