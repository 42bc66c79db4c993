import { describe, expect, it } from "vitest";
import { tempRepo } from "../../support/repo.ts";

const [MAIN, DELTA] = ["openspec/specs/cart/spec.md", "openspec/changes/add-tax/specs/cart/spec.md"];
const FILE = "verdict.bindings.yaml";
const scenario = (title, outcome) => `#### Scenario: ${title}\n- **WHEN** a shopper acts\n- **THEN** ${outcome}\n`;
const [ADDS, TAX] = [scenario("Adding", "the cart holds one"), scenario("Taxing", "the total has tax")];
const requirement = (title, ...scenarios) =>
  `### Requirement: ${title}\nThe cart SHALL work.\n\n${scenarios.join("\n")}`;
const spec = (...requirements) => `# Cart\n\n## Requirements\n\n${requirements.join("\n")}`;
const tests = (...lines) =>
  `import { test } from "node:test";\nimport assert from "node:assert";\n${lines.join("\n")}\n`;
const passing = (name, value) => `test("${name}", () => assert.ok(${value}));`;

function cartRepo(files = {}) {
  return tempRepo({
    "verdict.yaml": { tests: { runner: "node", run: "node --test" }, doc: { include: ["openspec/**/spec.md"] } },
    [MAIN]: spec(requirement("Items", ADDS)),
    "test/cart.test.mjs": tests(passing("adds", 1), passing("taxes", 2)),
    "test/slow.test.mjs": tests('test("red", () => assert.fail("unrelated"));'),
    ...files,
  });
}
const ids = async (repo, subject) =>
  (await repo.verdict("criteria", subject, "--json")).json.criteria.map(({ id }) => id);
const verify = async (repo, ...words) =>
  (await repo.verdict("verify", ...words, "--no-prove", "--json")).json.receipts[0];
const verdicts = ({ criteria }) => criteria.map(({ verdict }) => verdict);

describe("verdict bind", () => {
  it("binds with no edit, runs only the bound file, and follows a retitle and a moved test", async () => {
    const repo = cartRepo();
    const [adds] = await ids(repo, MAIN);
    expect((await repo.verdict("verify", MAIN)).stderr).not.toContain("Running");
    expect((await repo.verdict("bind", adds, "test/cart.test.mjs::add")).stderr).toContain(
      "test/cart.test.mjs::adds\n",
    );
    expect((await repo.verdict("bind", `${MAIN}#addin`, "test/cart.test.mjs:3")).stderr).toContain(
      `nearest are:\n  ${adds}`,
    );
    expect((await repo.verdict("bind", `${MAIN}#adding`, "test/cart.test.mjs:3")).code).toBe(0);
    expect(await verify(repo, MAIN)).toMatchObject({ outcome: "pass", findings: [] });
    expect((await verify(repo, MAIN, "--full")).findings).toMatchObject([
      { summary: expect.stringContaining("unrelated") },
    ]);

    repo.write({ [MAIN]: spec(requirement("Things", ADDS)), "test/cart.test.mjs": null });
    repo.write({ "test/shop.test.mjs": tests(passing("puts one in", 1)) });
    const receipt = await verify(repo, MAIN);
    expect(receipt.criteria).toMatchObject([{ verdict: "pass", aliases: [adds] }]);
    expect((await repo.verdict("log", adds, "--json")).json.decisions.map(({ id }) => id)).toEqual([
      receipt.criteria[0].id,
      adds,
      adds,
    ]);
    expect((await repo.verdict("bind", "--fix", "--json")).json).toMatchObject({ followed: { length: 2 }, dead: [] });
    expect(repo.read(FILE)).toContain("test/shop.test.mjs::puts one in");
    expect((await repo.verdict("tests", "shop", "--json")).json.tests).toMatchObject([
      { line: 3, criteria: [receipt.criteria[0].id] },
    ]);

    repo.write({ "test/shop.test.mjs": tests(passing("other", 3)) });
    expect(verdicts(await verify(repo, MAIN))).toEqual(["error"]);
    expect(await repo.verdict("bind", "--fix")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("no such test"),
    });
    expect((await repo.verdict("bind", "--remove", adds, "--json")).json.tests).toEqual([]);
  });

  it("gives a next step that works for a criterion that is gone, or is given as a subject", async () => {
    const repo = cartRepo({ [MAIN]: spec(requirement("Items", ADDS, TAX)) });
    const [adds, tax] = await ids(repo, MAIN);
    for (const command of ["show", "status"]) {
      expect(await repo.verdict(command, adds)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(`is a criterion. Name its subject, ${MAIN}, or run "verdict log ${adds}"`),
      });
    }
    await repo.verdict("bind", tax, "test/cart.test.mjs::taxes");
    repo.write({ [MAIN]: spec(requirement("Items", ADDS)) });
    expect((await repo.verdict("bind", "--fix", "--json")).json.dead).toMatchObject([
      { message: `${FILE} names ${tax}, but there is no such criterion.` },
    ]);
  });

  it("holds a reworded criterion until its test changes or it is bound again", async () => {
    const repo = cartRepo();
    const [adds] = await ids(repo, MAIN);
    const reword = (outcome) => repo.write({ [MAIN]: spec(requirement("Items", scenario("Adding", outcome))) });
    await repo.verdict("bind", adds, "test/cart.test.mjs::adds");
    reword("the cart holds none");
    expect((await verify(repo, MAIN)).criteria).toMatchObject([
      { verdict: "error", justification: expect.stringContaining("suspect") },
    ]);
    repo.write({ "test/cart.test.mjs": tests(passing("adds", 4)) });
    expect(verdicts(await verify(repo, MAIN))).toEqual(["pass"]);
    reword("the cart holds two");
    await repo.verdict("bind", "--fix");
    expect(verdicts(await verify(repo, MAIN))).toEqual(["error"]);
    await repo.verdict("bind", adds);
    expect(verdicts(await verify(repo, MAIN))).toEqual(["pass"]);
  });
});

it("shares bindings and decisions with a delta, and keeps them when it is archived", async () => {
  const looks = scenario("Looks", "it is pretty");
  const repo = cartRepo({ [DELTA]: `## MODIFIED Requirements\n\n${requirement("Items", ADDS, TAX, looks)}` });
  const [[adds], [, tax, pretty]] = [await ids(repo, MAIN), await ids(repo, DELTA)];
  await repo.verdict("bind", adds, "test/cart.test.mjs::adds");
  repo.write({ "test/cart.test.mjs": tests(passing("adds", 1), `// verifies: ${tax}`, passing("taxes", 2)) });
  expect((await repo.verdict("attest", pretty, "--not-testable", "--yes")).code).toBe(2);
  await repo.verdict("attest", pretty, "--not-testable", "--note", "A matter of taste", "--yes");
  expect(verdicts(await verify(repo, DELTA))).toEqual(["pass", "pass", "deferred"]);

  repo.write({ [DELTA.replace("add-tax", "archive/2026-01-02-add-tax")]: repo.read(DELTA), [DELTA]: null });
  repo.write({ [MAIN]: spec(requirement("Items", ADDS, TAX, looks)) });
  const { stdout } = await repo.verdict("verify", MAIN, "--no-prove");
  expect(stdout).toMatch(/2 passed.*\n(.*\n)*.*waived.*\n.*A matter of taste/);
  expect((await repo.verdict("status", "--json")).json).toMatchObject({
    subjects: [{ subject: MAIN, freshness: "current" }],
    totals: { passing: 2, failing: 0, waived: 1, open: 0 },
  });
  expect((await repo.verdict("log", `${MAIN}#taxing`, "--json")).json.receipts.map(({ subject }) => subject)).toEqual([
    MAIN,
    DELTA,
  ]);
  expect((await repo.verdict("criteria", "--json")).json.dead).toEqual([]);
});

it("verifies one criterion without making its spec pass, and folds the specs that nobody has bound", async () => {
  const others = ["a", "b", "c", "d"].map((name) => [
    `openspec/specs/${name}/spec.md`,
    spec(requirement(name, scenario(name, name))),
  ]);
  const repo = cartRepo({
    [MAIN]: spec(requirement("Items", ADDS, TAX)),
    "test/cart.test.mjs": tests(passing(`${MAIN}#adding`, 1)),
    "test/slow.test.mjs": tests(passing(`${MAIN}#taxing`, 0)),
    ...Object.fromEntries(others),
  });
  const one = await repo.verdict("verify", `${MAIN}#adding`, "--no-prove");
  expect(one).toMatchObject({ code: 0, stderr: expect.not.stringContaining("slow.test") });
  expect((await repo.verdict("check", MAIN)).stdout).toContain("only some of its criteria");
  const all = await repo.verdict("verify", "--all", "--no-prove");
  expect(all.code).toBe(2);
  expect(all.stderr.split("\n").filter((line) => line.includes("no test is bound"))).toHaveLength(1);
  expect((await repo.verdict("status")).stdout).toMatch(
    /\n4 specs with no test bound.*\nCriteria: 1 passing, 1 failing, 4 open.\n$/,
  );
});
