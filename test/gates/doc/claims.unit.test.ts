import { describe, expect, it } from "vitest";
import { criteriaOf } from "../../../src/gates/doc/criteria.ts";
import { nameOf } from "../../../src/gates/doc/names.ts";
import { claimedByTasks, findUnlistedClaims } from "../../../src/gates/doc/tasks.ts";
import { findUnlisted } from "../../../src/gates/doc/workflows.ts";
import { readSpec } from "../../../src/specs/read.ts";

function pinOf(files) {
  return {
    read: async (name) => files[name],
    preload: async () => {},
    projectFiles: async () => new Map(Object.entries(files)),
  };
}

/** The claimed criteria of the first file, by their names without a digest. */
async function claimed(files) {
  const [[file, text]] = Object.entries(files);
  const claims = await claimedByTasks(pinOf(files), file, criteriaOf(file, readSpec(file, text).items));
  return claims.map(({ criterion }) => criterion.replace(/^.*#|-[0-9a-f]{4}$/g, ""));
}

const scenario = (title) => `### Requirement: ${title}\n#### Scenario: ${title}\n- THEN ${title}\n`;
const DELTA = `## ADDED Requirements\n${scenario("Adds tax")}`;
const CRITERIA = "## Acceptance Criteria\n\n1. Adds tax\n2. Rounds up\n\n";
const BOTH = ["adds-tax", "rounds-up"];

describe("OpenSpec", () => {
  it.each([
    ["- [ ] 2.1 Archive the change", ["adds-tax"]],
    ["- [ ] 2.1 Run `openspec validate --strict`\n- [ ] 2.2 Open a PR", ["adds-tax"]],
    ["- [ ] 2.1 Archive old orders", []],
    ["- [ ] 2.1 Merge two carts", []],
  ])("with only this open: %j", async (open, expected) => {
    const files = {
      "openspec/changes/a/specs/b/spec.md": DELTA,
      "openspec/changes/a/tasks.md": `- [x] 1.1 Add\n${open}`,
    };
    expect(await claimed(files)).toEqual(expected);
  });

  it("claims in the main spec what an archived change brought", async () => {
    const archived = "openspec/changes/archive/2026-01-02-a/specs/b/spec.md";
    const files = { "openspec/specs/b/spec.md": scenario("Is older") + scenario("Adds tax"), [archived]: DELTA };
    expect(await claimed(files)).toEqual(["adds-tax"]);
    const settings = { doc: { include: ["openspec/specs/**/spec.md"] } };
    expect(await findUnlistedClaims(settings, pinOf(files), Object.keys(files))).toEqual([]);
    expect(await findUnlistedClaims(settings, pinOf(files), [archived])).toEqual([archived]);
  });
});

describe("a story or a spec with a status", () => {
  it.each([
    [`# Story 1.1: Tax\n\nStatus: Done\n\n${CRITERIA}`, BOTH],
    [`# Story 1.1: Tax\n\n## Status\n\nReady for Review\n\n${CRITERIA}`, BOTH],
    [`---\nstatus: 'done' # draft | done\n---\n${CRITERIA}`, BOTH],
    [`---\nstatus: 'draft' # draft | done\n---\n${CRITERIA}`, []],
    [`# Tax\n\n**Status**: ✅ Implemented\n\n${CRITERIA}`, BOTH],
    [`# Tax\n\n**Status**: In review\n\n${CRITERIA}`, []],
    [`# Tax\n\nStatus: Not done\n\n${CRITERIA}## Research\n\nStatus: done\n`, []],
    [`${CRITERIA}## Tasks / Subtasks\n- [x] Tax (AC: #1)\n- [ ] Round (AC: 2)\n`, ["adds-tax"]],
    [`${CRITERIA}## Tasks / Subtasks\n- [x] All (AC: 1-2)\n- [ ] More (AC1)\n`, ["rounds-up"]],
    [`${CRITERIA}## Tasks\n- [x] \`tax.js\` -- add it\n`, BOTH],
    [`${CRITERIA}## Review checklist\n- [x] The spec is clear\n`, []],
    ["- [x] Adds tax\n- [ ] Rounds up\n", ["adds-tax"]],
  ])("%j", async (text, expected) => {
    expect(await claimed({ "docs/a.md": text })).toEqual(expected);
  });

  it("follows BMAD's sprint status, in the story's own file where it has one", async () => {
    const story = (number, words) => `### Story 1.${number}: A\n**Acceptance Criteria:**\n- ${words}\n`;
    const sprint = {
      "o/implementation-artifacts/sprint-status.yaml": "s:\n  1-1-a: review\n  1-2-b: done\n  1-3-c: backlog\n",
    };
    const own = { "o/implementation-artifacts/1-1-a.md": CRITERIA };
    const epics = `---\nstatus: complete\n---\n${story(1, "Adds tax")}${story(2, "Sends mail")}${story(3, "Ships it")}`;
    expect(await claimed({ ...own, ...sprint })).toEqual(BOTH);
    expect(await claimed({ "o/planning-artifacts/epics.md": epics, ...own, ...sprint })).toEqual(["sends-mail"]);
  });
});

describe("GSD", () => {
  const phase = (number, words, box) =>
    `### Phase ${number}: A\n**Success Criteria**:\n  1. ${words}\n**Plans**: 1\n\nPlans:\n- [${box}] 0${number}-01: A\n\n`;
  const phases = `${phase(1, "Adds tax", " ")}${phase(2, "Rounds up", " ")}`;

  it.each([
    [phases, []],
    [`- [x] **Phase 1: A** - a\n- [ ] **Phase 2: B** - b\n\n${phases}`, ["adds-tax"]],
    [`${phase(1, "Adds tax", " ")}${phase(2, "Rounds up", "x")}`, ["rounds-up"]],
    [`${phases}## Progress\n| Phase | Status |\n|-|-|\n| 1. A | Complete |\n| 2. B | Not started |\n`, ["adds-tax"]],
  ])("roadmap %#", async (text, expected) => {
    expect(await claimed({ ".planning/ROADMAP.md": text })).toEqual(expected);
  });

  it("claims a finished phase's spec, and requirements that are ticked or complete", async () => {
    const roadmap = { ".planning/ROADMAP.md": "- [x] **Phase 1: A**\n" };
    expect(await claimed({ ".planning/phases/01-a/01-SPEC.md": CRITERIA, ...roadmap })).toEqual(BOTH);
    expect(await claimed({ ".planning/phases/02-a/02-SPEC.md": CRITERIA, ...roadmap })).toEqual([]);
    const listed = "## v1 Requirements\n- [x] **A-01**: a\n- [ ] **A-02**: b\n- [ ] **A-03**: c\n";
    const traced = "## Traceability\n| Requirement | Status |\n|-|-|\n| A-02 | Complete |\n| A-03 | Pending |\n";
    expect(await claimed({ ".planning/REQUIREMENTS.md": listed + traced })).toEqual(["a-01", "a-02"]);
  });
});

describe("layouts", () => {
  it.each([
    [".kiro/specs/v2/tax/requirements.md", ".kiro/specs/**/requirements.md", "v2 › tax"],
    ["apps/web/.kiro/specs/a/bugfix.md", "apps/*/.kiro/specs/**/bugfix.md", "apps › web › a › bugfix"],
    ["openspec/changes/add-tax/specs/cart/spec.md", "openspec/changes/*/specs/**/spec.md", "add-tax › cart"],
    ["api/specs/001-cart/spec.md", "api/specs/*/spec.md", "api › 001-cart"],
    ["docs/stories/1.1.story.md", "docs/{stories,sprint-artifacts}/**/{[0-9],story-}*.md", "1.1.story"],
    [
      "_bmad-output/implementation-artifacts/1-2-tax.md",
      "_bmad-output/implementation-artifacts/**/{[0-9],spec-,story-,tech-spec-}*.md",
      "1-2-tax",
    ],
    ["_bmad-output/planning-artifacts/prd.md", "_bmad-output/planning-artifacts/**/{prd,PRD,epic-[0-9]*}.md", "prd"],
    [".planning/phases/01-a/01-SPEC.md", ".planning/**/*-SPEC.md", "01-a › 01-SPEC"],
  ])("%s", (subject, pattern, name) => {
    expect(findUnlisted({}, [subject])).toEqual([{ subject, pattern }]);
    expect(nameOf(subject)).toBe(name);
    for (const glob of [pattern, `!${subject}`])
      expect(findUnlisted({ doc: { include: [glob] } }, [subject])).toEqual([]);
  });

  it("leaves out examples and archives", () => {
    const files = ["test/fixtures/a/openspec/specs/a/spec.md", "openspec/changes/archive/2026-01-02-a/specs/b/spec.md"];
    expect(findUnlisted({}, files)).toEqual([]);
  });
});

describe("the makers' templates", () => {
  const read = (text, file = "s.md") => {
    const { items, notes } = readSpec(file, text);
    return { names: criteriaOf(file, items).map(({ id }) => id.replace(/^.*#|-[0-9a-f]{4}$/g, "")), notes };
  };
  const steps = (outcome) => `Given a cart\nWhen I pay\nThen ${outcome}\n`;
  const [first, second] = [steps("it adds tax"), steps("it rounds up")];

  it("takes the ticked phases of a GSD roadmap for no criteria", () => {
    const shipped = "## Phases\n- [x] Phase 1: Cart (2/2 plans)\n";
    expect(read(shipped, ".planning/ROADMAP.md").names).toEqual([]);
    const next = `${shipped}### Phase 2: Tax\n**Success Criteria** (what must be TRUE):\n  1. Adds tax\n`;
    expect(read(next, ".planning/ROADMAP.md").names).toEqual(["adds-tax"]);
  });

  it.each([
    [`\`\`\`gherkin\n${first}\n${second}\`\`\`\n`, ["it-adds-tax", "it-rounds-up"]],
    [`## Acceptance Criteria\n${first}${second}`, ["it-adds-tax", "it-rounds-up"]],
    ["## Acceptance Criteria\nWHEN a THEN it adds tax\nWHEN b THEN it rounds up\n", ["it-adds-tax", "it-rounds-up"]],
    [`${CRITERIA}## Dev Notes\n\`\`\`md\n## Example\n- a\n`, BOTH],
    ["### Unchanged Behavior\n3.1\u00a0WHEN a THEN b\n", ["3.1"]],
    ["## Capabilities\n- **CAP-1**\n  - **intent:** Pay.\n  - **success:** It is paid.\n", ["cap-1"]],
    ["## Requirements\n1. **Adds tax**: a\n   - Current: b\n   - Acceptance: c\n", ["adds-tax"]],
    [
      "## I/O & Edge-Case Matrix\n| Scenario | Expected |\n|-|-|\n| Empty cart | Costs nothing |\n",
      ["empty-cart-costs-nothing"],
    ],
    [
      "### Current Behavior (Defect)\n1.1 WHEN a THEN b\n### Expected Behavior (Correct)\n2.1 WHEN a THEN c\n\n2.2 WHEN d THEN e\n### Unchanged Behavior\n- 3.1 WHEN f THEN g\n",
      ["2.1", "2.2", "3.1"],
    ],
    [`${CRITERIA}## Tasks / Subtasks\n- [ ] a\n## QA Results\n### Acceptance Criteria\n1. Tax is fine\n`, BOTH],
  ])("%j", (text, names) => {
    expect(read(text)).toEqual({ names, notes: [] });
  });

  it.each([
    [`## Acceptance Criteria\n**AC1: Paying**\n\n${first}\n${second}`, "holds several: s.md:2"],
    ["## Acceptance Criteria\n1. **Paying**\n   - Adds tax\n   - Rounds up\n", "holds several: s.md:2"],
    [
      `${CRITERIA}## Edge Cases\n| Case | Expected |\n|-|-|\n| Empty | Free |\n`,
      "a table outside the criteria): s.md:9",
    ],
  ])("reports %j", (text, note) => {
    expect(read(text).notes).toEqual([expect.stringContaining(note)]);
  });
});
