import { generateKeyPairSync } from "node:crypto";
import { expect, it } from "vitest";
import { receiptPath } from "../../src/ledger/paths.ts";
import { sealReceipt } from "../../src/ledger/receipt.ts";
import { featurePath } from "../api/report/support.ts";
import { shop } from "../execution/reuse/support.ts";
import { featureText, passingRepo } from "../support/feature.ts";
import { tempRepo } from "../support/repo.ts";
import { runWorkflow } from "./workflow.ts";

const verdictsIn = (repo) =>
  repo
    .receipts()
    .map(({ subject, outcome, inputs, criteria }) => ({
      subject,
      outcome,
      inputs,
      criteria: criteria.map(({ id, verdict, by }) => [id, verdict, by]),
    }))
    .sort((a, b) => a.subject.localeCompare(b.subject));

it("gives from four shards in four clones the verdicts of one run, though one fails and one refuses", async () => {
  const slugs = ["a", "b", "c", "d", "e", "f", "g"];
  const checks = Object.fromEntries(slugs.map((slug) => [`${slug}#ac:works`, slug === "b" ? "false" : "echo fine"]));
  delete checks["c#ac:works"];
  const origin = tempRepo({
    "verdict.yaml": { checks, feature: { map_by: ["commits", "tests"] } },
    ...Object.fromEntries(slugs.map((slug) => [featurePath(slug), featureText(["works"])])),
  });
  const base = origin.commit("Claim what nothing can decide\n\nVerifies: c#ac:works");
  const { shards, repo, failed, summary } = runWorkflow(origin, base);
  await origin.verdict("verify", "--all", "--no-judge");

  expect(shards.map((shard) => shard.failed)).toEqual([[], ["Verify this shard: 1"], ["Verify this shard: 2"], []]);
  expect(verdictsIn(repo).map(({ subject }) => subject)).toEqual(["a", "b", "d", "e", "f", "g"]);
  expect(verdictsIn(repo)).toEqual(verdictsIn(origin));
  expect((await repo.verdict("check", "--json")).json).toEqual((await origin.verdict("check", "--json")).json);
  expect(failed).toEqual(["Check every criterion: 1", "Require every shard: 1"]);
  expect(summary).toContain("| `b#ac:works` | no verdict | **fail** |");
});

it("passes and signs a sound branch, with empty shards and a policy that commits receipts", async () => {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const origin = passingRepo({ signers: [publicKey.export({ type: "spki", format: "pem" })] });
  const base = origin.commit("Publish runs", {
    "specscore.yaml": { publication: { default: { actions: ["stage", "commit"] } } },
  });
  const { failed, summary, sign } = runWorkflow(origin, base);
  expect(failed).toEqual([]);
  expect(summary).toContain("1 subject current and passing.");
  const signing = sign(privateKey.export({ type: "pkcs8", format: "pem" }));
  expect([signing.failed, (await signing.repo.verdict("check", "--signed")).code]).toEqual([[], 0]);
});

it("is not misled by a passing receipt that the branch wrote by hand", async () => {
  const origin = passingRepo({ views: "off" });
  const base = origin.git("rev-parse", "HEAD");
  origin.commit("Break the cart", { "src/cart.js": "" });
  const [{ digest, ...real }] = (await origin.verdict("verify", "shop/cart", "--json")).json.receipts;
  const criteria = real.criteria.map((decision) => ({ ...decision, verdict: "pass" }));
  const passed = { outcome: "pass", label: "pass", criteria, finished_at: "2999-01-01T00:00:00.000Z" };
  const forged = sealReceipt({ ...real, ...passed, id: "handwritten", parents: [digest] });
  origin.commit("Keep the receipts", { [receiptPath(forged)]: forged });
  expect((await origin.verdict("check")).code).toBe(0);

  const { failed, summary } = runWorkflow(origin, base);
  expect(failed).toContain("Check every criterion: 1");
  expect(summary).toContain("| `shop/cart#ac:adds` | **fail** |");
});

it("divides by the durations in committed receipts, and passes only with every shard", async () => {
  const files = (testFile) => ({
    "test/a.test.js": testFile(
      "a",
      'await new Promise((end) => setTimeout(end, 1500)); assert.equal(require("../src/a.js"), 1)',
    ),
  });
  const { repo, run, ran } = shop({ names: ["a", "b", "c"], files });
  await run();
  repo.commit("Change what every test depends on", { "package.json": {} });
  const united = repo.clone();
  const checks = [];
  const division = [];
  for (const shard of ["1/2", "2/2"]) {
    const job = repo.clone();
    await job.verdict("verify", "--all", "--shard", shard);
    division.push(ran());
    checks.push((await united.write(job.contents("receipts")).verdict("check")).code);
  }
  expect({ division, checks }).toEqual({ division: [["a"], ["b", "c"]], checks: [1, 0] });
});
