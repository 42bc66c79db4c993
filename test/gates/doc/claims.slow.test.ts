import { describe, expect, it } from "vitest";
import { tempRepo } from "../../support/repo.ts";

const MAIN = "openspec/specs/cart/spec.md";
const requirement = (title, statement) =>
  `### Requirement: ${title}\n${statement}\n\n#### Scenario: ${title}\n- **WHEN** a shopper acts\n- **THEN** ${title} works\n\n`;
const ITEMS = requirement("Items", "A cart SHALL hold 50 items.");
const TAX = requirement("Tax", "The total SHALL have tax.");
const TESTS = 'import { test } from "node:test";\ntest("one", () => {});\ntest("two", () => {});\n';

describe("an OpenSpec project", () => {
  it("answers for ticked and archived changes, whatever its settings list", async () => {
    const repo = tempRepo({
      "verdict.yaml": {
        tests: { runner: "node", run: "node --test" },
        doc: { include: ["openspec/specs/**/spec.md"] },
      },
      [MAIN]: ITEMS,
      "test/cart.test.mjs": TESTS,
    });
    repo.git("checkout", "-qb", "tax");
    const change = (folder) => ({
      [`openspec/changes/${folder}/specs/cart/spec.md`]: `## ADDED Requirements\n${TAX}`,
      [`openspec/changes/${folder}/tasks.md`]: "- [x] 1.1 Add tax\n- [ ] 1.2 Archive the change\n",
    });
    const steps = async () => (await repo.verdict("done", "--json")).json.next.map((step) => `${step.do} ${step.at}`);
    repo.write(change("add-tax"));
    expect(await steps()).toEqual(["write_test openspec/changes/add-tax/specs/cart/spec.md:5"]);
    expect((await repo.verdict("criteria", "add-tax")).stdout).toContain("1 criterion");
    const initialised = (await repo.verdict("init", "--no-trial")).stdout;
    expect(initialised).toContain('Add "openspec/changes/*/specs/**/spec.md"');
    expect(initialised).toMatch(/1 criterion is ticked or claimed already: 1 open.*\n?$/);

    repo.git("clean", "-fdq", "openspec");
    repo.write({ ...change("archive/2026-01-02-add-tax"), [MAIN]: ITEMS.replace("50", "500") + TAX });
    const { next, review } = (await repo.verdict("done", "--json")).json;
    expect(next.map((step) => `${step.do} ${step.at}`)).toEqual([`write_test ${MAIN}:11`]);
    expect(review).toMatchObject([{ what: "criterion_reworded", after: expect.stringContaining("500 items") }]);
    expect((await repo.verdict("report")).stdout).toContain("| cart | 1 open |");
    expect((await repo.verdict("report", "--format", "html")).stdout).toContain("ticked or claimed, and has no test.");
  });

  it("shows a scenario that is archived and reworded at once with its words before and after", async () => {
    const delta = "specs/cart/spec.md";
    const repo = tempRepo({
      "verdict.yaml": { doc: { include: ["openspec/specs/**/spec.md", "openspec/changes/*/specs/**/spec.md"] } },
      [MAIN]: ITEMS,
      [`openspec/changes/add-tax/${delta}`]: `## ADDED Requirements\n${TAX}`,
    });
    repo.git("rm", "-rq", "openspec/changes");
    repo.write({
      [`openspec/changes/archive/2026-01-02-add-tax/${delta}`]: `## ADDED Requirements\n${TAX}`,
      [MAIN]: ITEMS + TAX.replace("Tax works", "Tax is rounded"),
    });
    const { review } = (await repo.verdict("done", "--json")).json;
    expect(review).toMatchObject([{ what: "criterion_reworded", after: expect.stringContaining("is rounded") }]);
  });
});

describe("init", () => {
  it("covers Kiro in the root and in packages, and counts ticks that git ignores", async () => {
    const spec = "### Requirement 1\n#### Acceptance Criteria\n1. WHEN a THEN it SHALL add\n";
    const repo = tempRepo({
      ".gitignore": "/.kiro\n",
      ".kiro/specs/v2/tax/requirements.md": spec,
      ".kiro/specs/v2/tax/tasks.md": "- [x] 1. Add\n  - _Requirements: 1.1_\n",
      "apps/web/.kiro/specs/cart/requirements.md": spec,
    });
    expect((await repo.verdict("init", "--no-trial", "--json")).json.claims).toMatchObject({ total: 1, open: 1 });
    repo.write({ "apps/api/.kiro/specs/cart/bugfix.md": "### Expected Behavior\n2.1 WHEN a THEN b\n" });
    expect((await repo.verdict("criteria", "--json")).json.criteria).toHaveLength(3);
  });
});

describe("status --claims", () => {
  it("gives each claim's words, and names the task that holds other ticked work back", async () => {
    const repo = tempRepo({
      "verdict.yaml": { doc: { include: ["specs/*/spec.md"] } },
      "specs/cart/spec.md": "## Requirements\n- **FR-001**: Adds\n- **FR-002**: Removes\n- **FR-003**: Empties\n",
      "specs/cart/tasks.md": "- [x] T1 FR-001\n- [x] T2 FR-002\n- [ ] T3 FR-002\n- [ ] T4 FR-003\n",
    });
    const { stdout } = await repo.verdict("status", "--claims");
    expect(stdout).toMatch(
      /^specs\/cart\/spec.md, claimed in specs\/cart\/tasks.md\n {2}open +fr-001 .*Adds\n1 claim:/,
    );
    expect(stdout).toContain("1 criterion has only some tasks ticked. Still open: specs/cart/tasks.md:3\n");
    expect((await repo.verdict("bind", "FR-0002")).stderr).toContain("The nearest are:\n  fr-002\n");
  });
});

describe("a second spec with an FR-001", () => {
  it("says which tests no longer bind by that id, and its commands settle it", async () => {
    const feature = (name) => ({
      [`specs/${name}/spec.md`]: `## Requirements\n- **FR-001**: It has a ${name}\n`,
      [`specs/${name}/tasks.md`]: "- [x] T1 FR-001\n",
      [`${name}.mjs`]: `export const ${name} = (n) => n * 2;\n`,
      [`test/${name}.test.mjs`]: `import assert from "node:assert";\nimport test from "node:test";\nimport { ${name} } from "../${name}.mjs";\ntest("FR-001 ${name}", () => assert.equal(${name}(2), 4));\n`,
    });
    const settings = { tests: { runner: "node", run: "node --test" }, doc: { include: ["specs/*/spec.md"] } };
    const repo = tempRepo({ "verdict.yaml": settings, ...feature("cart") });
    repo.write(feature("tax"));
    const { next, review } = (await repo.verdict("done", "--json")).json;
    expect(next.map(({ run }) => run)).toEqual([
      "verdict bind specs/tax/spec.md#fr-001 'test/tax.test.mjs::FR-001 tax'",
    ]);
    expect(review[0].why).toContain("verdict bind specs/cart/spec.md#fr-001 test/cart.test.mjs:4");
    await repo.verdict("bind", "specs/tax/spec.md#fr-001", "test/tax.test.mjs::FR-001 tax");
    await repo.verdict("bind", "specs/cart/spec.md#fr-001", "test/cart.test.mjs:4");
    expect((await repo.verdict("done")).stdout).toMatch(/^Done: 1 claim holds/);
  });
});

describe("branches that bind neighbouring criteria", () => {
  it("merge, and bind --fix resolves the conflict where git is told not to keep both sides", async () => {
    const repo = tempRepo({
      "verdict.yaml": { doc: { include: ["cart/spec.md"] } },
      "cart/spec.md": "## Acceptance Criteria\n- AC-1: Adds\n- AC-2: Removes\n",
      "test/cart.test.mjs": TESTS,
    });
    for (const [branch, id] of [
      ["a", "AC-1"],
      ["b", "cart#ac-2"],
    ]) {
      repo.git("checkout", "-qb", branch, "main");
      await repo.verdict("bind", id, "test/cart.test.mjs::one");
      repo.commit(`Bind ${id}`);
    }
    const bound = async () => (await repo.verdict("criteria", "--json")).json.criteria.map(({ tests }) => tests.length);
    repo.git("merge", "--no-edit", "a");
    expect(await bound()).toEqual([1, 1]);

    repo.git("reset", "--hard", "HEAD^");
    repo.write({ ".git/info/attributes": "verdict.bindings.yaml merge=text\n" });
    expect(() => repo.git("merge", "--no-edit", "a")).toThrow();
    expect((await repo.verdict("bind", "--fix")).stdout).toContain("Resolved the conflict");
    expect(await bound()).toEqual([1, 1]);
  });
});
