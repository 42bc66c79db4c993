import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { criteriaOf } from "../../../src/gates/doc/criteria.ts";
import { claimedIds } from "../../../src/repo/git/claims.ts";
import { fileOfId } from "../../../src/specs/ids.ts";
import { readSpec } from "../../../src/specs/read.ts";
import { IdIndex, readDirective } from "../../../src/toolchains/source/ids.ts";
import { hasSamples, SAMPLES } from "../../support/repo.ts";

function read(text, earlier = [], file = "s.md") {
  const spec = readSpec(file, text);
  const criteria = criteriaOf(file, spec.items, earlier);
  const ids = criteria.map(({ id }) => id);
  return { ...spec, criteria, ids, names: ids.map((id) => id.replace(/^.*#|(?<!#fr)-[0-9a-f]{4}$/g, "")) };
}

const scenario = (title, outcome = "it holds") => `#### Scenario: ${title}\n- **WHEN** used\n- **THEN** ${outcome}\n\n`;
const requirement = (title, ...scenarios) => `### Requirement: ${title}\nIt SHALL work.\n\n${scenarios.join("")}`;
const idOf = ({ criteria }, words) => criteria.find(({ text }) => text.includes(`**THEN** ${words}`)).id;

describe.skipIf(!hasSamples)("real specs", () => {
  const sample = (file) => read(fs.readFileSync(path.join(SAMPLES, "doc", file), "utf8"));

  it.each([
    ["cli-list", 12, []],
    ["cli-validate", 31, ["Read as one criterion, though it holds several: s.md:159, 248"]],
    ["cli-init-delta", 13, []],
  ])("reads OpenSpec's %s", (name, count, expectedNotes) => {
    const { forms, ids, criteria, notes } = sample(`openspec/${name}.md`);
    expect([forms, ids.length, new Set(ids).size, notes]).toEqual([["openspec"], count, count, expectedNotes]);
    expect(criteria.filter(({ problem, literal }) => problem || literal)).toEqual([]);
  });

  it("finds every item of spec-kit's template unfilled", () => {
    const { forms, criteria, ids } = sample("spec-kit/spec-template.md");
    expect([forms, ids.length, new Set(ids).size]).toEqual([["spec-kit"], 15, 15]);
    expect(criteria.filter(({ problem }) => !problem)).toEqual([]);
  });
});

describe("forms", () => {
  it.each([
    [
      "a delta, without what it removes",
      `## REMOVED Requirements\n${requirement("Old", scenario("Gone away"))}## ADDED Requirements\n${requirement("New", scenario("Arrives"))}## RENAMED Requirements\n- FROM: \`### Requirement: A\`\n`,
      "openspec",
      ["arrives"],
    ],
    [
      "scenarios that OpenSpec would miss, and a requirement with none",
      `${requirement("A", scenario("First one"))}**Scenario: In bold**\n- THEN x\n\n####Scenario: No space\n- THEN x\n\n#### Szenario Größe\n- **WHEN** x\n\n### Scenario: Too high\n- THEN x\n\n${requirement("Stands alone")}`,
      "openspec",
      ["first-one", "in-bold", "no-space", "szenario-gro-e", "too-high", "stands-alone"],
    ],
    [
      "spec-kit's stories and numbered items",
      `### User Story 1 - Pay (Priority: P1)\n\n**Acceptance Scenarios**:\n1. **Given** a cart, **When** paid,\n   **Then** it empties\n2. Refunds work too\n\n**Notes**:\n- no criterion\n\n### User Story 2 - Pagar (Priority: P2)\n**Escenarios**:\n\n1. **Dado** un carro, **Cuando** paga, **Entonces** va\n\n### Edge Cases\n- What if?\n\n## Requirements\n- **FR-001**: MUST add\n  - **FR-001a** — MUST merge\n- FR-002: MUST total\n- **SEC-001:** MUST hash\n\n**FR-003**: MUST log\n**FR-004**: MUST list\n\n### FR-005: Export\nIt exports.\n\n## Success Criteria\n| ID | Outcome |\n|--|--|\n| SC-001 | Fast |\n\n## Traceability\n- FR-001: story 1\n- FR-001 and FR-002 overlap\n`,
      "spec-kit",
      [
        ...["it-empties", "refunds-work-too", "dado-un-carro-cuando-paga"],
        ...["fr-001", "fr-001a", "fr-002", "sec-001", "fr-003", "fr-004", "fr-005", "sc-001"],
      ],
    ],
    [
      "the older spec-kit layout, without its review checklist",
      "### Acceptance Scenarios\n1. **Given** a, **When** b, **Then** it is saved\n\n### Functional Requirements\n- **FR-001**: MUST save\n\n## Review & Acceptance Checklist\n- [x] No details\n",
      "spec-kit",
      ["it-is-saved", "fr-001"],
    ],
    [
      "every Acceptance Criteria list, and no other box",
      "## Tasks\n- [ ] Write it\n\n### Requirement 1\n#### Acceptance Criteria\n1. WHEN a, THE cart SHALL add one\n2. WHEN b THEN the cart SHALL drop one\n\n## ✅ Acceptance criteria (v2)\n- **Login:**\n  - [ ] Accepts a password\n- Lists these\n  - name\n- ~~Withdrawn~~\n- Given a user\n- When they leave\n- Then they are forgotten\n- And told so\n\n### AC-7: Exports\n- as CSV\n\n### Out of scope\n- Imports\n",
      "acceptance-criteria",
      ["1.1", "1.2", "accepts-password", "lists-these", "they-are-forgotten-and-told-so", "ac-7"],
    ],
    [
      "a table, paragraphs of steps, and a nested list",
      "## Acceptance Criteria\n| # | Criterion | Status |\n|--|--|--|\n| 1 | Adds items | done |\n\n**Given** a\n\n**When** b\n\n**Then** it totals\n\n## Story\n- Export\n  - Acceptance criteria:\n    - Writes CSV\n  - Owner: me\n",
      "acceptance-criteria",
      ["adds-items", "it-totals", "writes-csv"],
    ],
    [
      "lists under numbered stories and requirements",
      "## Requirements\n### US-001: Export\nAs a user.\n\n**Acceptance Criteria:**\n- [ ] Writes CSV\n\n**Tasks:**\n- [ ] Build it\n\n### FR-001: Import\nIt imports.\n## Acceptance Criteria\n- FR-001: holds for big files\n",
      ["spec-kit", "acceptance-criteria"],
      ["us-001", "writes-csv", "fr-001", "fr-001-holds-for-big-files"],
    ],
    [
      "boxes under titles",
      "## Scenario 1: Offline\n- [ ] Saves drafts\n\n## Scenario 2: A tour\nLook.\n",
      "checklist",
      ["saves-drafts"],
    ],
    [
      "a translated spec-kit spec",
      "### 사용자 스토리 1 - 가입 (우선순위: P1)\n**수락 시나리오**:\n\n1. **Given** a, **When** b, **Then** it joins\n\n### Historia 2（Prioridad：P2）\n**Como** socio **quiero** pagar **para** irme\n\n1. **Dado que** hay **cuando** paga **entonces** va\n\n## Requisitos\n- **RF-001**: Suma\n",
      "spec-kit",
      ["it-joins", "dado-que-hay-cuando-paga", "rf-001"],
    ],
    [
      "a story's paragraphs of steps, and long or marked numbers",
      "### US1 - Pay\n- **As a** buyer **I want** to pay **so that** I can go\n\n**Given** a, **When** b, **Then** it is paid\n\n## Requirements\n- **FR-SECURITY-001**: Hashes\n- **FR-A11Y-001**: Reads out\n- ✅ **FR-002**: Adds\n",
      "spec-kit",
      ["it-is-paid", "fr-security-001", "fr-a11y-001", "fr-002"],
    ],
    ["an underlined heading", "Acceptance Criteria\n---\n\n* Adds items\n", "acceptance-criteria", ["adds-items"]],
    [
      "boxes",
      "# Release\n- [x] UTF-8 is read\n  - [ ] 3 retries\n- plain\n- [~] Under way\n\n```\n- [ ] example\n```\n<!--\n- [ ] hidden\n-->\n",
      "checklist",
      ["utf-8-is-read", "c-3-retries", "under-way"],
    ],
    [
      "Gherkin",
      '```gherkin\nFeature: Cart\n  Background:\n    Given a shop\n  @fast\n  Scenario: Adds items\n    Then it says\n    """\n    Scenario: quoted\n    """\n  Scenario Outline: Totals up\n    Given <n>\n    Examples:\n      | n |\n```\n```\nGiven a\nThen it closes\n```\n',
      "gherkin",
      ["adds-items", "totals-up", "it-closes"],
    ],
  ])("reads %s", (_, text, form, names) => {
    const spec = read(text);
    expect([spec.forms, spec.names]).toEqual([[form].flat(), names]);
    expect(spec.criteria.flatMap(({ problem }) => problem ?? [])).toEqual([]);
  });

  it("keeps the requirement and the background with a scenario", () => {
    expect(read(requirement("Totals", scenario("Sums"))).criteria[0].text).toMatch(/THEN.*"Totals"\. It SHALL work/s);
    const gherkin = "```gherkin\nBackground:\n Given a shop\nScenario: Adds\n Then one\n```";
    expect(read(gherkin).criteria[0].text).toContain("Given a shop");
  });

  it("names what looks like a criterion but is not read", () => {
    expect(
      read("## Acceptance Criteria\n- Adds\n- ~~Old~~\n\nIt is also fast.\n\n## Tasks\n- [ ] Write\n").notes,
    ).toEqual([
      "Not read as a criterion (prose among the criteria): s.md:5",
      "Not read as a criterion (a checkbox outside the criteria): s.md:8",
      "Not read as a criterion (struck out): s.md:3",
    ]);
  });

  it.each([
    ["## Edge Cases\n- Given a, when b, then c", "a scenario outside"],
    ["- It MUST log too", "no number among"],
    ["## Limits\n- **PERF-001**: Fast", "a numbered item outside"],
    ["## Edge Cases\nOffline? [NEEDS CLARIFICATION: ask]", "an open NEEDS CLARIFICATION"],
  ])("does not drop %j in silence", (text, note) => {
    expect(read(`## Requirements\n- **FR-001**: Adds\n${text}\n`).notes).toEqual([expect.stringContaining(note)]);
  });

  it.each(["**Acceptance Criteria**:\n", "**Scenario: a**\n", "**FR-001**: a\n", "- [ ] a\n"])(
    "refuses too many of %j",
    (line) => expect(() => read(line.repeat(2_001))).toThrow(/s\.md has more than 2000 .* Split it/),
  );

  it.each([
    ["- **FR-001**: System MUST [specific capability] in a second", "placeholder"],
    ["- **SC-001**: Done in under [X] minutes", "placeholder"],
    ["- **FR-001**: MUST keep data for [NEEDS CLARIFICATION: how long?]", "needs clarification"],
    ["- **FR-001**: System MUST [capability]", "placeholder"],
    ["- **FR-001**:", "no text"],
    ["- [ ] TBD", "placeholder"],
    ["- [ ] [First criterion]", "placeholder"],
    ["#### Scenario: Name\n- **WHEN** <!-- condition -->\n- **THEN** <!-- outcome -->", "no text"],
    ["#### Scenario: Name\n- **WHEN** used\n- **THEN** <outcome>", "placeholder"],
    ['- **FR-001**: MUST show "Hello [name]", [docs](a.md), items[0] and `[NEEDS CLARIFICATION]`', undefined],
    ["- [ ] [P] [US1] Create the model", undefined],
    ["- [ ] [The guide](guide.md) opens", undefined],
  ])("finds the gap, if any, in %j", (text, gap) => {
    expect(read(text).criteria.map(({ problem }) => problem)).toEqual([gap && expect.stringContaining(gap)]);
  });

  it("runs the commands of list items, and none in a scenario", () => {
    const commands = (text) =>
      read(text).criteria.map(({ literal }) => literal?.settles && literal.commands[0].command);
    expect(
      commands("- [x] `npm test` passes\n- [ ] **AC-2**: `npm run lint` exits 0\n- [ ] AC3 - `npm run a` exits 0"),
    ).toEqual(["npm test", "npm run lint", "npm run a"]);
    expect(commands("- [ ] `npm test` passes\n  - and is fast")).toEqual([false]);
    expect(commands("- [ ] When offline\n  - [ ] `npm test` fails")).toEqual([undefined, undefined]);
    expect(commands(requirement("A", scenario("B", "`npm test` exits 0")))).toEqual([undefined]);
    expect(commands("## Acceptance Scenarios\n1. `npm test` exits 0")).toEqual([undefined]);
  });
});

describe("ids", () => {
  it("stay when criteria are added, reordered, ticked or rewrapped", () => {
    const words = fc.uniqueArray(fc.stringMatching(/^[a-cé字]{1,3} [0-9a]{1,2}$/u), { minLength: 2, maxLength: 8 });
    const layouts = [
      (items, mark) => items.map((item) => `- [${mark}] ${mark === "x" ? item.replace(" ", "\n  ") : item}\n`).join(""),
      (items) =>
        `## Acceptance Criteria\n${items.map((item, at) => `### Criterion ${at}: ${item}\nIt holds.\n`).join("")}`,
      (items) => items.map((item) => requirement(item, scenario("Same title"))).join(""),
      (items) =>
        items
          .map((item, at) => `### User Story ${at} - ${item} (Priority: P${at})\n1. **Given** a, **Then** b\n\n`)
          .join(""),
    ];
    fc.assert(
      fc.property(words, fc.constantFrom(...layouts), (items, layout) => {
        const [before, after] = [read(layout(items.slice(1), " ")).ids, read(layout(items.toReversed(), "x")).ids];
        expect(after.toReversed().slice(1)).toEqual(before);
        expect(new Set(after).size).toBe(items.length);
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  it("stay when a scenario's steps are edited, and change with an untitled item's words", () => {
    expect(read(requirement("A", scenario("B", "one"))).ids).toEqual(read(requirement("A", scenario("B", "two"))).ids);
    expect(read("- [ ] The total is at most 5").ids).not.toEqual(read("- [ ] The total is at most 6").ids);
  });

  it("do not pass between twins", () => {
    const [first, second] = [scenario("Twin", "one"), scenario("Twin", "two")];
    const alone = read(requirement("A", first));
    const both = read(requirement("A", second, first), alone.criteria);
    expect(idOf(both, "one")).toBe(alone.ids[0]);
    expect(read(requirement("A", second, first), both.criteria).ids).toEqual(both.ids);
    expect(read(requirement("A", second), both.criteria).ids).toEqual([idOf(both, "two")]);
    // With no receipt to say which came first, neither has the plain id.
    expect(read(requirement("A", second, first)).ids).not.toContain(alone.ids[0]);
    expect(new Set(read("- [ ] Same\n- [ ] Same\n- [ ] FR-001: a\n- [ ] FR-001: b\n").ids).size).toBe(4);
  });

  it.each([
    (name) => `## ${name}\n### Tests\n- [ ] It works\n`,
    (name) => `- ${name}\n  - [ ] It works\n`,
    (name) => `# ${name}\n- [ ] It works\n`,
    (name) => `**${name}:**\n- [ ] It works\n\n`,
  ])("do not pass between like items in different places (%#)", (part) => {
    const [old] = read(part("Phase 2")).ids;
    const both = read(part("Phase 1") + part("Phase 2")).ids;
    expect(both[0]).not.toBe(old);
    expect(read(part("Phase 2") + part("Phase 1")).ids).toEqual(both.toReversed());
  });

  it.each(["docs/a.md", "my docs/café (v2), 100%#1.MD", "feature/仕様.md"])(
    "of %s are read by claims and tests",
    (file) => {
      const text = "- [ ] 2 ünï\n- [ ] 2 ünï\n- [ ] 登录\n- [ ] FR-1.2: a\n- [ ] AC1: b\n- [ ] AC1: c\n- [ ] a-\n";
      const { ids } = read(text, [], file);
      const names = new IdIndex();
      for (const id of ids) names.add(`it does ${id} well`, id);
      expect(claimedIds(`Verifies: ${ids.join(", ")}.`)).toEqual(ids);
      expect(readDirective(`// specscore:verifies ${ids.join(" ")}`).ids).toEqual(ids);
      expect(ids.map((id) => names.get(id))).toEqual(ids.map((id) => [id]));
      expect(ids.map(fileOfId)).toEqual(ids.map(() => file));
    },
  );
});
