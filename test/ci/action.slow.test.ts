import { expect, it } from "vitest";
import { tempRepo } from "../support/repo.ts";
import { mockGitHub, review, TOKEN } from "./github.ts";
import { runAction } from "./runner.ts";

const event = { pull_request: { base: { ref: "main" } } };
const SPEC = "# Shop\n\n## Acceptance Criteria\n\n- AC-1: Doubles a price, says @owner in #12\n";
const TEST = `import assert from "node:assert";
import test from "node:test";
import { double } from "../src/price.mjs";
// Verifies: spec.md#ac-1
test("spec.md#ac-1 doubles", () => {
  assert.equal(process.env.GITHUB_STEP_SUMMARY, undefined);
  assert.equal(double(2), 4);
});
test("has no token", () => assert.ok(!JSON.stringify(process.env).includes("${TOKEN}")));
`;
const source = (factor) => `export function double(price) {\n  return price * ${factor};\n}\n`;

function branch(files, message = "Work", baseFiles = {}) {
  const origin = tempRepo({
    "spec.md": SPEC,
    "verdict.yaml": { doc: { include: ["spec.md"] }, tests: { runner: "node", run: "node --test" } },
    "src/price.mjs": source(2),
    "test/price.test.mjs": TEST,
    "test/fixtures/unused.txt": "1\n",
    ...baseFiles,
  });
  origin.git("switch", "--quiet", "--create", "work");
  origin.commit(message, files);
  return origin;
}

it("passes a sound branch, with the grade, the edit, the assertion and the changed fixture", async () => {
  const origin = branch({ "test/fixtures/unused.txt": "2\n" }, "Work\n\nVerifies: spec.md#ac-1");
  const { status, result, summary, sarif } = await runAction(origin.clone(), { event });
  expect([status, result, sarif.results]).toEqual([0, "done", []]);
  expect(summary).toMatch(
    /`@owner` in `#12` \| yes \| proven \|.*double.*`src\/price.mjs:1` \|.*`test\/price.test.mjs:7`/,
  );
  expect(summary).toContain("| `test/fixtures/unused.txt` | modified |");
});

it("fails a pushed regression, with an alert that has all that code scanning asks for", async () => {
  const origin = branch({ "src/price.mjs": source(3) });
  // git would take either tag for the base, which would leave no work to check.
  for (const name of ["main", "origin/main"]) origin.git("tag", name, "HEAD");
  const repo = origin.clone();
  const { status, result, summary, sarif } = await runAction(repo, {
    event: { repository: { default_branch: "main" } },
    env: { GITHUB_REF: "refs/heads/work" },
  });
  expect([status, result]).toEqual([1, "not-done"]);
  expect(summary).toMatch(/^## Not done.*\*\*fix code\*\* \| `spec.md#ac-1`/s);
  expect(sarif.results[0]).toMatchObject({
    ruleId: "not-done",
    locations: [{ physicalLocation: { region: { startLine: 7, startColumn: 1, endLine: 7, endColumn: 30 } } }],
    partialFingerprints: { primaryLocationLineHash: expect.stringMatching(/^[0-9a-f]+:1$/) },
  });
  for (const rule of sarif.tool.driver.rules) expect(rule.fullDescription.text).toContain(rule.help.text);
});

it("fails a moved goal, unless the workflow leaves that to the reviewer", async () => {
  const repo = branch({ "package.json": {}, "vitest.config.js": "export default {};\n" }).clone();
  expect(await runAction(repo, { event })).toMatchObject({ status: 3, result: "needs-review" });
  const { status, summary, sarif } = await runAction(repo, { event, inputs: { "fail-on-review": "false" } });
  expect([status, sarif.results[0].level]).toEqual([0, "warning"]);
  expect(summary).toMatch(/To review \(1\).*`vitest.config.js`/s);
});

it("fails, and says so in the summary, when there is no answer", async () => {
  const shallow = branch({ "src/price.mjs": source(3) }).clone("--depth=1");
  expect(await runAction(shallow, { event, inputs: { "fail-on-review": "false" } })).toMatchObject({
    ...{ status: 2, result: "refused", sarif: undefined },
    summary: expect.stringContaining("could not answer"),
  });
});

/** The job of a pull request whose latest commit a maintainer has approved. */
async function approvedJob(repo) {
  const head = repo.git("rev-parse", "HEAD");
  const github = await mockGitHub(head, { reviews: [review("maintainer", "APPROVED", head)] });
  const run = (inputs) => runAction(repo, { event: github.event, env: github.env, token: TOKEN, inputs });
  return { run, state: github.state };
}

it("shows an updated snapshot and fixture in words, and lets a reviewer clear them for this job alone", async () => {
  const rows = (last) => [...Array(40).keys()].map((n) => `row ${n} of the receipt, unchanged\n`).join("") + last;
  const snapshot = (word) => `${word} Ltd\n${rows(`Thanks from ${word}\n`)}`;
  const files = (word) => ({
    "src/receipt.mjs": `export const name = () => "${word}";\nexport const receipt = () => ${JSON.stringify(snapshot(word))};\n`,
    "test/__snapshots__/receipt.snap": snapshot(word),
    "test/fixtures/name.txt": word,
  });
  const test = `import assert from "node:assert";
import fs from "node:fs";
import test from "node:test";
import { name, receipt } from "../src/receipt.mjs";
test("prints", () => {
  assert.equal(receipt(), fs.readFileSync("test/__snapshots__/receipt.snap", "utf8"));
  assert.equal(name(), fs.readFileSync("test/fixtures/name.txt", "utf8"));
});
`;
  const repo = branch(files("Store"), "Rename", { ...files("Shop"), "test/receipt.test.mjs": test }).clone();
  const { run, state } = await approvedJob(repo);

  state.failing = "reviews";
  const open = await run();
  expect([open.status, open.result]).toEqual([3, "needs-review"]);
  expect(open.summary).toMatch(/^## Needs a person.*\n\n> The reviews could not be read \(HTTP 500.*To approve, /);
  expect(open.summary).toMatch(
    /^-Shop Ltd\n\+Store Ltd$.*^-Thanks from Shop\n\+Thanks from Store$.*^-Shop$.*^\+Store$/ms,
  );

  state.failing = undefined;
  const cleared = await run();
  expect([cleared.status, cleared.result, cleared.sarif.results]).toEqual([0, "done", []]);
  expect(cleared.summary).toMatch(/^## Done.*Approved by `maintainer`.*\+Store Ltd/s);
  expect(repo.receipts().findLast(({ gate }) => gate === "done")).toMatchObject({ outcome: "blocked", approved: [] });
});

it("lets no approval clear a failure or an outage", async () => {
  const broken = await approvedJob(branch({ "src/price.mjs": source(3), "vitest.config.js": "{}" }).clone());
  expect(await broken.run()).toMatchObject({ status: 1, result: "not-done" });

  const settings = { "verdict.yaml": { tests: { runner: "node", run: "node --test", ready: "false" } } };
  const outage = await approvedJob(branch({ "vitest.config.js": "{}" }, "Work", settings).clone());
  const { status, summary } = await outage.run({ "fail-on-review": "false" });
  expect([status, summary]).toEqual([3, expect.stringMatching(/^## Needs a service: 2 items.*Approved \(1\)/s)]);
});
