import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { interfaceLanguage, parseRules, readGuidance } from "../../../src/gates/ticket/guidance.ts";
import { documentCriteria } from "../../../src/gates/ticket/review/subject.ts";
import { parseVerdicts } from "../../../src/gates/ticket/vault/history.ts";
import { readTicket, ticketIdOf } from "../../../src/gates/ticket/vault/ticket.ts";
import { newestPickup, vaultState } from "../../../src/gates/ticket/vault/vault.ts";
import { TestRepo, tempFolder } from "../../support/repo.ts";
import { ID, TICKET, ticketText } from "../../support/ticket.ts";

const folderWith = (files) => new TestRepo(fs.realpathSync(tempFolder())).write(files).root;
const read = (text) => readTicket(folderWith({ [TICKET]: text }), ID);
const withCriteria = (yaml) => `---\nid: ${ID}\nexit_criteria:${yaml}\n---\n`;

describe("a ticket", () => {
  const clean = ticketText({ title: "Añade slugs" });

  it.each([
    ["a BOM and CRLF", `\ufeff${clean.replaceAll("\n", "\r\n")}`],
    ["UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le")],
    ["keys in capitals", clean.replace("exit_criteria", "Exit_Criteria").replace("title", "Title")],
    ["spaces at the ends of lines", clean.replaceAll("\n", "  \n")],
  ])("reads the same with %s", (_, text) => expect(read(text)).toEqual(read(clean)));

  it.each([
    [" [one, two]", ["one", "two"]],
    [" only one", ["only one"]],
    ["\n  - Output: a slug\n  - 404", ["Output: a slug", "404"]],
    ["\n  - wrapped\n    over two lines", ["wrapped over two lines"]],
  ])("takes the exit criteria %j", (yaml, texts) => {
    expect(read(withCriteria(yaml)).criteria.map(({ text }) => text)).toEqual(texts);
  });

  it.each([
    ["# Only a heading\n", "has no front matter"],
    [withCriteria(" []"), "has no exit_criteria"],
    [withCriteria(" null"), "has no exit_criteria"],
    [withCriteria("\n  - one\n  -"), "no text in exit criterion 2"],
    [withCriteria(" |\n  - one\n  - two"), "no list"],
    [withCriteria("\n  - `npm test` exits 0"), "is not valid YAML"],
    [ticketText({ id: "TCK-9-009" }), "says that its id is TCK-9-009"],
    [`${ticketText()}<<<<<<< HEAD\n`, "merge conflict"],
  ])("is refused by name: %j", (text, cause) => {
    expect(() => read(text)).toThrow(cause);
    expect(() => read(text)).toThrow(TICKET);
  });

  it("keeps the worker's notes apart from the requirements", () => {
    const ticket = read(
      ticketText({}, "## Summary\nSlugs.\n## Judgment Calls\nAll done.\n## Out of Scope\nRedirects.\n"),
    );
    expect(ticket.notes).toEqual(["All done."]);
    expect(ticket.requirements).toMatch(/Slugs\.\n## Out of Scope\nRedirects\.$/);
  });

  it("is named in any case or by its path, and never outside the vault", () => {
    const root = folderWith({ [TICKET]: ticketText() });
    expect([ID.toLowerCase(), TICKET].map((word) => ticketIdOf(root, word))).toEqual([ID, ID]);
    for (const word of ["../x", "a/b", "TEMPLATE", `${ID}-craft-quality`, ""]) {
      expect(() => ticketIdOf(root, word)).toThrow("is no ticket id");
    }
  });
});

describe("the vault", () => {
  it("takes the newest pickup by its timestamp, and by file time where it has none", async () => {
    const pickup = (id, text) => ({ [`vault/agents/logs/${id}-execute-pickup.md`]: text });
    const stamped = {
      ...pickup("TCK-1-001", "---\ntimestamp: 2020-01-01T10:00:00Z\n---\n"),
      ...pickup("TCK-1-002", "---\ntimestamp: 2020-01-01T11:00:00+02:00\n---\n"),
    };
    expect(await newestPickup(folderWith(stamped))).toBe("TCK-1-001");
    expect(await newestPickup(folderWith({ ...stamped, ...pickup("TCK-0-001", "---\na: b: c\n---\n") }))).toBe(
      "TCK-0-001",
    );
  });

  it("follows the preference file, and refuses a value that it does not know", () => {
    const state = (value) =>
      vaultState(
        folderWith({
          "vault/_schema/ticket.md": "",
          ".claude/references/mission-control-preference.md": `---\nmc-integration: ${value}\n---\n`,
        }),
      );
    expect(["enabled", "never-ask", "Disabled"].map(state)).toEqual(["active", "active", "disabled"]);
    expect(() => state("off")).toThrow('sets mc-integration to "off"');
  });

  it("follows a preference that is written without front matter", () => {
    const preference = { ".claude/references/mission-control-preference.md": "# Ours\n\nmc-integration: disabled\n" };
    expect(vaultState(folderWith({ "vault/_schema/ticket.md": "", ...preference }))).toBe("disabled");
  });

  it("reads a stage file whose front matter is not valid YAML", () => {
    const text = `---\nstatus: escalate\nreviewer: gigo:verify (subagent: general-purpose)\ntimestamp: 2026-07-08T10:30:00Z\n---\n## Summary\nNo slug.\n## History\n- Failed on Monday\n`;
    expect(parseVerdicts(text, "spec")).toEqual([
      { file: "spec", timestamp: "undated", status: "unknown", summary: "Failed on Monday" },
      { file: "spec", timestamp: "2026-07-08T10:30:00Z", status: "escalate", summary: "No slug." },
    ]);
  });
});

describe("the exit criteria of a spec or plan", () => {
  it.each([
    [
      "## 7. Acceptance Criteria\nAll of:\n- [x] One\n  - nested\n### More\n1. Two\n## Risks\n- No",
      ["One\n- nested", "Two"],
    ],
    ["## Done When\n\nIt all\nworks.\n\n<!-- approved: plan -->\n", ["It all works."]],
    ["- No\n\n**Done when:** It\nworks.\n\nNo.\n\n- No", ["It works."]],
    ["**Done when**:\n- One\n- Two\n## Risks\n- No", ["One", "Two"]],
    ["**Goal:** Slugs\n**Done when:** It works.\n", ["It works."]],
    ["## Done when\n| What |\n|--|\n| Row |\n## Exit criteria\n- One\n• Two\n", ["One", "Two", "Row"]],
    ["## Critères d'acceptation\n- Un\n", ["Un"]],
    ["```\n## Done When\n- No\n```\n", []],
  ])("in %j", (text, texts) => {
    expect(documentCriteria(text, "my plan.md").map(({ id, text }) => [id, text])).toEqual(
      texts.map((words, index) => [`my%20plan.md#ac:${index + 1}`, words]),
    );
  });
});

describe("project guidance", () => {
  it.each([
    ["# Rules\n## Rule 1: No globals\n- why\n## Rule 4 — Test first\n", ["1 No globals", "4 Test first"]],
    ["1. **No globals.** They leak.\n2. Test first\n", ["1 No globals", "2 Test first"]],
    ["# Rules\n## No globals\nThey leak.\n", ["1 No globals"]],
    ["Be kind.\n", ["1 Project rules"]],
  ])("finds the rules in %j", (text, rules) => {
    expect(parseRules(text).map(({ number, name }) => `${number} ${name}`)).toEqual(rules);
  });

  it("keeps a reviewer's section from another whose heading is too deep, or added to", () => {
    const text = "## spec compliance criteria:\n- A?\n### ✅ Craft Review Criteria (Go)\n- B?\n";
    const root = folderWith({ ".claude/references/review-criteria.md": text });
    expect(["spec", "craft", "challenger"].map((who) => readGuidance(root, who).criteria)).toEqual([
      "- A?",
      "- B?",
      "",
    ]);
  });

  it.each([
    ["interface: es\noutput: [en]", "es"],
    ['**Interface:** "pt-BR" # ours', "pt-BR"],
    ["interface: en-GB", undefined],
    ["output: [es]", undefined],
  ])("reads the language in %j", (text, language) => {
    expect(interfaceLanguage(folderWith({ ".claude/references/language.md": text }))).toBe(language);
  });
});
