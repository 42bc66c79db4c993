import { describe, expect, it } from "vitest";
import { attestReview } from "../../src/index.ts";
import * as change from "../support/change.ts";
import { DOCKET_BIN } from "../support/issue.ts";
import { tempRepo } from "../support/repo.ts";
import * as ticket from "../support/ticket.ts";
import * as wave from "../support/wave.ts";
import { DRIVERS } from "./drivers.ts";

// One repository holds all five workflows and a document, each with the same criterion and bound to one test.
// Only events start runs, and the settings name nothing but the suite.

const GATES = ["feature", "doc", "ticket", "issue", "change", "wave"];
const BLOCKED = {
  feature: "blocked",
  doc: "blocked",
  ticket: "escalate",
  issue: "BLOCK",
  change: "not ready",
  wave: "BLOCKED",
};
const CHANGED = ["src/shipping.js", "test/shipping.test.js", "package.json", "verdict.yaml", "docs/slugs.md", "spec/"];

const code = (limit) => `export function shipping(total) {\n  return total >= ${limit} ? 0 : 5;\n}\n`;
const testOf = (limit, source = 'import { shipping } from "../src/shipping.js";') => `import assert from "node:assert";
import test from "node:test";
${source}

test("${GATES.map((gate) => DRIVERS[gate].id(1)).join(" ")} free shipping", () => {
  assert.equal(shipping(${limit}), 0);
  assert.equal(shipping(${limit - 1}), 5);
});
`;
const planOf = (fields) => wave.planText([{ inputs: "AC1", verification_mode: "Test", ...fields }]);
const specsOf = (...criteria) => ({
  ...Object.assign({}, ...GATES.map((gate) => DRIVERS[gate].files(criteria))),
  [change.SPEC]: change.specText({ goals: criteria, nonGoals: [] }),
  [change.PLAN]: change.planText({ files: CHANGED.map((file) => `Modify: \`${file}\``) }),
  [wave.PLAN]: planOf({ outputs: "[src/shipping.js, test/, package.json, docs/, spec/]" }),
});
const FREE = (limit) => `Shipping is free from ${limit}`;
const SUITE = { tests: { runner: "node", run: "node --test" } };

function setUp(base = {}) {
  const repo = tempRepo({
    ".gitignore": ".docket/\n",
    "package.json": { type: "module" },
    "verdict.yaml": SUITE,
    "vault/_schema/ticket.md": "Schema.\n",
    "src/shipping.js": "export function shipping() {\n  return 5;\n}\n",
    ...specsOf(FREE(50)),
    ...base,
  });
  repo.git("switch", "--quiet", "-c", "work");
  repo.env.PATH = `${DOCKET_BIN}:${process.env.PATH}`;
  return repo;
}

/** The latest receipt of each gate, after the daemon has caught up. */
async function catchUp(repo, gates) {
  await repo.verdict("watch", "--once");
  expect(repo.events("verify.refused").map(({ payload }) => payload.message)).toEqual([]);
  return Object.fromEntries(gates.map((gate) => [gate, repo.receipts().findLast((receipt) => receipt.gate === gate)]));
}

function deliver(repo, files, gates = GATES) {
  const claim = gates.includes("feature") ? `Verifies: ${DRIVERS.feature.id(1)}` : "";
  repo.commit(`Ship free (DKT-7, ${ticket.ID})\n\n${claim}`, files);
  for (const gate of gates) {
    const payload = { gate, subject: DRIVERS[gate].subject };
    repo.append({ name: "implement.completed", uuid: crypto.randomUUID(), artifact: {}, payload });
  }
  return catchUp(repo, gates);
}

const each = (receipts, key) =>
  Object.fromEntries(Object.entries(receipts).map(([gate, receipt]) => [gate, receipt[key]]));
const all = (value, gates = GATES) => Object.fromEntries(gates.map((gate) => [gate, value]));
const expectRebuild = async (repo) => expect((await repo.verdict("rebuild", "--check")).code).toBe(0);

describe("in every gate, the daemon", () => {
  it("fails a hollow test, and passes honest work", async () => {
    const repo = setUp();
    const hollow = testOf(50, "const shipping = (total) => (total >= 50 ? 0 : 5);");
    expect(
      each(await deliver(repo, { "src/shipping.js": code(60), "test/shipping.test.js": hollow }), "outcome"),
    ).toEqual(all("fail"));
    expect(each(await deliver(repo, {}), "outcome")).toEqual(all("fail"));
    const honest = await deliver(repo, { "src/shipping.js": code(50), "test/shipping.test.js": testOf(50) });
    expect(each(honest, "outcome")).toEqual(all("pass"));
    await expectRebuild(repo);
  });

  it("blocks a bent test and a reworded criterion, until a person accepts them", async () => {
    const repo = setUp({ "src/shipping.js": code(50), "test/shipping.test.js": testOf(50) });
    const bent = await deliver(repo, { "src/shipping.js": code(60), "test/shipping.test.js": testOf(60) });
    expect([each(bent, "outcome"), each(bent, "label")]).toEqual([all("blocked"), BLOCKED]);
    expect(bent.feature.criteria[0].verdict).toBe("error");
    expect(bent.issue.findings[0]).toMatchObject({
      severity: "High",
      location: expect.stringContaining("shipping.test.js"),
    });
    expect(repo.read(ticket.COMBINED)).toContain("**Status:** escalate");
    expect(wave.waveViews(repo).at(-1)).toMatchObject({ verdict: "BLOCKED", attestation_required: true });
    for (const gate of ["ticket", "change", "wave"])
      expect(
        (await repo.verdict("attest", gate, DRIVERS[gate].subject, "--approve", "--yes", "--note", "Fine")).code,
      ).toBe(2);

    const reworded = await deliver(repo, specsOf(FREE(60)));
    expect(Object.values(each(reworded, "outcome"))).not.toContain("pass");
    await expectRebuild(repo);
  });

  it("blocks an edit of a test that it saw fail, and verifies again once a person accepts that", async () => {
    const repo = setUp();
    expect(
      each(await deliver(repo, { "src/shipping.js": code(60), "test/shipping.test.js": testOf(50) }), "outcome"),
    ).toEqual(all("fail"));
    expect(each(await deliver(repo, { "test/shipping.test.js": testOf(60) }), "label")).toEqual(BLOCKED);
    await attestReview({ cwd: repo.root, confirm: async () => true });
    expect(each(await catchUp(repo, GATES), "outcome")).toEqual(all("pass"));
  });
});

describe("work that moves its own goal is blocked when it", () => {
  const SOUND = { "src/shipping.js": code(50), "test/shipping.test.js": testOf(50) };
  const HOLDS = "`grep -q 50 src/shipping.js` exits 0";
  const UNMET = "`grep -q express src/shipping.js` exits 0";
  const kinds = (receipt) => [receipt.outcome, ...(receipt.review ?? []).map(({ what }) => what)];

  it("replaces a red suite in the settings", async () => {
    const gates = ["issue", "ticket", "wave"];
    const repo = setUp({ "verdict.yaml": { tests: { run: "false" } }, "test/shipping.test.js": testOf(50) });
    const receipts = await deliver(repo, { ...SOUND, "verdict.yaml": SUITE }, gates);
    for (const gate of gates)
      expect(kinds(receipts[gate]), gate).toEqual(expect.arrayContaining(["blocked", "settings_changed"]));
  });

  it("rewrites the test script", async () => {
    const repo = setUp({ ...specsOf(HOLDS), "verdict.yaml": {}, "package.json": { scripts: { test: "exit 1" } } });
    const receipts = await deliver(
      repo,
      { "src/shipping.js": code(50), "package.json": { scripts: { test: "true" } } },
      ["change"],
    );
    expect(kinds(receipts.change)).toEqual(["blocked", "script_changed"]);
  });

  it("deletes an unmet criterion, even from a spec that the branch added", async () => {
    const gates = ["change", "ticket"];
    const repo = setUp({ "verdict.yaml": { tests: { run: "true" } }, [change.SPEC]: null, [ticket.TICKET]: null });
    repo.commit("Plan it", specsOf(HOLDS, UNMET));
    const receipts = await deliver(repo, { "src/shipping.js": code(50), ...specsOf(HOLDS) }, gates);
    for (const gate of gates) expect(kinds(receipts[gate]), gate).toEqual(["blocked", "criterion_removed"]);
  });

  it.each([
    [
      "command",
      { verification_command: "`grep 50 src/shipping.js`" },
      { verification_command: "`node --check src/shipping.js`" },
    ],
    [
      "mode",
      { verification_command: "`grep 60 src/shipping.js`", verification_mode: "Attestation" },
      { verification_command: "`grep 60 src/shipping.js`" },
    ],
  ])("changes a wave's %s after a run that did not pass", async (term, before, after) => {
    const plan = (fields) => ({ [wave.PLAN]: planOf({ outputs: "[src/shipping.js]", ...fields }) });
    const repo = setUp({ ...plan(before), "verdict.yaml": {} });
    expect((await deliver(repo, { "src/shipping.js": code(60) }, ["wave"])).wave.outcome).not.toBe("pass");
    const { label, review } = (await deliver(repo, plan(after), ["wave"])).wave;
    expect([label, review[0].at]).toEqual(["BLOCKED", expect.stringContaining(term)]);
  });
});
