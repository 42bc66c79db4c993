import { describe, expect, it } from "vitest";
import { DOC, DOC_TEXT, docRepo } from "../../support/doc.ts";
import { CART, featureText } from "../../support/feature.ts";
import { scriptedJudge } from "../../support/judge.ts";
import { tempRepo } from "../../support/repo.ts";

const SCENARIO = "### Requirement: A\nIt SHALL.\n#### Scenario: Works well\n- **THEN** it works\n";
const decided = ({ json }) => json.receipts[0].criteria.map(({ verdict, by }) => `${verdict}/${by}`);
const planned = async (repo, ...words) =>
  (await repo.verdict("verify", ...words, "--dry-run", "--json")).json.plans.map(
    ({ gate, subject }) => `${gate} ${subject}`,
  );

describe("the doc gate", () => {
  it("verifies an ignored spec with an odd path, from a subfolder, with no commit", async () => {
    const file = "my notes/café [v2].md";
    const repo = tempRepo().write({ [file]: DOC_TEXT, ".gitignore": "my notes/\n", "src/cart.js": "cart" });
    const { code, json } = await repo.verdict("-C", "src", "verify", "../my notes", "--json");
    expect([code, json.receipts[0].criteria[0].id]).toEqual([0, "my%20notes/café%20%5Bv2%5D.md#ac-1"]);
    expect((await repo.verdict("check")).code).toBe(0);
    expect((await repo.verdict("-C", "src", "check", file)).code).toBe(0);
    repo.write({ [file]: DOC_TEXT.replace("-q cart", "-q basket").replace("[ ]", "[x]") });
    expect((await repo.verdict("check")).stdout).toContain("stale");
    expect(decided(await repo.verdict("verify", "--stale", "--json"))).toEqual(["fail/check"]);
  });

  it("judges in a shallow clone with the claims that it has, carries, and never judges a gap", async () => {
    const judge = scriptedJudge({ verdict: "pass", justification: "seen", evidence: ["src/cart.js:1"] });
    const origin = docRepo({
      [DOC]: "- **FR-001**: Adds\n- **FR-002**: [NEEDS CLARIFICATION: what?]\n",
      "verdict.yaml": { judge: judge.settings },
    });
    const sha = origin.commit(`Add\n\nVerifies: ${DOC}#fr-001`);
    const repo = origin.clone("--depth=1");
    const first = await repo.verdict("verify", DOC, "--json");
    expect([first.code, decided(first), first.json.receipts[0].criteria[0].commits]).toEqual([
      1,
      ["pass/judge", "error/none"],
      [sha],
    ]);
    repo.write({ "other.txt": "x" });
    expect(decided(await repo.verdict("verify", DOC, "--json"))).toEqual(["pass/carried", "error/none"]);
    expect(judge.calls()).toHaveLength(1);
  });

  it("takes a person's word, and not a ticked box", async () => {
    const repo = docRepo({ "a b.md": `${DOC_TEXT}- [x] AC-2: It looks right\n` });
    expect(decided(await repo.verdict("verify", "a b.md", "--json"))).toEqual(["pass/check", "error/none"]);
    expect((await repo.verdict("attest", "a%20b.md#ac-2", "--approve", "--yes")).code).toBe(0);
    expect((await repo.verdict("check")).code).toBe(0);
    repo.write({ "a b.md": repo.read("a b.md").replace("[x]", "[ ]") });
    expect(decided(await repo.verdict("verify", "a b.md", "--json"))).toEqual(["pass/check", "pass/person"]);
  });

  it("reads a folder as its specs, and leaves Features to their gate", async () => {
    const change = "openspec/changes/add";
    const repo = docRepo({
      [`${change}/specs/a/spec.md`]: `## ADDED Requirements\n${SCENARIO}`,
      [`${change}/specs/b/spec.md`]: `## REMOVED Requirements\n${SCENARIO}`,
      [`${change}/tasks.md`]: "- [x] Write it\n",
      "openspec/changes/archive/old/specs/a/spec.md": SCENARIO,
      "specs/001-pay/spec.md": "- **FR-001**: Pays\n",
      "specs/001-pay/checklists/requirements.md": "- [x] Clear\n",
      [CART]: featureText(["adds"]),
      "shop/cart/notes.md": DOC_TEXT,
      ".kiro/specs/a/requirements.md": DOC_TEXT,
      ".kiro/specs/a/tasks.md": "- [x] 1. Write it\n",
      "features/cart.feature": "Feature: Cart\n  Scenario: Adds\n    Then one\n",
    });
    expect(await planned(repo, "features/cart.feature", ".kiro")).toEqual([
      "doc features/cart.feature",
      "doc .kiro/specs/a/requirements.md",
    ]);
    expect(await planned(repo, "openspec", "specs", "shop/cart", CART)).toEqual([
      `doc ${change}/specs/a/spec.md`,
      "doc specs/001-pay/spec.md",
      "feature shop/cart",
    ]);
    expect(await planned(repo, `${change}/tasks.md`)).toEqual([`doc ${change}/tasks.md`]);
  });

  it("covers doc.include, and fails on a named spec that is gone or empty", async () => {
    const repo = docRepo({ "docs/intro.md": "# Hello\n", "verdict.yaml": { doc: { include: ["docs/*.md"] } } });
    const all = await repo.verdict("verify", "--all");
    expect([all.code, all.stderr]).toEqual([0, expect.stringContaining("Skipped docs/intro.md: it has no criteria")]);
    expect((await repo.verdict("check")).code).toBe(0);
    repo.write({ [DOC]: "# Cart\n", "verdict.yaml": { doc: { include: ["docs/*.md", "gone.md"] } } });
    expect((await repo.verdict("check", "--json")).json.subjects).toMatchObject([
      { subject: DOC, ok: false },
      { subject: "gone.md", ok: false },
    ]);
  });

  it("keeps a check with its criterion when the list is renumbered", async () => {
    const [adds, totals] = ["grep -q cart src/cart.js", "grep -q const src/cart.js"];
    const repo = docRepo({
      [DOC]: "- **FR-001**: Adds\n- **FR-002**: Totals\n",
      "verdict.yaml": { checks: { [`${DOC}#fr-001`]: adds, [`${DOC}#fr-002`]: totals } },
    });
    const run = async () => decided(await repo.verdict("verify", DOC, "--json"));
    expect(await run()).toEqual(["pass/check", "pass/check"]);
    repo.write({ [DOC]: "- **FR-001**: Totals\n" });
    for (const _ of [1, 2]) {
      const [receipt] = (await repo.verdict("verify", DOC, "--json")).json.receipts;
      expect(receipt.criteria).toMatchObject([{ verdict: "pass", rerun: totals }]);
    }
    repo.write({ "verdict.yaml": { checks: { [`${DOC}#fr-001`]: totals } } });
    expect(await run()).toEqual(["pass/check"]);
  });

  it("says when a verified document is gone", async () => {
    const repo = docRepo({ "other.md": DOC_TEXT });
    await repo.verdict("verify", DOC, "other.md");
    repo.git("mv", "other.md", "moved.md");
    expect((await repo.verdict("check")).stderr).toContain("Not checked: doc other.md: it is gone");
  });

  it("narrows --since to the criteria that a branch edits", async () => {
    const repo = docRepo({ [DOC]: `${DOC_TEXT}- [ ] AC-2: Undecided\n` });
    repo.git("switch", "-c", "work");
    repo.commit("Add one", { [DOC]: `${repo.read(DOC)}- [ ] AC-3: New\n` });
    await repo.verdict("verify", DOC);
    const { subjects } = (await repo.verdict("check", "--since", "main", "--json")).json;
    expect(subjects[0].problems.map(({ criterion }) => criterion)).toEqual([`${DOC}#ac-3`]);
  });

  it("refuses a file with no criteria, a missing one and one outside, and writes nothing", async () => {
    const repo = docRepo({ "README.md": "# Hello\n" });
    const { code, json } = await repo.verdict("verify", "README.md", "docs/cat.md", "../x.md", "src", "--json");
    expect([code, repo.receipts()]).toEqual([2, []]);
    expect(Object.fromEntries(json.refusals.map(({ subject, message }) => [subject, message]))).toEqual({
      "README.md": expect.stringMatching(/OpenSpec.*spec-kit.*Acceptance Criteria.*checkboxes.*Gherkin/s),
      "docs/cat.md": expect.stringContaining(`Did you mean "${DOC}"?`),
      "../x.md": expect.stringContaining("outside the repository"),
      src: expect.stringContaining("holds no spec"),
    });
  });
});
