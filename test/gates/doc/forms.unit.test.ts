import { describe, expect, it } from "vitest";
import { decodeFile } from "../../../src/base/text.ts";
import { criteriaOf } from "../../../src/gates/doc/criteria.ts";
import { claimedByTasks } from "../../../src/gates/doc/tasks.ts";
import { claimedIds } from "../../../src/repo/git/claims.ts";
import { readSpec } from "../../../src/specs/read.ts";

function read(text, file = "s.md") {
  const spec = readSpec(file, text);
  const criteria = criteriaOf(file, spec.items);
  const names = criteria.map(({ id }) => id.replace(/^.*#|-[0-9a-f]{4}$/g, ""));
  return { ...spec, criteria, names };
}

const FR = "## Functional Requirements\n- **FR1:** The shop has a cart.\n";
const KIRO = "### Requirement 1\n#### Acceptance Criteria\n1. WHEN a THEN it SHALL add\n2. IF b THEN it SHALL lock\n";

describe("criteria as people write them", () => {
  it.each([
    [
      "a GSD roadmap's success criteria, and not its plans",
      "### Phase 1: Cart\n**Success Criteria** (what must be TRUE):\n  1. Total has tax\n  2. Empty costs 0\n**Plans**: 1 plan\n\n- [x] 01-01: Write it\n",
      ["total-has-tax", "empty-costs-0"],
    ],
    [
      "plain requirements beside numbered ones",
      `${FR}## Non-Functional Requirements\n### Security\n- Hashes passwords\n`,
      ["fr1", "hashes-passwords"],
    ],
    ["another series", `${FR}## UX Design Requirements\n- UX-DR1: Big\n\nUX-DR2: Bold\n`, ["fr1", "ux-dr1", "ux-dr2"]],
    [
      "items numbered with a colon",
      `${FR}### Story 1.1 Cart\n\n**Acceptance Criteria:**\n1: Total has tax\n2: Empty costs 0\n`,
      ["fr1", "total-has-tax", "empty-costs-0"],
    ],
    [
      "a translated section below a numbered heading",
      "### FR-1: Summe\nDer Korb.\n## 3. Akzeptanzkriterien\n* [ ] Mit Steuer\n* Leer kostet 0\n",
      ["fr-1", "mit-steuer", "leer-kostet-0"],
    ],
    [
      "captions with their steps",
      "## Acceptance Criteria\n\n**AC1 — Adding:**\n- **Given** a\n- **Then** b\n\n**AC2 — Paying**\n\nGiven c\nThen d\n",
      ["ac1", "ac2"],
    ],
    ["Kiro in Japanese", "### 要件 1: カート\n#### 受け入れ基準\n1. 合計を更新する。\n2. 空にする。\n", ["1.1", "1.2"]],
    ["Kiro in a language of unknown words", "### Yêu cầu 2\n#### Tiêu chí\n1. Một\n1. Hai\n", ["2.1", "2.2"]],
    ["Kiro with one caption translated", `${KIRO}### Requirement 2\n#### Tiêu chí\n1. Một\n`, ["1.1", "1.2", "2.1"]],
    ["whole numbers in prose", "## Acceptance Criteria\n1.1 WHEN a THEN b\n1.2 WHEN c THEN d\n", ["1.1", "1.2"]],
    [
      "a story's steps in French",
      "### Story 1.1\n**En tant que** client\n\n**Étant donné** un panier\n**Quand** je paie\n**Alors** il est vide\n",
      ["etant-donne-un-panier-quand-je"],
    ],
    [
      "long prefixes",
      "- [ ] **CART-01**: Tax\n- [ ] **CHECKOUT-01**: Empties\n- [ ] **S1-01**: Name\n",
      ["cart-01", "checkout-01", "s1-01"],
    ],
    [
      "GSD's requirements, without those put off",
      "## v1 Requirements\n- [ ] **CART-01**: Tax\n## v2 Requirements\n- **CART-02**: Later\n",
      ["cart-01"],
    ],
    [
      "on after an item that opens with a number sign",
      "## Acceptance Criteria\n- # of orders is shown\n\nGiven b\nThen it closes\n",
      ["of-orders-is-shown", "it-closes"],
    ],
    [
      "plain requirements beside Kiro's",
      `## Requirements\n${KIRO}## Non-Functional Requirements\n1. Loads fast\n`,
      ["1.1", "1.2", "loads-fast"],
    ],
    ["no number that is out of scope", `${FR}## Out of Scope\n- FR-013: Paging\n`, ["fr1"]],
    ["a table under Done when", "## Done when\n| What |\n|--|\n| It builds |\n", ["it-builds"]],
    ["no steps of a guide", "### Step 1: Install\n#### Commands\n1. Run it\n", []],
    ["no list of a design", "### Decision 1\n**Flow**:\n1. Ask\n### Decision 2\nNone.\n", []],
    ["no prerequisites", "## Requirements\n- Node 20\n", []],
    [
      "a French fence",
      "```gherkin\nScénario: Ajouter\n Soit a\nScénario: Retirer\n Alors b\n```\n",
      ["ajouter", "retirer"],
    ],
  ])("reads %s", (_, text, names) => expect(read(text).names).toEqual(names));

  it.each(["  - ", "-", "• ", "– ", "  • ", "\u001b[32m- ", "", "\t", "*", "+", "2.", "\u00a0- "])(
    "keeps an item after %j apart from the one above",
    (bullet) => {
      const { criteria } = read(`## Acceptance Criteria\n- AC-1: Adds\n${bullet}AC-2: Totals\n`);
      expect(criteria.map(({ words }) => words)).toEqual(["Adds", "Totals"]);
    },
  );

  it.each([
    ["## 3. Tiêu chí\n- Có thuế\n- Miễn phí", "names no criteria): s.md:4-5"],
    ["## Out of Scope\n- FR-013: Paging", "defined elsewhere): s.md:4"],
    ["## Design\nThe cart SHALL be fast.", "SHALL or MUST outside the criteria): s.md:4"],
    ["## Design\n| Id | What |\n|--|--|\n| AC-1 | Fast |", "a table outside the criteria): s.md:6"],
  ])("names the lines of %j", (text, note) => {
    expect(read(FR + text).notes).toEqual([expect.stringContaining(note)]);
  });

  it.each(["```js", "```"])("refuses a fence left open above a later %s", (later) => {
    const text = `## Acceptance Criteria\n- AC-1: Adds\n\n\`\`\`js\na\n\n- AC-2: Totals\n\n${later}\nb\n\`\`\`\n`;
    expect(() => read(text)).toThrow(/s\.md:4: .*code fence/);
  });

  it("keeps the ids of release 0.1 as aliases", () => {
    const { criteria } = read("- [ ] **CART-01**: Tax\n- [ ] **CHECKOUT-01**: Paying empties the cart\n");
    expect(criteria).toMatchObject([
      { aliases: undefined, shownIds: ["CART-01"], words: "Tax" },
      { aliases: ["s.md#checkout-01-paying-empties-cart-f1f6"], shownIds: ["CHECKOUT-01"] },
    ]);
    const [, locks] = read(KIRO).criteria;
    expect(locks).toMatchObject({ id: "s.md#1.2", shownIds: ["1.2"], aliases: ["s.md#if-b-then-it-shall-lock-d66e"] });
    expect(claimedIds(`Verifies: ${locks.id}, owner/repo#12`)).toEqual([locks.id]);
  });

  it("gives a scenario the same words under other titles", () => {
    const words = (title) => read(`### Requirement: ${title}\n#### Scenario: ${title}\n- THEN b\n`).criteria[0].words;
    expect([words("One"), words("Two")]).toEqual(["- THEN b", "- THEN b"]);
  });
});

describe(".feature files", () => {
  const GERMAN =
    "Funktionalität: Korb\n  Grundlage:\n    Angenommen ein Laden\n  Regel: Steuer\n    @schnell\n    Szenario: Summe bilden\n      Dann 3\n    Szenario: Noch leer\n";

  it.each(["# language: de\n", "\n"])("are read in any language, after %j", (header) => {
    expect(read(header + GERMAN, "a.feature").criteria).toMatchObject([
      {
        id: expect.stringMatching(/^a\.feature#summe-bilden-/),
        text: "Szenario: Summe bilden\nDann 3\n\nGrundlage:\nAngenommen ein Laden",
        words: "Dann 3",
        ownTest: { file: "a.feature", line: 7 },
        problem: undefined,
      },
      { problem: expect.stringContaining("a.feature:9 has no steps") },
    ]);
  });

  it("name a mistyped line", () => {
    const [first, second] = ["  Scenario: Adds\n    Then a\n", "  Scenaro: Totals\n    Then b\n"];
    expect(() => read(`Feature: A\n${first}${second}`, "a.feature")).toThrow(/a\.feature:4 is not valid Gherkin/);
    expect(read(`Feature: A\n${second}${first}`, "a.feature").notes).toEqual([expect.stringContaining("a.feature:3")]);
  });
});

describe("encodings", () => {
  const text = "# Cart\n- [ ] A café costs €3 \ufffd\n";

  it.each([
    ["UTF-8", Buffer.from(`\ufeff${text}`)],
    ["UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
  ])("reads %s", (_, bytes) => expect(decodeFile("s.md", bytes)).toBe(text));

  it.each([
    ["Windows-1252", Buffer.from("# Cart\n- [ ] café\n", "latin1"), 2],
    ["a stray byte", Buffer.concat([Buffer.from("café\n\n"), Buffer.of(0x80)]), 3],
    ["UTF-16 with no mark", Buffer.from("# Cart", "utf16le"), 1],
  ])("refuses a spec with %s, and no source file", (_, bytes, line) => {
    expect(() => decodeFile("s.md", bytes)).toThrow(`s.md:${line} has bytes that are not UTF-8`);
    expect(decodeFile("s.js", bytes)).not.toContain("Ã");
  });
});

describe("ticked tasks", () => {
  async function claims(file, spec, tasksFile, tasks) {
    const snapshot = { read: async (name) => ({ [file]: spec, [tasksFile]: tasks })[name] };
    const claimed = await claimedByTasks(snapshot, file, read(spec, file).criteria);
    return claimed.map(({ criterion, at }) => `${criterion.replace(/^.*#|-[0-9a-f]{4}$/g, "")}@${at.split(":")[1]}`);
  }

  it.each([
    ["- [x] 1. Add\n  - _Requirements: 1.1_\n- [ ] 2. Lock\n  - _Requirements: 1.2_", ["1.1@1"]],
    ["- [x] 1. Add\n  - _Requirements: 1.1, 1.2_\n- [-] 2. Lock\n  - _Requirements: 1.2_", ["1.1@1"]],
    ["- [x] 1. Add\n  - _需求：1.1-1.2_\n  - [ ]* 1.1 Test\n    - **Validates: Requirements 1.2**", ["1.1@1", "1.2@1"]],
    ["- [ ] 1. All\n  - [x] 1.1 Add\n    - _Yêu cầu: 1.2_", ["1.2@2"]],
    ["- [x] 1. Add\n  - _Requirements: 1_", ["1.1@1", "1.2@1"]],
    ["- [x] 1.1 Use version 1.2\n  - _Estimate: 1.1 days_\n- [ ] 2. Add", []],
    ["- [x] 1. Add\n- [x] 2. Lock", ["1.1@2", "1.2@2"]],
  ])("of Kiro: %j", async (tasks, expected) => {
    expect(await claims("k/requirements.md", KIRO, "k/tasks.md", tasks)).toEqual(expected);
  });

  it("of spec-kit claim a story once it is finished, and the numbers that they name", async () => {
    const story = (number, outcome) => `### User Story ${number}\n1. **Given** a, **Then** ${outcome}\n`;
    const spec = `${story(1, "it is paid")}${story(2, "it is sent")}## Requirements\n- FR-001: a\n- FR-002: b\n- FR-003: c\n`;
    const tasks = "- [X] T1 [P] [US1] Pay (FR-001 to FR-002)\n- [x] T2 [US2] Pack\n- [ ] T3 [US2] Send, after US1\n";
    expect(await claims("s/spec.md", spec, "s/tasks.md", tasks)).toEqual(["it-is-paid@1", "fr-001@1", "fr-002@1"]);
  });

  it("of an OpenSpec change claim its deltas once all are ticked", async () => {
    const delta = "## ADDED Requirements\n### Requirement: A\n#### Scenario: Adds one\n- THEN b\n";
    const change = (tasks) => claims("openspec/changes/a/specs/b/spec.md", delta, "openspec/changes/a/tasks.md", tasks);
    expect(await change("- [x] One\n- [x] Two\n")).toEqual(["adds-one@2"]);
    expect([await change("- [x] One\n  - [ ] Two\n"), await change("Nothing yet\n")]).toEqual([[], []]);
  });
});
